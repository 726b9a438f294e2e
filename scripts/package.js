// `npm run package [-- ARGUMENTS]` runs electron-builder, such as with `--linux tar.gz` or `--dir`.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ensureElectron } from './setup/electron.js';
import { ELECTRON_PACKAGE } from './setup/find-electron.js';
import { fail, locate, PROJECT, run } from './setup/shell.js';

const electron = ensureElectron() ?? fail('There is no Electron to package.');
// Where Electron could not be downloaded, electron-builder could not download it either.
const runtime = dirname(electron);
const spare =
  process.platform === 'linux' && !runtime.startsWith(ELECTRON_PACKAGE)
    ? [`-c.electronDist=${runtime}`, `-c.electronVersion=${readFileSync(join(runtime, 'version'), 'utf8').trim()}`]
    : [];
const env = { ELECTRON_BUILDER_7ZIP_PATH: locate('7za'), ...process.env };
const builder = join(PROJECT, 'node_modules/.bin/electron-builder');
if (!run([builder, ...spare, ...process.argv.slice(2)], { env })) process.exit(1);
