import { existsSync } from 'node:fs';
import { join } from 'node:path';

export const ELECTRON_PACKAGE = join(import.meta.dirname, '../../node_modules/electron');
/** Where the runtime from conda-forge is kept. */
export const SPARE_ELECTRON = join(import.meta.dirname, '../../.cache/electron');

const PROGRAM = process.platform === 'darwin' ? 'Electron.app/Contents/MacOS/Electron' : 'electron';

/** The Electron program, if there is one yet. */
export function findElectron() {
  return [process.env.ELECTRON_OVERRIDE_DIST_PATH, join(ELECTRON_PACKAGE, 'dist'), SPARE_ELECTRON]
    .filter(Boolean)
    .map((folder) => join(folder, PROGRAM))
    .find((program) => existsSync(program));
}
