import type { Text } from '../../../shared/text.ts';

/** One try at receiving into one file. */
export interface Attempt {
  file: string;
  /** Nothing may be asked of the source before this settles. */
  due: Promise<void>;
  seconds: number;
  /** Seconds since the recording began, so that timestamps run on from the last part. */
  offset: number;
  stallTime: number;
  /** Aborts when it is time to end. */
  signal: AbortSignal;
  say(line: string): void;
}

export interface Ending {
  /** Why it ended, should that have been too soon. */
  cause: Text;
  /** The milliseconds of media written, where the receiver can tell. */
  length?: number;
  /** Trying again cannot help. */
  hopeless?: boolean;
}
