import type { Text } from '../../../shared/text.ts';

export type Input =
  | { kind: 'stream'; url: string; headers: Record<string, string> }
  | { kind: 'tuner'; url: string }
  | { kind: 'command'; words: string[]; values: Record<string, string> };

export interface Deadlines {
  /** The programme's end: no retry begins after it. */
  stop: number;
  /** The end with its margin. */
  until: number;
}

export interface CaptureJob extends Deadlines {
  /** Tried in turn. */
  inputs: Input[];
  /** The folder that takes one part for each attempt. */
  parts: string;
  stallTime: number;
  minFreeBytes: number;
}

export type ToCapture = { job: CaptureJob } | { deadlines: Deadlines };
export type FromCapture = { output: string } | { failure: Text };
