import { createHash } from 'node:crypto';
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** Every name below a folder, without SYNCBOX's own. */
export function walk(folder: string, prefix = ''): string[] {
  return readdirSync(join(folder, prefix), { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.syncbox-'))
    .flatMap((entry) => {
      const path = join(prefix, entry.name);
      return entry.isDirectory() ? [path, ...walk(folder, path)] : [path];
    });
}

/** Paths with their text; `/` for a folder, `-> target` for a link. */
export function contents(folder: string) {
  const describe = (file: string) => {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return `-> ${readlinkSync(file)}`;
    return stats.isDirectory() ? '/' : stats.isFile() ? readFileSync(file, 'latin1') : 'special';
  };
  return Object.fromEntries(
    walk(folder)
      .sort()
      .map((path) => [path, describe(join(folder, path))]),
  );
}

export function filesIn(folder: string) {
  return Object.fromEntries(Object.entries(contents(folder)).filter(([, content]) => content !== '/'));
}

/** All that must be equal after a sync: bytes, link targets, modes and mtimes to the second. */
export function fingerprints(folder: string) {
  return walk(folder)
    .sort()
    .map((path) => {
      const [file, stats] = [join(folder, path), lstatSync(join(folder, path))];
      if (!stats.isFile()) return `${path} ${stats.isDirectory() ? '/' : `-> ${readlinkSync(file)}`}`;
      const hash = createHash('sha1').update(readFileSync(file)).digest('hex');
      return `${path} ${hash} ${(stats.mode & 0o777).toString(8)} ${Math.floor(stats.mtimeMs / 1000)}`;
    });
}
