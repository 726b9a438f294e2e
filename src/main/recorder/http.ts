import { setMaxListeners } from 'node:events';
import { messageOf } from '../../shared/problem.ts';

export class HttpError extends Error {
  constructor(readonly response: Response) {
    super(`HTTP ${response.status} ${response.statusText}`.trim());
  }
}

interface Options extends RequestInit {
  headers?: Record<string, string>;
}

/** `fetch` that takes a password in the address, names the real cause of a failure, and rejects on an error status. */
export async function request(address: string, options: Options): Promise<Response> {
  const url = new URL(address);
  const headers = { 'User-Agent': 'SYNCBOX', ...options.headers } as Record<string, string>;
  if (url.username) {
    headers.Authorization = `Basic ${Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')}`;
    url.username = url.password = '';
  }
  const response = await fetch(url, { ...options, headers }).catch((error: Error) => {
    throw new Error(messageOf(error.cause ?? error) || error.message);
  });
  if (response.ok) return response;
  await response.body?.cancel();
  throw new HttpError(response);
}

export function under(base: string, path: string): string {
  return base.replace(/\/+$/, '') + path;
}

/** A signal that aborts with `parent`, or after a time. */
export function within(milliseconds: number, parent: AbortSignal): AbortSignal {
  // On Node 20, AbortSignal.any lets a timeout signal be collected before it fires.
  const both = new AbortController();
  const abort = (): void => {
    clearTimeout(timer);
    parent.removeEventListener('abort', abort);
    both.abort(new Error('no answer in time'));
  };
  const timer = setTimeout(abort, parent.aborted ? 0 : milliseconds).unref();
  setMaxListeners(0, parent);
  parent.addEventListener('abort', abort);
  return both.signal;
}
