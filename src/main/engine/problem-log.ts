import type { Check, SyncStatus } from '../../shared/control/sync.ts';
import { type Problem, problemText } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import type { LogFile } from './log-file.ts';

const REPEAT_AFTER_MS = 60_000;

/** A problem may quote an address as it was typed, with a password or a token in it. */
const withoutSecrets = (words: string): string =>
  words.replace(/(:\/\/[^\s/:@]*):\S*@/g, '$1:…@').replace(/(:\/\/[^\s?]+)\?[^\s"」]+/g, '$1?…');

/** Gives each problem that a user is shown its line in the log, as an error. */
export class ProblemLog {
  private last = { words: '', time: 0 };
  /** Sync's problems as of its last status. Each attempt to reconnect shows them again. */
  private standing = new Set<string>();

  constructor(private readonly file: LogFile) {}

  /** A view that keeps asking, and failing in the same way, does not flood the log. */
  add(feature: string, problem: Problem): void {
    // In the window, a refusal stands beneath its setting and need not name it.
    const subject = problem.details?.setting ? `${problem.details.setting}: ` : '';
    const words = problemText(problem);
    const [en, ja] = [subject + words.en, subject + words.ja];
    if (en === this.last.words && Date.now() - this.last.time < REPEAT_AFTER_MS) return;
    this.last = { words: en, time: Date.now() };
    this.file.for(feature).error(text(withoutSecrets(en), withoutSecrets(ja)));
  }

  addFailed(checks: Check[]): void {
    for (const { name, detail, remedy = text('', '') } of checks.filter(({ ok }) => !ok)) {
      const title = text(`${name.en}: ${detail.en}`, `${name.ja}: ${detail.ja}`);
      this.add('sync', { code: 'check-failed', title, remedy });
    }
  }

  /** Logs what holds up syncing as a whole. Sync itself logs held deletions and the problems of single files. */
  follow({ state, configured, problems }: SyncStatus): void {
    const general = configured
      ? problems.filter(({ path, code }) => path === undefined && code !== 'deletions-held')
      : [];
    for (const problem of general) if (!this.standing.has(problem.code)) this.add('sync', problem);
    // One outage may show as several problems in turn.
    this.standing = new Set([...(state === 'offline' ? this.standing : []), ...general.map(({ code }) => code)]);
  }
}
