export const LAUNCHD_LABEL = 'app.syncbox.engine';

export interface ServiceCommand {
  command: string[];
  environment: Record<string, string>;
}

/** systemd reads C escapes inside quotes, and expands % everywhere. */
const unitWord = (word: string): string => JSON.stringify(word).replaceAll('%', '%%');

export function systemdUnit({ command, environment }: ServiceCommand): string {
  // $ is expanded in a program's arguments, but not in its path.
  const words = command.map((word, index) => unitWord(index === 0 ? word : word.split('$').join('$$')));
  return `[Unit]
Description=SYNCBOX engine

[Service]
ExecStart=${words.join(' ')}
Environment=${Object.entries(environment)
    .map(([name, value]) => unitWord(`${name}=${value}`))
    .join(' ')}
Restart=on-failure
RestartSec=10
# The engine ends its own transfers and recordings in good order.
KillMode=mixed
# It keeps a log of its own: syncbox log.
StandardOutput=null
StandardError=journal

[Install]
WantedBy=default.target
`;
}

const plistString = (words: string): string =>
  `<string>${words.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;')}</string>`;

export function launchdAgent({ command, environment }: ServiceCommand): string {
  const variables = Object.entries(environment).map(([name, value]) => `<key>${name}</key>${plistString(value)}`);
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${plistString(LAUNCHD_LABEL)}
  <key>ProgramArguments</key><array>${command.map(plistString).join('')}</array>
  <key>EnvironmentVariables</key><dict>${variables.join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
</dict>
</plist>
`;
}
