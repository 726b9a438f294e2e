import { type Text, text, verbatim } from './text.ts';

/** Something that went wrong, and what the user can do about it. */
export interface Problem {
  /** Stable name for programs and tests, such as `unknown-host-key`. */
  code: string;
  title: Text;
  /** For the window, the tray and notifications, so it names no `syncbox` command and no option. */
  remedy: Text;
  /** What the command line shows instead of `remedy`, where a command or an option is the way out. */
  commandRemedy?: Text;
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

/** The title and the remedy as one line, as the log keeps a problem. */
export function problemText({ title, remedy }: Problem): Text {
  return text(`${title.en} ${remedy.en}`, `${title.ja} ${remedy.ja}`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function problemOf(error: unknown): Problem {
  if (error instanceof ProblemError) return error.problem;
  return {
    code: 'unexpected',
    title: verbatim(messageOf(error)),
    remedy: text('Try again. Logs has the details.', 'もう一度お試しください。詳細は「ログ」にあります。'),
    commandRemedy: text(
      'Try again. `syncbox log` has the details.',
      'もう一度お試しください。詳細は `syncbox log` にあります。',
    ),
  };
}
