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

export async function confirm(words: Text, byDefault = false): Promise<boolean> {
  const choices = byDefault ? '[Y/n]' : '[y/N]';
  const answer = await ask({ en: `${words.en} ${choices}`, ja: `${words.ja} ${choices}` });
  return answer === '' ? byDefault : /^(y|yes|はい)$/i.test(answer);
}

/** Reads a secret without echo from a terminal, or else from all of stdin. */
export async function askSecret(words: Text): Promise<string> {
  if (!canPrompt) return (await readAll(process.stdin)).replace(/\r?\n$/, '');
  process.stderr.write(`${printable(translate(words))} `);
  const secret = await question('', new Writable({ write: (_chunk, _encoding, done) => done() }));
  process.stderr.write('\n');
  return secret;
}
