import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import { text as readAll } from 'node:stream/consumers';
import type { Text } from '../../shared/text.ts';
import { printable, translate } from './terminal.ts';

export const canPrompt = Boolean(process.stdin.isTTY);

async function question(prompt: string, output: NodeJS.WritableStream): Promise<string> {
  const reader = createInterface({ input: process.stdin, output, terminal: true });
  reader.once('SIGINT', () => process.exit(130));
  try {
    return await reader.question(prompt);
  } finally {
    reader.close();
  }
}

export async function ask(words: Text): Promise<string> {
  return (await question(`${printable(translate(words))} `, process.stderr)).normalize('NFKC').trim();
}

export async function confirm(words: Text): Promise<boolean> {
  return /^(y|yes|はい)$/i.test(await ask({ en: `${words.en} [y/N]`, ja: `${words.ja} [y/N]` }));
}

/** Reads a secret without echo from a terminal, or else from all of stdin. */
export async function askSecret(words: Text): Promise<string> {
  if (!canPrompt) return (await readAll(process.stdin)).replace(/\r?\n$/, '');
  process.stderr.write(`${printable(translate(words))} `);
  const secret = await question('', new Writable({ write: (_chunk, _encoding, done) => done() }));
  process.stderr.write('\n');
  return secret;
}
