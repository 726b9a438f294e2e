// `npm start`: sets everything up and runs the tray app, or else the engine in this terminal.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { build, ensureDependencies } from './setup/dependencies.js';
import { ensureElectron } from './setup/electron.js';
import { ensurePrograms } from './setup/programs.js';
import { fail, PROJECT, run, say } from './setup/shell.js';

const CLI = join(PROJECT, 'bin/syncbox');
const STARTUP_MS = 10_000;
let interrupted = false;

async function runToEnd(program, args) {
  // Some editors leave this set in their terminals, and it would turn Electron into plain Node.
  const child = spawn(program, args, { stdio: 'inherit', env: { ...process.env, ELECTRON_RUN_AS_NODE: undefined } });
  const stop = (signal) => {
    interrupted = true;
    // Ctrl-C reaches the child from the terminal, and a second signal would cut its shutdown short.
    if (signal === 'SIGTERM' || !process.stdin.isTTY) child.kill();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
  const [status] = await once(child, 'exit').catch(() => [1]);
  return interrupted ? 0 : (status ?? 1);
}

/** Returns only if the app cannot run here. */
async function runApp() {
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    return say('There is no display.');
  }
  const electron = ensureElectron();
  if (!electron) return;
  say('Starting the app. Ctrl-C ends it.');
  const began = Date.now();
  // Chromium refuses to run its sandbox as root.
  const flags = process.getuid() === 0 ? ['--no-sandbox'] : [];
  const status = await runToEnd(electron, [PROJECT, ...flags, ...process.argv.slice(2)]);
  if (status === 0 || Date.now() - began > STARTUP_MS) process.exit(status);
  const helper = join(dirname(electron), 'chrome-sandbox');
  say(`The app could not start. If it asked for its sandbox: sudo chown root ${helper} && sudo chmod 4755 ${helper}`);
}

async function runEngine() {
  say('Running the engine in this terminal instead of the tray app. Ctrl-C ends it.');
  const server = spawnSync(process.execPath, [CLI, 'config', 'get', 'sync.server'], { encoding: 'utf8' });
  if (server.status !== 0) fail(server.stderr);
  if (server.stdout.trim() === '') {
    const standIn = join(homedir(), 'SYNCBOX-server');
    say(`No server is set, so the folder ${standIn} stands in for one.`);
    if (!run([process.execPath, CLI, 'init', standIn])) process.exit(1);
    say(`To connect a real server: ${CLI} init user@host`);
  }
  process.exit(await runToEnd(process.execPath, [CLI, 'run']));
}

ensureDependencies();
const missing = ensurePrograms(['rsync', 'ssh']);
if (missing.length > 0) fail(`Install these programs, then try again: ${missing.join(', ')}.`);
build();
await runApp();
await runEngine();
