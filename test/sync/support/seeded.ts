import { createHash } from 'node:crypto';

/** Numbers that depend on the seed alone. */
export function seeded(seed: number) {
  let calls = 0;
  return (below: number) => createHash('sha1').update(`${seed} ${calls++}`).digest().readUInt32BE() % below;
}
