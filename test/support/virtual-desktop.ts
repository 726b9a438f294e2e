import { execFileSync, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { findElectron } from '../../scripts/setup/find-electron.js';
import { killGroup, type Sandbox, until } from './sandbox.ts';

function whatIsMissing() {
  if (!findElectron()) return 'Electron';
  return ['Xvfb', 'dbus-daemon', 'dunst'].find((name) => spawnSync('sh', ['-c', `command -v ${name}`]).status !== 0);
}

const missing = whatIsMissing();
if (missing && process.env.CI) throw new Error(`The desktop tests need ${missing}, and may not be skipped in CI.`);
if (missing) process.stderr.write(`\n!!! SKIPPING DESKTOP TESTS: ${missing} is not available. !!!\n\n`);

/** For `test.skipIf(noDesktop)`. */
export const noDesktop = Boolean(missing);

/** A private X display with its own session bus and notification daemon. */
export class VirtualDesktop {
  readonly env: Record<string, string> = {};

  constructor(private readonly sandbox: Sandbox) {}

  async start(screen = '1280x800') {
    // Both print their address when they are ready.
    const firstLine = async (command: string, args: string[]) => {
      const child = this.sandbox.spawn(command, args, { stdio: ['ignore', 'pipe', 'ignore'] });
      this.sandbox.defer(() => killGroup(child, 'SIGTERM'));
      return String((await once(child.stdout!, 'data'))[0]).trim();
    };
    // With no service folders, the bus cannot start the user's own portals or file manager.
    const busConfig = this.sandbox.path('bus.conf');
    const policy = '<allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>';
    const listen = `<listen>unix:dir=${this.sandbox.root}</listen>`;
    writeFileSync(busConfig, `<busconfig>${listen}<policy context="default">${policy}</policy></busconfig>`);
    const [display, bus] = await Promise.all([
      firstLine('Xvfb', ['-displayfd', '1', '-screen', '0', `${screen}x24`, '-nolisten', 'tcp', '-noreset']),
      firstLine('dbus-daemon', [`--config-file=${busConfig}`, '--nofork', '--print-address']),
    ]);
    Object.assign(this.env, { DISPLAY: `:${display}`, DBUS_SESSION_BUS_ADDRESS: bus, NO_AT_BRIDGE: '1' });

    const dunstConfig = this.sandbox.path('dunstrc');
    writeFileSync(dunstConfig, '[global]\nmarkup = full\nhistory_length = 0\noffset = 10x44\n');
    this.spawn('dunst', ['-config', dunstConfig]);
    await until(() => this.run('dunstctl', ['count']));
    return this;
  }

  private get fullEnv() {
    return { PATH: process.env.PATH, HOME: this.sandbox.root, LANG: 'C.UTF-8', ...this.env };
  }

  spawn(command: string, args: string[]) {
    return this.sandbox.spawn(command, args, { env: this.fullEnv });
  }

  run(command: string, args: string[]) {
    return execFileSync(command, args, { env: this.fullEnv, encoding: 'utf8', stdio: 'pipe' });
  }

  /** Dismisses what the notification daemon shows, and returns all that it has shown, oldest first. */
  notifications(): { title: string; body: string }[] {
    this.run('dunstctl', ['close-all']);
    const [shown] = JSON.parse(this.run('dunstctl', ['history'])).data;
    return shown.map((one: any) => ({ title: one.summary.data, body: one.body.data })).reverse();
  }
}
