import { constants } from 'node:os';
import type { HarvestProgress, HarvestRequest, HarvestResult } from '../../shared/harvest.ts';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import { counted, grouped, type Text, text, verbatim } from '../../shared/text.ts';
import { brief, countsLine, endings, oldResultsKept, progressLine } from '../../shared/texts/harvest.ts';
import { languageSetting, runHarvest, streamHarvest } from '../engine/harvest.ts';
import { ProgressBar } from './progress-bar.ts';
import { EXIT, print, printJson, printProblem, useLanguage, warn } from './terminal.ts';

export interface HarvestOptions extends Omit<HarvestRequest, 'keysFile' | 'timeoutSeconds' | 'patienceSeconds'> {
  timeout?: number;
  patience?: number;
  confirm?: boolean;
  quiet?: boolean;
  json?: boolean;
}

const cannotConfirm: Problem = {
  code: 'cannot-confirm',
  badInput: true,
  title: text('--confirm needs a terminal on standard input.', '--confirm には標準入力が端末である必要があります。'),
  remedy: text(
    'Give the keys as a file, or use --rounds 1 to run one round at a time.',
    'キーをファイルで渡すか、--rounds 1 で 1 ラウンドずつ実行してください。',
  ),
};

async function askForRound(round: number, keys: number): Promise<boolean> {
  const { confirm } = await import('./prompt.ts');
  return confirm(
    text(
      `Read ${counted(keys, 'key')} in round ${round}?`,
      `ラウンド ${round} で ${grouped(keys)} 件を読み取りますか?`,
    ),
  );
}

const tallyLine = ({ ending, counts }: HarvestResult): Text => {
  const [title, tally] = [endings[ending], countsLine(counts)];
  return text(`${title.en}. ${tally.en}`, `${title.ja}。${tally.ja}`);
};

function printSummary(result: HarvestResult, { allTypes, format }: HarvestRequest): void {
  const { ending, counts, file, leftFile, keptOld } = result;
  print(tallyLine(result));
  print(keptOld ? oldResultsKept : text(`Values: ${file}`, `値: ${file}`));
  if (ending === 'already-finished')
    print(
      text(
        'Nothing was read. --fresh reads it again.',
        '何も読み取っていません。読み直すには --fresh を付けてください。',
      ),
    );
  if (counts.wrongType > 0 && !allTypes && format !== 'resp')
    print(
      text(
        '--all-types --fresh reads other types than strings too.',
        '--all-types --fresh で文字列以外の型も読み取れます。',
      ),
    );
  if (counts.unresolved === 0) return;
  print(
    text(`Keys left: ${leftFile}\nThe same command resumes.`, `残りのキー: ${leftFile}\n同じコマンドで再開できます。`),
  );
}

/** Stdout holds the values, so this goes to stderr. */
function warnSummary(result: HarvestResult): void {
  const { counts, leftKeys = [] } = result;
  warn(tallyLine(result));
  if (counts.unresolved === 0) return;
  const list = [...leftKeys, ...(counts.unresolved > leftKeys.length ? ['…'] : [])].map((key) => `  ${key}`).join('\n');
  warn(
    text(
      `Keys left:\n${list}\nOnly a harvest into a folder can be resumed.`,
      `残りのキー:\n${list}\n再開できるのは、フォルダーに出力する収集だけです。`,
    ),
  );
}

/** The first signal stops the job in good order; a second one ends the process, which loses nothing either. */
function stopOnSignal(): AbortSignal {
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.once(name, () => {
      process.exitCode = 128 + constants.signals[name];
      stop.abort();
    });
  }
  return stop.signal;
}

export async function harvest(keysFile: string | undefined, options: HarvestOptions): Promise<void> {
  const { timeout, patience, confirm, quiet, json, ...rest } = options;
  // Takes a password in the address out of the list of processes.
  if (/:.*@/s.test(options.redis.replace('://', ''))) process.title = 'syncbox harvest';
  useLanguage(languageSetting());
  if (confirm && (keysFile === '-' || !process.stdin.isTTY)) throw new ProblemError(cannotConfirm);
  const request: HarvestRequest = {
    ...rest,
    keysFile,
    timeoutSeconds: timeout,
    patienceSeconds: patience,
    password: process.env.SYNCBOX_REDIS_PASSWORD || process.env.REDISCLI_AUTH,
    sentinelPassword: process.env.SYNCBOX_SENTINEL_PASSWORD || undefined,
  };
  const toStdout = options.out === '-';
  // A bar would be drawn in among the values.
  const bar = quiet || (toStdout && process.stdout.isTTY) ? undefined : new ProgressBar();
  const signal = stopOnSignal();
  const show = (progress: HarvestProgress): void => {
    const share = progress.phase === 'writing' ? 1 : progress.read / (progress.planned || 1);
    if (progress.phase !== 'waiting') bar?.update(share, progressLine(progress, bar.isLive ? brief : grouped));
  };
  const mayBeginRound = (round: number, keys: number): Promise<boolean> => {
    bar?.clear();
    return askForRound(round, keys);
  };
  const hooks = {
    signal,
    onProgress: show,
    onRoundEnd: (progress: HarvestProgress) => bar?.print(progressLine(progress)),
    mayBeginRound: confirm ? mayBeginRound : undefined,
  };
  const result = await (toStdout ? streamHarvest(request, hooks, process.stdout) : runHarvest(request, hooks))
    .catch((error: unknown) => {
      if (error instanceof ProblemError ? error.problem.code !== 'output-closed' : !signal.aborted) throw error;
      if (signal.aborted) warn(endings.stopped);
      // A reader such as `head` has left. Like any program in a pipe, this one ends without a word.
      else process.exitCode = 128 + constants.signals.SIGPIPE;
    })
    .finally(() => bar?.clear());
  if (!result) return;

  if (json && toStdout) warn(verbatim(JSON.stringify(result.counts)));
  else if (json) printJson(result.counts);
  else if (!quiet || result.counts.unresolved > 0) (toStdout ? warnSummary : printSummary)(result, request);
  if (!quiet || result.ending !== 'already-finished') result.advice.forEach(printProblem);
  if (result.counts.unresolved === 0) process.exitCode = 0;
  else process.exitCode ??= EXIT.itemsLeft;
}
