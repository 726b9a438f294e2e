import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import { ProblemError } from '../../shared/problem.ts';
import { connectionLost, noShell } from '../../shared/texts/connection.ts';
import type { Channel, Link } from './link.ts';
import base from './scripts/base.sh';
import commit from './scripts/commit.sh';
import environment from './scripts/environment.sh';
import lock from './scripts/lock.sh';
import look from './scripts/look.sh';
import store from './scripts/store.sh';

export const LIBRARY = [base, store, look, lock, commit].join('\n').replace(/^\s*#.*\n/gm, '');

const GREETING_TIMEOUT_MS = 20_000;

export interface Reply {
  status: number;
  output: Buffer;
  errors: string;
}

/** Reads up to `marker`, and leaves the stream paused just after it. */
function readUntil(stream: Readable, marker: string): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let tail: Buffer = Buffer.alloc(0);
    const finish = (): void => void stream.off('data', onData).off('close', onEnd).off('end', onEnd).pause();
    const onEnd = (): void => {
      finish();
      reject(new Error(Buffer.concat(chunks).toString().trim().slice(-300)));
    };
    const onData = (chunk: Buffer): void => {
      chunks.push(chunk);
      const recent = Buffer.concat([tail, chunk]);
      tail = recent.subarray(-marker.length);
      const at = recent.indexOf(marker);
      if (at < 0) return;
      finish();
      if (at + marker.length < recent.length) stream.unshift(recent.subarray(at + marker.length));
      resolve(Buffer.concat(chunks).subarray(0, at - recent.length));
    };
    if (stream.destroyed || stream.readableEnded) return onEnd();
    stream.on('data', onData).once('close', onEnd).once('end', onEnd).resume();
  });
}

/** One open `sh` on the server, which runs one script at a time. */
export class Shell {
  private readonly marker = `syncbox-${randomBytes(12).toString('hex')}`;

  private constructor(
    private readonly link: Link,
    readonly channel: Channel,
  ) {}

  /** Whatever the login shell prints as a greeting ends up in the reply to `preamble`, and is dropped. */
  static async open(link: Link, preamble = ''): Promise<Shell> {
    const shell = new Shell(link, await link.open());
    const timer = setTimeout(() => link.close(noShell('no answer')), GREETING_TIMEOUT_MS);
    try {
      await shell.exchange(`${environment}\n${preamble}`);
      return shell;
    } catch (error) {
      shell.channel.close();
      link.signal.throwIfAborted();
      throw new ProblemError(noShell((error as Error).message));
    } finally {
      clearTimeout(timer);
    }
  }

  async run(script: string): Promise<Reply> {
    try {
      return await this.exchange(script);
    } catch (error) {
      // We no longer know what the server did, so everything starts afresh.
      this.link.close(connectionLost((error as Error).message));
      throw this.link.signal.reason;
    }
  }

  /** Gives the shell over to a last command. Afterwards the channel carries only that command's data. */
  async become(command: string): Promise<Channel> {
    this.channel.input.write(`printf ${this.marker}; ${command}; exit\n`);
    await readUntil(this.channel.output, this.marker).catch(() => {
      this.link.close();
      throw this.link.signal.reason;
    });
    return this.channel;
  }

  private async exchange(script: string): Promise<Reply> {
    const { input, output, errors } = this.channel;
    // The braces make sh read the whole script before it runs any, so a cut connection runs none of it.
    // Wherever the script stopped, the next one starts in the same folder and with the same umask.
    input.write(
      `{\n${script}\n} </dev/null; printf %3d${this.marker} $?; printf ${this.marker} >&2; cd /; umask 022\n`,
    );
    const [out, err] = await Promise.allSettled([readUntil(output, this.marker), readUntil(errors, this.marker)]);
    if (out.status === 'rejected' || err.status === 'rejected') {
      throw new Error(
        [out, err]
          .map((part) => (part.status === 'rejected' ? part.reason.message : ''))
          .join(' ')
          .trim(),
      );
    }
    return {
      status: Number(out.value.subarray(-3)),
      output: out.value.subarray(0, -3),
      errors: err.value.toString().trim(),
    };
  }
}

/** A few shells, so that a slow script (a listing, a flush) does not hold up a small save. */
export class ShellPool {
  /** sshd allows ten channels: these, the journal's, four for rsync and one spare. */
  private unopened = 3;
  private readonly idle: Shell[] = [];
  private readonly waiting: (() => void)[] = [];

  constructor(
    private readonly link: Link,
    /** Run by each shell after the library. */
    readonly preamble = '',
  ) {}

  open(): Promise<Shell> {
    return Shell.open(this.link, `${LIBRARY}\n${this.preamble}`);
  }

  async run(script: string): Promise<Reply> {
    while (this.idle.length === 0 && this.unopened === 0) await new Promise<void>((wake) => this.waiting.push(wake));
    let shell = this.idle.pop();
    if (!shell) this.unopened--;
    try {
      this.link.signal.throwIfAborted();
      shell ??= await this.open();
      return await shell.run(script);
    } finally {
      if (shell) this.idle.push(shell);
      else this.unopened++;
      this.waiting.shift()?.();
    }
  }
}
