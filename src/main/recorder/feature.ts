import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Handlers } from '../../shared/control/method.ts';
import { recorderMethods } from '../../shared/control/recorder.ts';
import { messageOf } from '../../shared/problem.ts';
import type { Feature, FeatureContext } from '../platform/feature.ts';
import type { Recorder } from './recorder.ts';
import { anyListenerIsOn } from './requests/listeners.ts';
import { listenOnPipe } from './requests/pipe.ts';

type RecorderHandlers = Handlers<typeof recorderMethods>;

/** The answers of a recorder that was never used. */
const UNUSED: Partial<RecorderHandlers> = {
  'recorder.status': () => ({ recording: [] }),
  'recorder.reservations': () => [],
  'recorder.rules': () => [],
  'recorder.sources': () => [],
  'recorder.recordings': () => [],
  'recorder.channels': () => [],
  'recorder.listenerProblems': () => [],
};

/** Until someone uses the recorder, this is all of it that is loaded, and it runs no timer. */
export function createRecorder(context: FeatureContext): Feature<typeof recorderMethods> {
  const folder = join(context.home.device, 'recorder');
  const cleanups: (() => void)[] = [];
  let loading: Promise<Recorder> | undefined;

  const load = (): Promise<Recorder> =>
    (loading ??= import('./recorder.ts')
      .then(({ Recorder }) => {
        const recorder = new Recorder(context, folder);
        if (context.resident) recorder.start();
        return recorder;
      })
      .catch((error: unknown) => {
        loading = undefined;
        throw error;
      }));
  const inBackground = (work: (recorder: Recorder) => unknown): void =>
    void load()
      .then(work)
      .catch((error: unknown) => context.log.error(messageOf(error)));
  const wake = (): void => {
    if (existsSync(folder) || anyListenerIsOn(context.settings.current)) inBackground((recorder) => recorder.wake());
  };

  const handlers = (Object.keys(recorderMethods) as (keyof RecorderHandlers)[]).map((name) => [
    name,
    async (params: never) => ((!existsSync(folder) && UNUSED[name]) || (await load()).handlers[name])(params),
  ]);

  return {
    handlers: Object.fromEntries(handlers),
    start() {
      cleanups.push(context.settings.onChange(wake));
      const onLine = (line: string): void =>
        line ? inBackground((recorder) => recorder.ask(line, 'the pipe')) : wake();
      // The pipe opens first, so that no change made by a command can fall between it and the first look.
      try {
        cleanups.push(listenOnPipe(join(context.home.run, 'recorder'), onLine));
      } finally {
        wake();
      }
    },
    wake,
    async stop() {
      for (const cleanup of cleanups) cleanup();
      await (await loading)?.stop();
    },
  };
}
