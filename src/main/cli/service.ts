import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { ProblemError } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { connectToEngine } from '../engine/control-client.ts';
import { bundledFile } from '../platform/bundled.ts';
import { openHome } from '../platform/home.ts';
import { LAUNCHD_LABEL, launchdAgent, type ServiceCommand, systemdUnit } from './service-files.ts';
import { print } from './terminal.ts';

const UNIT = 'syncbox.service';

interface Manager {
  file: string;
  describe(service: ServiceCommand): string;
  start: string[][];
  stop: string[];
}

function thisManager(): Manager {
  if (process.platform === 'darwin') {
    const file = join(homedir(), 'Library/LaunchAgents', `${LAUNCHD_LABEL}.plist`);
    const domain = `gui/${process.getuid?.()}`;
    const stop = ['launchctl', 'bootout', `${domain}/${LAUNCHD_LABEL}`];
    return { file, describe: launchdAgent, start: [['launchctl', 'bootstrap', domain, file]], stop };
  }
  const systemctl = (...args: string[]): string[] => ['systemctl', '--user', ...args];
  return {
    file: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd/user', UNIT),
    describe: systemdUnit,
    start: [systemctl('daemon-reload'), systemctl('enable', '--now', UNIT)],
    stop: systemctl('disable', '--now', UNIT),
  };
}

function thisEngine(): ServiceCommand {
  // A service's own PATH may lack the user's rsync and ffmpeg.
  const environment = { SYNCBOX_HOME: openHome().root, PATH: process.env.PATH ?? '/usr/bin:/bin' };
  const command = [process.execPath, bundledFile('cli'), 'run'];
  if (!process.versions.electron) return { command, environment };
  if (process.env.APPIMAGE) return { command: [process.env.APPIMAGE, '--cli', 'run'], environment };
  return { command, environment: { ...environment, ELECTRON_RUN_AS_NODE: '1' } };
}

/** Returns what went wrong, if anything. */
function attempt([program, ...args]: string[]): string | undefined {
  const { status, stderr, error } = spawnSync(program!, args, { encoding: 'utf8' });
  if (status !== 0) return `${[program, ...args].join(' ')}: ${error?.message ?? stderr.trim()}`;
}

export async function installService(): Promise<void> {
  const manager = thisManager();
  if (existsSync(manager.file)) attempt(manager.stop);
  const other = await connectToEngine(openHome());
  other?.close();
  mkdirSync(dirname(manager.file), { recursive: true });
  writeFileSync(manager.file, manager.describe(thisEngine()));
  for (const step of manager.start) {
    const cause = attempt(step);
    if (!cause) continue;
    throw new ProblemError({
      code: 'service-failed',
      title: text(
        `Wrote ${manager.file}, but could not start it. ${cause}`,
        `${manager.file} を作成しましたが、開始できません。${cause}`,
      ),
      remedy: text(
        'Try again from a login session of this user (not su or sudo), or have your own init system start `syncbox run`.',
        'このユーザーでログインしたセッション（su や sudo 以外）からやり直すか、お使いの init システムで `syncbox run` を起動してください。',
      ),
    });
  }
  print(text(`Installed and started ${manager.file}.`, `${manager.file} をインストールして開始しました。`));
  if (other) {
    print(
      text(
        'Another engine is running; the service takes over when that ends (`syncbox stop`).',
        '別のエンジンが動作中です。終了すると（`syncbox stop`）サービスが引き継ぎます。',
      ),
    );
  }
  if (process.platform === 'linux') {
    print(
      text(
        'To keep it running while you are logged out: loginctl enable-linger',
        'ログアウト中も動かすには: loginctl enable-linger',
      ),
    );
  }
}

export function uninstallService(): void {
  const manager = thisManager();
  if (!existsSync(manager.file))
    return print(text('No service is installed.', 'サービスはインストールされていません。'));
  const cause = attempt(manager.stop);
  rmSync(manager.file);
  print(text(`Removed ${manager.file}.`, `${manager.file} を削除しました。`));
  if (cause)
    print(
      text(
        `If it still runs, \`syncbox stop\` ends it. ${cause}`,
        `まだ動作している場合は \`syncbox stop\` で終了できます。${cause}`,
      ),
    );
}
