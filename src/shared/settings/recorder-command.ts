import * as z from 'zod';

const WORD = /(?:[^\s"']|"[^"]*"|'[^']*')+/g;

/**
 * Splits a command at spaces outside quotes, or reads it as a JSON array. Nothing is expanded.
 * Returns nothing if it is malformed.
 */
export function splitCommand(line: string): string[] | undefined {
  if (line.trimStart().startsWith('[')) {
    try {
      return z.array(z.string()).min(1).parse(JSON.parse(line));
    } catch {
      return undefined;
    }
  }
  if (line.replace(WORD, '').trim()) return undefined;
  return (line.match(WORD) ?? []).map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

export const PLACEHOLDER = /(?<!\$)\{(\w+)\}/g;
