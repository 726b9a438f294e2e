import { spawn } from 'node:child_process';
import type { Readable, Writable } from 'node:stream';
import { type Problem, ProblemError } from '../../shared/problem.ts';
import { connectionLost } from '../../shared/texts/connection.ts';

/** A fresh `sh` on the server, reading commands from `input`. */
export interface Channel {
  input: Writable;
  output: Readable;
  errors: Readable;
  /** For a near server. OpenSSH copies its whole backlog for each packet that adds to it. */
  sendLessAhead?(): void;
  close(): void;
}

/** A way to start shells on the server. */
export interface Link {
  open(): Promise<Channel>;
  /** Aborts, with a `ProblemError`, when the link is lost or closed. */
  signal: AbortSignal;
  close(reason?: Problem): void;
}

/** This computer as the server. */
export function localLink(): Link {
  const life = new AbortController();
  const channels = new Set<Channel>();
  return {
    signal: life.signal,
    async open() {
      life.signal.throwIfAborted();
      // Detached, so that Ctrl-C cannot interrupt a commit. The shell ends when its input does.
      const child = spawn('/bin/sh', [], { cwd: '/', detached: true });
      child.on('error', () => child.stdout.destroy());
      child.stdin.on('error', () => {});
      const close = (): void => {
        channels.delete(channel);
        for (const stream of child.stdio) stream?.destroy();
        child.unref();
      };
      const channel = { input: child.stdin, output: child.stdout, errors: child.stderr, close };
      channels.add(channel);
      return channel;
    },
    close(reason = connectionLost('')) {
      life.abort(new ProblemError(reason));
      for (const channel of channels) channel.close();
    },
  };
}
