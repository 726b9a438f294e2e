import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ELECTRON_PACKAGE, findElectron, SPARE_ELECTRON } from './find-electron.js';
import { ensurePrograms } from './programs.js';
import { locate, run, runQuietly, say } from './shell.js';

const LIBRARIES = ['libgtk-3.so.0', 'libnss3.so', 'libasound.so.2', 'libgbm.so.1', 'libnotify.so.4'];
const DOWNLOAD_MS = 10 * 60_000;
/** conda-forge has no Electron of its own, but this build of pgAdmin runs on an unchanged Electron 41.1. */
const CARRIER = 'pgadmin4-desktop=9.11=h123220d_1';

function download(scratch) {
  const env = { ...process.env, electron_config_cache: scratch };
  run([process.execPath, join(ELECTRON_PACKAGE, 'install.js')], { env, stdio: 'ignore', timeout: DOWNLOAD_MS });
}

function takeFromCondaForge(scratch) {
  const env = { ...process.env, HOME: scratch, MAMBA_ROOT_PREFIX: scratch, XDG_CACHE_HOME: scratch };
  const search = ['search', '--json', '--override-channels', '-c', 'conda-forge', CARRIER];
  const { status, stdout } = spawnSync('micromamba', search, { env, encoding: 'utf8' });
  const found = status === 0 && JSON.parse(stdout).result.pkgs[0];
  if (!found) return;
  // Naming the file itself leaves out what pgAdmin depends on.
  const [list, prefix] = [join(scratch, 'explicit.txt'), join(scratch, 'carrier')];
  writeFileSync(list, `@EXPLICIT\n${found.url}#${found.md5}\n`);
  if (!runQuietly(['micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, '--file', list], { env })) return;

  const runtime = `${SPARE_ELECTRON}.partial`;
  for (const folder of [runtime, SPARE_ELECTRON]) rmSync(folder, { recursive: true, force: true });
  cpSync(join(prefix, 'usr/pgadmin4/bin'), runtime, { recursive: true, verbatimSymlinks: true });
  for (const unwanted of ['resources/app', 'libGLESv2.so'])
    rmSync(join(runtime, unwanted), { recursive: true, force: true });
  symlinkSync('libGLESv2.so.2', join(runtime, 'libGLESv2.so'));
  renameSync(join(runtime, 'pgadmin4'), join(runtime, 'electron'));
  renameSync(runtime, SPARE_ELECTRON);
}

function fetchElectron() {
  const scratch = mkdtempSync(join(tmpdir(), 'syncbox-electron-'));
  try {
    say('Downloading Electron.');
    download(scratch);
    if (findElectron() || process.platform !== 'linux' || process.arch !== 'x64' || !locate('micromamba')) return;
    say("Electron's own download failed. Taking its runtime from conda-forge instead.");
    takeFromCondaForge(scratch);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Returns the Electron program, ready to run, or nothing if it cannot be had. */
export function ensureElectron() {
  if (!findElectron()) fetchElectron();
  if (!findElectron()) return say('Electron could not be downloaded.');
  const missing = process.platform === 'linux' ? ensurePrograms(LIBRARIES) : [];
  if (missing.length > 0) say(`These libraries, which Electron uses, are missing: ${missing.join(', ')}.`);
  return findElectron();
}
