import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ProblemError } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { diedBefore, engineAlreadyRunning } from '../../shared/texts/engine.ts';
import type { Home } from '../platform/home.ts';
import { tryProcessLock } from '../platform/process-lock.ts';
import { serveControl } from './control-server.ts';
import { socketPath } from './control-wire.ts';
import { Engine } from './engine.ts';

const LONGEST_SHUTDOWN_MS = 20_000;

/** Runs the one resident engine of a home until SIGINT, SIGTERM or `engine.stop`. */
export async function runResidentEngine(home: Home, onCreated: (engine: Engine) => Promise<void>): Promise<void> {
  const lock = tryProcessLock(join(home.run, 'engine.lock'));
  if (!lock) throw new ProblemError(engineAlreadyRunning(home.root));
  let requestStop = (): void => {};
  const stopRequested = new Promise<void>((resolve) => (requestStop = resolve));
  // Not `once`: the settings library sends itself the signal again, which must not cut the shutdown short.
  process.on('SIGINT', requestStop).on('SIGTERM', requestStop);

  const engine = new Engine(home, requestStop);
  process.on('uncaughtExceptionMonitor', (error) =>
    engine.log.error(text(`Crashed: ${error.stack}`, `異常終了しました: ${error.stack}`)),
  );
  await onCreated(engine);
  // An engine that stops in good order removes its socket.
  if (existsSync(socketPath(home))) engine.log.error(diedBefore());
  engine.log.info(text('Started.', '起動しました。'));
  await engine.start();
  const stopServing = await serveControl(home, engine);

  await stopRequested;
  setTimeout(() => process.exit(1), LONGEST_SHUTDOWN_MS).unref();
  await engine.close();
  engine.log.info(text('Stopped.', '停止しました。'));
  lock.release();
  stopServing();
}
