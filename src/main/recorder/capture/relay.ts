import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../../shared/problem.ts';
import { type Provider, redirectOf } from './provider.ts';
import { bodyOf, type Manifest } from './stream-body.ts';

/** All that ffmpeg's arguments say of the stream. */
export const ENTRY = 'http://stream.invalid/';

/** An address that stands by itself in a manifest, and not in the query of another. */
const SECURE_ORIGIN = /(?<=^|["'>[\s])https:\/\/[^\s/?#"'<\]]+/gim;

/** ffmpeg takes the addresses in a DASH manifest as relative to `ENTRY`, wherever that led, unless it has a whole base. */
function withWholeBase(manifest: string, url: URL): string {
  const periodAt = manifest.search(/<Period\b/);
  if (periodAt < 0) return manifest;
  const [head, rest] = [manifest.slice(0, periodAt), manifest.slice(periodAt)];
  const folder = new URL('.', url).href.replaceAll('&', '&amp;');
  if (!/<BaseURL\b/.test(head)) return `${head}<BaseURL>${folder}</BaseURL>${rest}`;
  return head.replace(/(?<=<BaseURL\b[^>]*>)[^<]*(?=<\/BaseURL)/g, (base) => new URL(base.trim(), folder).href) + rest;
}

/** While it waits for the next segment, ffmpeg asks for a DASH manifest as fast as it is answered. */
const IDLE_PAUSE = 400;

interface Opened {
  /** As the playlist gives it. */
  address: URL;
  /** Where that led, and what was there. */
  url: URL;
  manifest: Manifest;
}

/**
 * An HTTP proxy on loopback through which ffmpeg fetches an HLS or DASH stream. It adds the headers and the login, which
 * every user could read among ffmpeg's arguments. Its own password travels in the environment, which only we can read.
 */
export class Relay {
  private readonly login = `syncbox:${randomUUID()}`;
  private readonly server = createServer((request, response) => {
    this.answer(request, response).catch((error: unknown) => {
      if (response.headersSent || request.socket.destroyed) return void response.destroy();
      this.say(messageOf(error));
      response.writeHead(502).end();
    });
  });
  /** ffmpeg would tunnel HTTPS past us, so it is told of plain HTTP. This gives the real origin of each such one. */
  private readonly secureOrigins = new Map<string, string>();
  /** The first manifest is not fetched twice, as its address may work only once. */
  private unread = true;
  /** No media has come since the manifest was last asked for. */
  private idle = false;

  constructor(
    private readonly provider: Provider,
    private readonly opened: Opened,
    private readonly say: (line: string) => void,
  ) {}

  /** Returns the value for `http_proxy`. */
  async listen(): Promise<string> {
    this.server.keepAliveTimeout = 0; // ffmpeg comes back for each segment, however long they are.
    await once(this.server.listen(0, '127.0.0.1'), 'listening');
    return `http://${this.login}@127.0.0.1:${(this.server.address() as AddressInfo).port}`;
  }

  close(): void {
    this.server.close().closeAllConnections();
  }

  private async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    if (request.headers['proxy-authorization'] !== `Basic ${btoa(this.login)}`) {
      return void response.writeHead(407, { 'Proxy-Authenticate': 'Basic realm="SYNCBOX"' }).end();
    }
    const redirect = (url: URL): void => void response.writeHead(302, { Location: this.inPlainHttp(url) }).end();
    const sendManifest = ({ format, text }: Manifest, url: URL): void => {
      const whole = format === 'dash' ? withWholeBase(text, url) : text;
      response.end(whole.replace(SECURE_ORIGIN, (origin) => this.inPlainHttp(new URL(origin)).slice(0, -1)));
    };

    const asked = new URL(request.url!);
    if (asked.href.startsWith(ENTRY)) {
      if (this.idle) await sleep(IDLE_PAUSE);
      this.idle = !this.unread;
      return redirect(this.unread ? this.opened.url : this.opened.address);
    }
    if (this.unread) {
      this.unread = false;
      return sendManifest(this.opened.manifest, this.opened.url);
    }
    const url = new URL((this.secureOrigins.get(asked.origin) ?? asked.origin) + asked.pathname + asked.search);
    // ffmpeg asks for every file "from byte 0", which some servers refuse.
    const reply = await this.provider.get(url, request.headers.range?.replace(/^bytes=0-$/, ''));
    response.once('close', () => reply.destroy());
    const next = redirectOf(reply, url);
    if (next) return redirect(next);
    const body = await bodyOf(reply);
    if (body.format !== 'media') return sendManifest(body, url);
    if (reply.statusCode! < 300) this.idle = false;
    const passed = reply.headers['content-encoding'] ? [] : ['content-length', 'content-range'];
    for (const name of passed) if (reply.headers[name]) response.setHeader(name, reply.headers[name]);
    await pipeline(body.bytes, response.writeHead(reply.statusCode!));
  }

  private inPlainHttp(address: URL): string {
    const { protocol, origin, hostname, port, pathname, search } = this.provider.withoutLogin(address);
    if (protocol !== 'https:' && protocol !== 'http:') throw new Error(`a redirect to ${protocol} is not followed`);
    const plain = protocol === 'https:' ? `http://${hostname}:${port || 443}` : origin;
    if (protocol === 'https:') this.secureOrigins.set(plain, origin);
    return plain + pathname + search;
  }
}
