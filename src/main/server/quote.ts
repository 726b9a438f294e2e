/** One word for sh, whatever it holds. */
export function quote(word: string): string {
  return `'${word.replaceAll("'", `'\\''`)}'`;
}

/** A path inside the current folder, as a word that no program takes for an option. */
export function here(path: string): string {
  return path === '' ? '.' : quote(`./${path}`);
}

/** Keeps a command's arguments under the smallest limit among servers (256 KB, with the environment). */
export const MAX_ARGUMENT_BYTES = 150_000;

export function argumentSize(path: string): number {
  return Buffer.byteLength(path) + 12;
}

/** With `uses`, for a command that names each path that many times. */
export function inArgumentBatches(paths: readonly string[], uses = 1): string[][] {
  const batches: string[][] = [];
  let room = 0;
  for (const path of paths) {
    if ((room -= argumentSize(path)) < 0) {
      batches.push([]);
      room = MAX_ARGUMENT_BYTES / uses - argumentSize(path);
    }
    batches.at(-1)?.push(path);
  }
  return batches;
}

const PRINTF_BYTES = Array.from({ length: 256 }, (_, byte) => {
  const plain = byte >= 0x20 && byte < 0x7f && !`'%\\-`.includes(String.fromCharCode(byte));
  return plain ? String.fromCharCode(byte) : `\\${byte.toString(8).padStart(3, '0')}`;
});

/** A command that prints exactly these bytes. printf is built into the shell, so it starts no process. */
export function printBytes(content: Buffer): string {
  const commands = ['true'];
  for (let start = 0; start < content.length; start += 16_384) {
    let format = '';
    for (const byte of content.subarray(start, start + 16_384)) format += PRINTF_BYTES[byte];
    commands.push(`printf '${format}'`);
  }
  return `{ ${commands.join(' && ')}; }`;
}
