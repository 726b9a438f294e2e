import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from '../../support/sandbox.ts';
import { findProgram } from '../../support/sshd.ts';

/** A folder for PATH in which each program first runs `script`, with the real one in `$real`. */
export function shims(sandbox: Sandbox, programs: string[], script: string, name = 'shims') {
  const folder = sandbox.folder(name);
  for (const program of programs) {
    writeFileSync(join(folder, program), `#!/bin/sh\nreal=${findProgram(program)}\n${script}\nexec "$real" "$@"\n`, {
      mode: 0o755,
    });
  }
  return folder;
}

/** A folder for PATH with only these programs, each a link to the named one. */
export function onlyPrograms(sandbox: Sandbox, programs: Record<string, string>) {
  const folder = sandbox.folder('only-programs');
  for (const [name, real] of Object.entries(programs)) symlinkSync(findProgram(real), join(folder, name));
  return folder;
}

/** An sshd setting that gives the server's side this PATH. */
export const withPath = (path: string) => `ForceCommand PATH=${path} exec sh`;
export const before = (folder: string) => withPath(`${folder}:/usr/bin:/bin`);
