import type { Command } from 'commander';
import { basename, dirname, join, relative, resolve } from 'node:path';
import type { Control } from '../../shared/control/index.ts';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import { counted, formatBytes, text } from '../../shared/text.ts';
import { badTime, notSetUp, outsideFolder } from '../../shared/texts/sync.ts';
import { physicalPath } from '../platform/home.ts';
import { EXIT, print, printJson, printProblem } from './terminal.ts';
import { withEngine } from './with-engine.ts';

/** Turns a path as typed into one inside the synced folder. A link that is named is not followed. */
async function syncedPath(engine: Control, typed: string): Promise<string> {
  const folder = (await engine.call('settings.get', {}))['sync.folder'];
  if (!folder) throw new ProblemError(notSetUp());
  const absolute = resolve(typed);
  const candidates = [
    relative(folder, absolute),
    relative(physicalPath(folder), join(physicalPath(dirname(absolute)), basename(absolute))),
  ];
  const path = candidates.find((candidate) => !/^\.\.(\/|$)/.test(candidate));
  if (path === undefined) throw new ProblemError(outsideFolder(absolute));
  return path;
}

function localTime(time: string): string {
  return new Date(time).toLocaleString('sv');
}

/** A time without a zone is this computer's. */
async function parseTime(typed: string): Promise<string> {
  const { DateTime } = await import('luxon');
  const time = DateTime.fromISO(typed.normalize('NFKC').trim().replaceAll('/', '-').replace(/\s+/, 'T')).toISO();
  if (!time) throw new ProblemError(badTime(typed));
  return time;
}

async function history(
  typed: string | undefined,
  options: { json?: boolean; removed?: boolean; empty?: boolean },
  command: Command,
): Promise<void> {
  if ([typed, options.removed, options.empty].filter(Boolean).length !== 1)
    command.error('Give one of: a PATH, --removed, --empty.');
  await withEngine(async (engine) => {
    if (options.empty) {
      const { canPrompt, confirm } = await import('./prompt.ts');
      if (
        canPrompt &&
        !(await confirm(
          text(
            'Drop all earlier versions and removed files, for good?',
            '以前のバージョンと削除済みファイルをすべて完全に消去しますか？',
          ),
        ))
      )
        return;
      await engine.call('sync.emptyHistory', {});
      return print(text('The history is empty.', '履歴を空にしました。'));
    }
    if (typed === undefined) {
      const removed = await engine.call('sync.removed', {});
      if (options.json) return printJson(removed);
      for (const { time, size, path, onlyHere } of removed) {
        const line = `${localTime(time)}  ${formatBytes(size).padStart(8)}  ${path}`;
        print(onlyHere ? text(`${line} (deleted only here)`, `${line}（ここだけで削除）`) : line);
      }
      return removed.length > 0 ? undefined : print(text('No removed files.', '削除済みのファイルはありません。'));
    }
    const versions = await engine.call('sync.history', { path: await syncedPath(engine, typed) });
    if (options.json) return printJson(versions);
    for (const { time, size, device, version, isRemoved } of versions) {
      const rest = `${formatBytes(size).padStart(8)}  ${device}  ${version}`;
      const [en, ja] = isRemoved ? ['removed ', '削除'] : ['replaced', '置換'];
      print(text(`${en} ${localTime(time)}  ${rest}`, `${localTime(time)} に${ja}  ${rest}`));
    }
    if (versions.length === 0) print(text('No earlier versions.', '以前のバージョンはありません。'));
  });
}

async function restore(typed: string, { version, asOf }: { version?: string; asOf?: string }): Promise<void> {
  await withEngine(async (engine) => {
    const request = { path: await syncedPath(engine, typed), version, asOf: asOf && (await parseTime(asOf)) };
    const { restored, left } = await engine.call('sync.restore', request);
    const what =
      restored.length === 1
        ? text(restored.join(), restored.join())
        : text(counted(restored.length, 'file'), `${restored.length} 件のファイル`);
    print(text(`Restored ${what.en}.`, `${what.ja} を復元しました。`));
    reportLeft(left);
  });
}

async function remove(typed: string[]): Promise<void> {
  await withEngine(async (engine) => {
    const { removed } = await engine.call('sync.remove', {
      paths: await Promise.all(typed.map((each) => syncedPath(engine, each))),
    });
    print(
      text(
        `Removed ${counted(removed, 'file')} everywhere. \`syncbox restore\` undoes it.`,
        `${removed} 件をすべての端末から削除しました。\`syncbox restore\` で戻せます。`,
      ),
    );
  });
}

const CHOICES = ['mine', 'theirs', 'both'] as const;

function reportLeft(left: Problem[]): void {
  left.forEach(printProblem);
  if (left.length > 0) process.exitCode = EXIT.itemsLeft;
}

async function unsettle(engine: Control): Promise<void> {
  const { reopened, left } = await engine.call('sync.unsettle', {});
  print(text(`Reopened ${counted(reopened.length, 'conflict')}.`, `${reopened.length} 件の競合を未解決に戻しました。`));
  reportLeft(left);
}

async function settle(
  words: string[],
  { force, undo }: { force?: boolean; undo?: boolean },
  command: Command,
): Promise<void> {
  if (undo) return words.length > 0 ? command.error('--undo takes no PATH.') : withEngine(unsettle);
  const keep = CHOICES.find((choice) => choice === words.at(-1));
  if (!keep || words.length < 2) command.error('Give one or more PATHs, and then mine, theirs or both.');
  await withEngine(async (engine) => {
    const conflicts = await Promise.all(
      words.slice(0, -1).map(async (typed) => ({ path: await syncedPath(engine, typed) })),
    );
    const { settled, left } = await engine.call('sync.settleMany', { conflicts, keep, force });
    if (settled.length > 0)
      print(
        text(
          `Settled ${counted(settled.length, 'conflict')}. \`syncbox settle --undo\` undoes it.`,
          `${settled.length} 件の競合を解決しました。\`syncbox settle --undo\` で戻せます。`,
        ),
      );
    reportLeft(left);
  });
}

export function addHistoryCommands(program: Command): void {
  program
    .command('history [path]')
    .description("list a file's earlier versions, newest first")
    .option('--removed', 'list the removed files instead')
    .option('--empty', 'drop all earlier versions and removed files, for good')
    .option('--json', 'print JSON')
    .action(history);
  program
    .command('restore <path>')
    .description('bring back an earlier version, a removed file or a removed folder')
    .option('--version <version>', 'a version from `syncbox history` (default: the newest earlier one)')
    .option('--as-of <time>', 'every file under PATH as it was then, such as "2027-01-31 18:30"')
    .addHelpText('after', '\nWhat a restore replaces goes into history too. Files made since are left alone.')
    .action(restore);
  program.command('remove <paths...>').description('remove files or folders everywhere, into history').action(remove);
  program
    .command('settle [paths...]')
    .usage('[options] <paths...> mine|theirs|both')
    .description('settle conflicts; the version not kept goes into history')
    .option('--force', 'also replace a file that was edited after its conflict arose')
    .option('--undo', 'reopen the conflicts that were settled last')
    .addHelpText('after', '\nA folder stands for all conflicts in it. `syncbox status` shows which version is which.')
    .action(settle);
}
