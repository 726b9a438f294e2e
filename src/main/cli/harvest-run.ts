import { constants } from 'node:os';
import { dirname, join } from 'node:path';
import type { HarvestProgress, HarvestRequest, HarvestResult } from '../../shared/harvest.ts';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import { counted, grouped, text } from '../../shared/text.ts';
import { brief, countsLine, endings, progressLine } from '../../shared/texts/harvest.ts';
import { languageSetting, runHarvest } from '../engine/harvest.ts';
import { ProgressBar } from './progress-bar.ts';
import { EXIT, print, printJson, printProblem, translate, useLanguage, warn } from './terminal.ts';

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

function printSummary({ ending, counts, file }: HarvestResult): void {
  print(`${translate(endings[ending])}${translate(text('. ', '。'))}${translate(countsLine(counts))}`);
  print(text(`Values: ${file}`, `値: ${file}`));
  if (counts.unresolved === 0) return;
  const list = join(dirname(file), 'unresolved.keys');
  print(text(`Keys left: ${list}\nThe same command resumes.`, `残りのキー: ${list}\n同じコマンドで再開できます。`));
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
  const bar = quiet ? undefined : new ProgressBar();
  const signal = stopOnSignal();
  const show = (progress: HarvestProgress): void => {
    const share = progress.phase === 'writing' ? 1 : progress.read / (progress.planned || 1);
    if (progress.phase !== 'waiting') bar?.update(share, progressLine(progress, bar.isLive ? brief : grouped));
  };
  const mayBeginRound = (round: number, keys: number): Promise<boolean> => {
    bar?.clear();
    return askForRound(round, keys);
  };
  const result = await runHarvest(request, {
    signal,
    onProgress: show,
    onRoundEnd: (progress) => bar?.print(progressLine(progress)),
    mayBeginRound: confirm ? mayBeginRound : undefined,
  })
    .catch((error: unknown) => (signal.aborted && !(error instanceof ProblemError) ? undefined : Promise.reject(error)))
    .finally(() => bar?.clear());
  if (!result) return warn(endings.stopped);

  if (json) printJson(result.counts);
  else if (!quiet || result.counts.unresolved > 0) printSummary(result);
  if (!quiet || result.ending !== 'already-finished') result.advice.forEach(printProblem);
  if (result.counts.unresolved === 0) process.exitCode = 0;
  else process.exitCode ??= EXIT.itemsLeft;
}
