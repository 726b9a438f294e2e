import type { Control } from '../../shared/control/index.ts';
import type { Amount, Preview } from '../../shared/control/sync.ts';
import { freeNameLike, isNameTaken } from '../../shared/device-names.ts';
import { problemOf } from '../../shared/problem.ts';
import { counted, formatBytes, type Text, text } from '../../shared/text.ts';
import * as words from '../../shared/texts/sync-preview.ts';
import { deviceNameTaken } from '../../shared/texts/sync.ts';
import { print, printProblem, translate, warn } from './terminal.ts';

// What `init` says and asks between testing a set-up and saving it. Without a terminal it asks nothing.

const DELETIONS_QUESTION = text(
  'When you delete a file here, should it also go from the server and your other computers?\n(No: they keep it. Either way it can be restored.)',
  'ここでファイルを削除したとき、サーバーや他のコンピューターからも削除しますか？\n（いいえ: 他には残ります。どちらでも復元できます）',
);

export async function warnOfOwnServer(engine: Control, { server, folder }: Preview): Promise<void> {
  if (!/^[/~]/.test(server)) return;
  await engine.call('setup.checkTrial', { server, folder }).catch((error: unknown) => {
    if (problemOf(error).code === 'own-server') printProblem(problemOf(error));
  });
}

/** A name that the user chose is never refused: the other computer of that name may be this one, reinstalled. */
export async function chooseName({ device, otherDevices }: Preview, wasChosen: boolean): Promise<string> {
  if (!isNameTaken(device, otherDevices)) return device;
  const { ask, canPrompt } = await import('./prompt.ts');
  const free = freeNameLike(device, otherDevices);
  const problem = deviceNameTaken(device, free);
  if (wasChosen && !canPrompt) {
    printProblem(problem);
    return device;
  }
  warn(problem.title);
  if (canPrompt)
    return (
      (await ask(
        text(
          `Name of this computer (type ${device} if it is that one) [${free}]:`,
          `このコンピューターの名前（同じものなら ${device} と入力）[${free}]:`,
        ),
      )) || free
    );
  warn(
    text(
      `  This one is called ${free}; --device gives it another name.`,
      `  このコンピューターの名前は ${free} にします。--device で変更できます。`,
    ),
  );
  return free;
}

export async function chooseDeletions(
  { deletions, othersKeep }: Preview,
  isFirstRun: boolean,
): Promise<Preview['deletions']> {
  const { canPrompt, confirm } = await import('./prompt.ts');
  if (othersKeep) print(words.othersKeep);
  if (!canPrompt || !isFirstRun) return deletions;
  return (await confirm(DELETIONS_QUESTION, deletions === 'mirror')) ? 'mirror' : 'keep';
}

export function printPreview(preview: Preview): void {
  const { folder, server, up, down, staysBehind } = preview;
  const amount = ({ files, bytes }: Amount, { en, ja }: Text): Text =>
    text(`${counted(files, 'file')} to ${en}, ${formatBytes(bytes)}`, `${ja} ${files} 件、${formatBytes(bytes)}`);
  const printIndented = (lines: Text[]): void => lines.forEach((line) => print(`  ${translate(line)}`));
  print(`${folder} ⇄ ${server}`);
  printIndented([
    amount(up, text('send', '送信')),
    amount(down, text('receive', '受信')),
    ...words.previewRemarks(preview).map((remark) => remark.words),
    words.previewSummary(preview),
  ]);
  if (!staysBehind) return;
  const { title, items } = words.stayingBehind(staysBehind, staysBehind.server);
  print(`${translate(title)}:`);
  printIndented(items);
}

export async function agreesTo(preview: Preview): Promise<boolean> {
  const { canPrompt, confirm } = await import('./prompt.ts');
  if (!canPrompt || !words.mergesUnrelated(preview)) return true;
  return confirm(
    text(
      'Both folders hold files, and have not been synced with each other. Merge them?',
      '両方のフォルダーにファイルがあり、これまで同期されていません。統合しますか？',
    ),
  );
}
