import { shell } from 'electron';
import type { Control } from '../../shared/control/index.ts';
import { ProblemError } from '../../shared/problem.ts';
import { cannotOpen } from '../../shared/texts/recorder-files.ts';

/** Takes an id and not a path: to open a file of the page's choosing could be to run it. */
export async function playRecording(engine: Control, id: number): Promise<void> {
  const file = await engine.call('recorder.recordingFile', { id });
  const failure = await shell.openPath(file);
  if (failure) throw new ProblemError(cannotOpen(file, failure));
}
