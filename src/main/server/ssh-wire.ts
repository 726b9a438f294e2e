import { spawn } from 'node:child_process';
import { connect } from 'node:net';
import { Duplex } from 'node:stream';
import type { SshConfig } from './ssh-config.ts';

const READ_BYTES = 512 * 1024;

interface Wire {
  stream: Duplex;
  /** What a jump host or proxy complained of. */
  complaint(): string;
}

/** Node's usual reads cut most packets in two, and each takes a new buffer. */
function connectWithLargeReads(host: string, port: number, mayReuse: () => boolean): Duplex {
  const reused = Buffer.allocUnsafe(READ_BYTES);
  const buffer = (): Buffer => (mayReuse() ? reused : Buffer.allocUnsafe(READ_BYTES / 8));
  const callback = (count: number, bytes: Uint8Array): boolean => socket.emit('data', bytes.subarray(0, count));
  const socket = connect({ host, port, noDelay: true, onread: { buffer, callback } });
  return socket;
}

/** The bytes to the server, directly or through a proxy. While `mayReuse`, the reader must keep none that it is given. */
export function dial({ host, port, proxy: [program, ...args] = [] }: SshConfig, mayReuse: () => boolean): Wire {
  if (!program) return { stream: connectWithLargeReads(host, port, mayReuse), complaint: () => '' };
  const child = spawn(program, args);
  let complaint = '';
  child.stderr.on('data', (chunk) => (complaint = (complaint + chunk).slice(-500)));
  const stream = Duplex.from({ readable: child.stdout, writable: child.stdin });
  child.on('error', (error) => stream.destroy(error));
  stream.once('close', () => child.kill());
  return { stream, complaint: () => complaint.trim() };
}
