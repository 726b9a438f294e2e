import { execFileSync } from 'node:child_process';
import { chmodSync, closeSync, constants, lstatSync, openSync, readFileSync, rmSync, writeSync } from 'node:fs';
import { Socket } from 'node:net';
import { MAX_PHRASE_LENGTH } from '../../../shared/control/recorder.ts';

/** `printf` ends no line, and we never see a writer close, so a pause ends one too. */
const PAUSE_ENDS_LINE = 300;

/** Calls `onLine` for each line written to the named pipe. Returns the function that stops listening. */
export function listenOnPipe(path: string, onLine: (line: string) => void): () => void {
  const found = lstatSync(path, { throwIfNoEntry: false });
  // `echo … > pipe` before the first run leaves a plain file.
  let pending = found?.isFile() ? readFileSync(path, 'utf8') : '';
  if (!found?.isFIFO()) {
    rmSync(path, { force: true });
    execFileSync('mkfifo', ['-m', '600', path]);
  }
  chmodSync(path, 0o600);
  // As a writer ourselves, we get no end-of-file to spin on when the others close.
  const fd = openSync(path, constants.O_RDWR | constants.O_NONBLOCK);
  const pipe = new Socket({ fd, readable: true, writable: false }).setEncoding('utf8');
  let timer: NodeJS.Timeout | undefined;
  const take = (chunk: string): void => {
    clearTimeout(timer);
    const lines = (pending + chunk).split('\n');
    pending = lines.pop()!.slice(0, MAX_PHRASE_LENGTH * 2);
    for (const line of lines) onLine(line.trim());
    if (pending) timer = setTimeout(take, PAUSE_ENDS_LINE, '\n');
  };
  pipe.on('data', take);
  take('');
  return () => {
    clearTimeout(timer);
    pipe.destroy();
  };
}

/** Writes an empty line to the pipe, if an engine listens on it. */
export function wakeByPipe(path: string): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isFIFO()) return;
  let fd: number | undefined;
  try {
    fd = openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
    writeSync(fd, '\n');
  } catch {
    // Nobody listens, or the pipe is full of lines that will wake the engine anyway.
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}
