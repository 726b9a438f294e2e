import { readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { hashOf } from '../local/hashing.ts';
import type { Item } from '../plan/tree.ts';
import type { Context } from './context.ts';

/** A large file that goes alone has a staging folder under a name that the next attempt finds again. */
export function resumeName(path: string): string {
  return `resume-${hashOf(Buffer.from(path)).slice(0, 16)}`;
}

/** Frees what interrupted transfers left on both sides, except for the files that are still to go. */
export async function clearResumes({ editor, server, notes }: Context, stillToGo: readonly Item[]): Promise<void> {
  const kept = stillToGo.flatMap((item) => [item.pathOn('local'), item.pathOn('server')].map(resumeName));
  for (const name of readdirSync(editor.staging)) {
    if (name.startsWith('resume-') && !kept.includes(name))
      await rm(join(editor.staging, name), { recursive: true, force: true });
  }
  await server.run(`clear_resumes ${notes.deviceId} ${kept.map((name) => `${notes.deviceId}-${name}`).join(' ')}`);
}
