import { Argument, type Command } from 'commander';
import type { Control } from '../../shared/control/index.ts';
import type { SyncStatus, Transfer } from '../../shared/control/sync.ts';
import type { Problem } from '../../shared/problem.ts';
import { statusLine } from '../../shared/status.ts';
import { describeSide, fileName } from '../../shared/sync-words.ts';
import { counted, formatBytes, type Text, text } from '../../shared/text.ts';
import { removeHint } from '../../shared/texts/sync-notices.ts';
import { addHistoryCommands } from './history-commands.ts';
import { addInitCommand } from './init-command.ts';
import { EXIT, print, printJson, printProblem, remedyOf, translate } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const PROGRESS_AFTER_MS = 1000;

function describeTransfer({ direction, path, bytes, totalBytes, bytesPerSecond }: Transfer): Text {
  const amount = `${formatBytes(bytes)}/${formatBytes(totalBytes)} ${formatBytes(bytesPerSecond)}/s ${path}`;
  return direction === 'up'
    ? text(`Sending ${amount}`, `送信中 ${amount}`)
    : text(`Receiving ${amount}`, `受信中 ${amount}`);
}

/** Shows a bar once `work` has turned out to be long. */
async function withProgress<T>(engine: Control, work: () => Promise<T>): Promise<T> {
  const bar = new (await import('./progress-bar.ts')).ProgressBar();
  const startedAt = Date.now();
  let mostPending = 1;
  const unsubscribe = engine.on('sync.status', (status) => {
    mostPending = Math.max(mostPending, status.pending);
    if (Date.now() - startedAt < PROGRESS_AFTER_MS) return;
    const large = status.transfers.find(({ files }) => files === 1);
    if (large) bar.update(large.bytes / Math.max(large.totalBytes, 1), describeTransfer(large));
    else bar.update(1 - status.pending / mostPending, statusLine(status));
  });
  try {
    return await work();
  } finally {
    unsubscribe();
    bar.clear();
  }
}

function printConflicts({ conflicts }: SyncStatus): void {
  for (const { path, copy, sides } of conflicts) {
    print(text(`Conflict: ${path}; the other version is ${copy}`, `競合: ${path}（もう一方は ${copy}）`));
    if (!sides) continue;
    for (const side of ['file', 'copy'] as const) {
      const edited = side === 'file' && sides.isEditedSince ? text(' · edited since', ' · 競合後に編集') : text('', '');
      const name = side === 'file' ? path : copy;
      print(
        `  ${side === sides.mine ? 'mine:  ' : 'theirs:'} ${translate(describeSide(sides[side]))}${translate(edited)} · ${fileName(name)}`,
      );
    }
  }
  if (conflicts.length > 0)
    print(
      text(
        '  Settle with `syncbox settle PATH mine|theirs|both`.',
        '  `syncbox settle パス mine|theirs|both` で解決できます。',
      ),
    );
}

/** A later answer applies to the deletions that were on hold now, and to no others. */
async function noteShown(engine: Control, problems: Problem[]): Promise<void> {
  const upTo = problems.find(({ code }) => code === 'deletions-held')?.details?.upTo;
  if (upTo) await engine.call('sync.deletionsShown', { upTo: Number(upTo) });
}

async function reportLeft(engine: Control, left: Problem[]): Promise<void> {
  left.forEach(printProblem);
  await noteShown(engine, left);
  if (left.length > 0) process.exitCode = EXIT.itemsLeft;
}

async function sync(engine: Control): Promise<void> {
  engine.on('notice', ({ category, body }) => {
    if (category === 'sync-keep' || category === 'sync-moved-out') print(body);
    if (category === 'sync-keep') print(removeHint);
  });
  const { sent, received, left } = await withProgress(engine, () => engine.call('sync.now', {}));
  const after = await engine.call('sync.status', {});
  if (sent + received > 0)
    print(text(`Sent ${counted(sent, 'change')}, received ${received}.`, `送信 ${sent} 件、受信 ${received} 件。`));
  else if (left.length + after.conflicts.length === 0) print(text('Up to date.', '最新の状態です。'));
  printConflicts(after);
  await reportLeft(engine, left);
}

async function status({ json }: { json?: boolean }): Promise<void> {
  const current = await withEngine(async (engine) => {
    const found = await engine.call('sync.status', {});
    await noteShown(engine, found.problems);
    return found;
  });
  const problems = current.problems.map(({ path, code, title, ...remedies }) => ({
    path,
    code,
    title: translate(title),
    remedy: remedyOf(remedies),
  }));
  if (json)
    return printJson({
      ...current,
      conflicts: [...new Set(current.conflicts.map(({ path }) => path))],
      conflictCopies: current.conflicts,
      problems,
    });
  const line = translate(statusLine(current));
  if (line !== problems[0]?.title) print(line);
  if (current.configured) print(`${current.folder} ⇄ ${current.server}`);
  for (const transfer of current.transfers) print(describeTransfer(transfer));
  for (const { title, remedy } of problems) print(`${title}\n  ${remedy}`);
  printConflicts(current);
}

async function doctor({ json }: { json?: boolean }): Promise<void> {
  const found = await withEngine((engine) => engine.call('sync.doctor', {}));
  const checks = found.map(({ name, ok, detail, remedy, commandRemedy }) => ({
    name: translate(name),
    ok,
    detail: translate(detail),
    remedy: remedy && remedyOf({ remedy, commandRemedy }),
  }));
  if (json) printJson(checks);
  else
    for (const { name, ok, detail, remedy } of checks)
      print(`${ok ? '✓' : '✗'} ${name}: ${detail}${remedy ? `\n    ${remedy}` : ''}`);
  if (checks.some(({ ok }) => !ok)) process.exitCode = EXIT.failed;
}

async function answerDeletions(engine: Control, answer: 'confirm' | 'reject'): Promise<void> {
  const { count, left } = await withProgress(engine, () => engine.call('sync.deletions', { answer }));
  if (answer === 'confirm')
    print(text(`Removed ${counted(count, 'file')}, into history.`, `${count} 件を削除し、履歴に移しました。`));
  else print(text(`Brought back ${counted(count, 'file')}.`, `${count} 件を元に戻しました。`));
  await reportLeft(engine, left);
}

async function ignored({ json }: { json?: boolean }): Promise<void> {
  const found = await withEngine((engine) => engine.call('sync.ignored', {}));
  const entries = found.map((entry) => ({ ...entry, reason: translate(entry.reason) }));
  if (json) return printJson(entries);
  for (const { path, reason } of entries) print(`${path}: ${reason}`);
  if (entries.length === 0) print(text('Nothing is ignored or left out.', '同期対象外のものはありません。'));
}

export function addSyncCommands(program: Command): void {
  program.commandsGroup('Sync:');
  addInitCommand(program);
  program
    .command('sync')
    .description('compare both sides in full, and sync until nothing is left')
    .addHelpText('after', '\nWaits up to 30 s for a held lock. Exits with 3 if some files are left, and lists them.')
    .action(() => withEngine(sync));
  program
    .command('status')
    .description('show the state, problems and conflicts')
    .option('--json', 'print JSON')
    .action(status);
  program
    .command('pause')
    .description('stop syncing and disconnect, until `resume`')
    .action(() =>
      withEngine((engine) => engine.call('sync.pause', {})).then(() => print(text('Paused.', '一時停止しました。'))),
    );
  program
    .command('resume')
    .description('go on syncing')
    .action(() =>
      withEngine((engine) => engine.call('sync.resume', {})).then(() => print(text('Resumed.', '再開しました。'))),
    );
  addHistoryCommands(program);
  program
    .command('deletions')
    .description('answer a held mass deletion: confirm removes the files everywhere, reject brings them back')
    .addArgument(new Argument('<answer>').choices(['confirm', 'reject']))
    .action((answer: 'confirm' | 'reject') => withEngine((engine) => answerDeletions(engine, answer)));
  program
    .command('ignored')
    .description('list what is not synced, and why')
    .option('--json', 'print JSON')
    .action(ignored);
  program
    .command('doctor')
    .description('check login, tools, a test transfer, space, lock, markers and watch limits')
    .option('--json', 'print JSON')
    .action(doctor);
}
