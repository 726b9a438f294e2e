import extensions from 'fs-native-extensions';
import * as fs from 'node:fs';
import { codeOf, statOf } from './disk.ts';

// rename() destroys whatever took the name since it was last checked. These destroy nothing.

/** The disk is not as the plan saw it. Nothing was changed. */
export class Outdated extends Error {}

/** Gives `from` the name `to` as well. Returns false where that cannot be done, as on FAT. */
export function addName(from: string, to: string): boolean {
  const stats = fs.lstatSync(from);
  if (stats.isDirectory()) return false;
  try {
    // On macOS link() follows a symbolic link, perhaps out of the folder.
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from, 'buffer'), to);
    else fs.linkSync(from, to);
  } catch (error) {
    if (codeOf(error) === 'EEXIST') throw new Outdated();
    return false;
  }
  if (stats.isSymbolicLink() || fs.lstatSync(to).ino === stats.ino) return true;
  fs.unlinkSync(to);
  throw new Outdated();
}

/** Moves a file of our own to a name that must be free. */
export function moveToFreeName(from: string, to: string): void {
  if (addName(from, to)) return fs.unlinkSync(from);
  if (statOf(to)) throw new Outdated();
  fs.renameSync(from, to);
}

/** Gives `file`'s name to `incoming`. What had it, whatever that is by now, ends up at `incoming`'s. */
export function swapIn(incoming: string, file: string): void {
  try {
    return extensions.swapSync(incoming, file);
  } catch {
    // Not every disk can swap. The name is then absent for an instant, and any other cause shows below.
  }
  const waiting = `${incoming}.new`;
  fs.renameSync(incoming, waiting);
  try {
    fs.renameSync(file, incoming);
    moveToFreeName(waiting, file);
  } finally {
    fs.rmSync(waiting, { force: true });
  }
}
