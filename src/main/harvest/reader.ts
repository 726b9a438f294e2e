import type { Endpoint } from './address.ts';
import type { Failure } from './connection.ts';
import type { Key } from './key.ts';
import type { Value } from './types/value.ts';

/** A value; nil; no answer; or what a nil turned out to be. `false-nil`: the server admits that the key exists. */
export type Answer = Value | null | undefined | 'wrong-type' | 'false-nil' | 'refused';

export const isValue = (answer: Answer): answer is Value => typeof answer === 'object' && answer !== null;

export interface Reading {
  answers: Answer[];
  /** Why some keys have no answer. */
  failure?: Failure;
}

/** Reads one batch at a time, over connections of its own. */
export interface Reader {
  /** Of a control, it only matters whether it comes back nil. */
  read(node: Endpoint, keys: Key[], isControl?: (place: number) => boolean): Promise<Reading>;
  /** The values read so far are written, and no longer needed. */
  release?(): void;
  close(): Promise<void>;
}
