import { createReadStream, createWriteStream, existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';

/** What one attempt wrote. Its name says when it began and its mtime how far it reaches, so a crash loses neither. */
export interface Part {
  file: string;
  from: number;
  to: number;
  size: number;
}

export function partFile(folder: string, from: number): string {
  return join(folder, `${from}.ts`);
}

/** Earliest first, without empty ones. */
export function listParts(folder: string): Part[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => /^\d+\.ts$/.test(name)) : [];
  const parts = names.map((name) => {
    const { size, mtimeMs } = statSync(join(folder, name));
    return { file: join(folder, name), from: parseInt(name), to: mtimeMs, size };
  });
  return parts.filter(({ size }) => size > 0).sort((a, b) => a.from - b.from);
}

/** The parts as they were before joining began. */
export async function sealParts(folder: string): Promise<Part[]> {
  const list = join(folder, 'parts-1.json');
  if (existsSync(list)) return JSON.parse(readFileSync(list, 'utf8'));
  const parts = listParts(folder);
  // On a full disk the list cannot be kept; a lone part needs none.
  if (parts.length > 1) {
    await writeFile(`${list}.new`, JSON.stringify(parts), { flush: true });
    await rename(`${list}.new`, list);
  }
  return parts;
}

/** Appends the later parts to the first, which it returns. MPEG-TS allows that. Safe to run again after a crash. */
export async function joinParts([first, ...rest]: Part[]): Promise<string> {
  let start = first!.size;
  for (const { file, size } of rest) {
    if (existsSync(file)) {
      const tail = createWriteStream(first!.file, { flags: 'r+', start, flush: true });
      await pipeline(createReadStream(file, { end: size - 1, highWaterMark: 1 << 20 }), tail);
      await rm(file);
    }
    start += size;
  }
  return first!.file;
}
