import { type Text, text, verbatim } from './text.ts';

/** Something that went wrong, and what the user can do about it. */
export interface Problem {
  /** Stable name for programs and tests, such as `unknown-host-key`. */
  code: string;
  title: Text;
  remedy: Text;
  path?: string;
  /** The user's input was at fault; the CLI then exits with 2. */
  badInput?: boolean;
  /** Values that a client needs in order to act, such as a host key's fingerprint. */
  details?: Record<string, string>;
}

export class ProblemError extends Error {
  constructor(readonly problem: Problem) {
    super(`${problem.title.en} ${problem.remedy.en}`);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  return {
    code: 'unexpected',
    title: verbatim(messageOf(error)),
    remedy: text(
      'Try again. `syncbox log` has the details.',
      'もう一度お試しください。詳細は `syncbox log` にあります。',
    ),
  };
}
