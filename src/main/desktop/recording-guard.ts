import { dialog, powerSaveBlocker } from 'electron';
import { type Language, type Text, text } from '../../shared/text.ts';

let blocker: number | undefined;

export function keepAwake(wanted: boolean): void {
  if (wanted) blocker ??= powerSaveBlocker.start('prevent-app-suspension');
  else if (blocker !== undefined) {
    powerSaveBlocker.stop(blocker);
    blocker = undefined;
  }
}

export async function confirmQuit(atRisk: Text[], language: Language): Promise<boolean> {
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    title: 'SYNCBOX',
    message: text('Nothing is recorded while SYNCBOX is not running.', 'SYNCBOX を終了している間は録画されません。')[
      language
    ],
    detail: atRisk.map((line) => line[language]).join('\n'),
    buttons: [text('Keep running', '終了しない')[language], text('Quit anyway', '終了する')[language]],
    defaultId: 0,
    cancelId: 0,
  });
  return response === 1;
}
