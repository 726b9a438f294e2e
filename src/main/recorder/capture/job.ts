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

/** A job is handed out this long before it is due, which is time for ffmpeg to load. */
export const HEAD_START = 500;

export interface CaptureJob extends Deadlines {
  /** Nothing is received before this. */
  from: number;
  /** Tried in turn. */
  inputs: Input[];
  /** The folder that takes one part for each attempt. */
  parts: string;
  stallTime: number;
  minFreeBytes: number;
}

export type ToCapture = { job: CaptureJob } | { deadlines: Deadlines };
export type FromCapture =
  | { output: string }
  /** One failure alone may be no more than a tuner changing hands. */
  | { failure: Text; persistent: boolean }
  | { recovered: true };
