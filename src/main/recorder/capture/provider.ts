import { createHash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { type Agent, get, type IncomingMessage } from 'node:http';
import { get as getSecurely, type RequestOptions } from 'node:https';
import { unescape as unescapeQuery } from 'node:querystring';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';

const MAX_REDIRECTS = 8;

export function redirectOf({ statusCode = 0, headers }: IncomingMessage, from: URL): URL | undefined {
  return statusCode >= 300 && statusCode < 400 && headers.location ? new URL(headers.location, from) : undefined;
}

function isUnder(host: string, domain: string): boolean {
  return `.${host}`.endsWith(`.${domain.replace(/^\*?\./, '')}`);
}

/** As ffmpeg has it, `http_proxy` serves HTTPS too. */
function proxyAgentFor(url: URL): Agent | undefined {
  const { http_proxy: proxy = '', no_proxy: exempt = '' } = process.env;
  const direct = exempt.split(/[\s,]+/).some((domain) => domain === '*' || isUnder(url.hostname, domain));
  if (direct || !proxy.startsWith('http://')) return undefined;
  return url.protocol === 'https:' ? new HttpsProxyAgent(proxy) : new HttpProxyAgent(proxy);
}

/** The answer to a Digest challenge (RFC 7616), which Tvheadend sends. */
function digestLogin(challenge: string, user: string, password: string, path: string): string {
  const field = (name: string): string | undefined =>
    new RegExp(`\\b${name}=(?:"([^"]*)"|([^\\s,]+))`, 'i').exec(challenge)?.slice(1).join('');
  const [realm = '', nonce = '', algorithm = 'MD5', opaque] = ['realm', 'nonce', 'algorithm', 'opaque'].map(field);
  const hash = (...parts: string[]): string =>
    createHash(algorithm.replace(/-/, '')).update(parts.join(':')).digest('hex');
  const [nc, cnonce] = ['00000001', randomUUID()];
  const counted = field('qop') ? [nc, cnonce, 'auth'] : [];
  const response = hash(hash(user, realm, password), nonce, ...counted, hash('GET', path));
  const quoted = Object.entries({ username: user, realm, nonce, uri: path, response, ...(opaque && { opaque }) });
  const rest = counted.length > 0 ? `, qop=auth, nc=${nc}, cnonce="${cnonce}"` : '';
  return `Digest ${quoted.map(([name, value]) => `${name}="${value}"`).join(', ')}, algorithm=${algorithm}${rest}`;
}

/** Makes the requests of one HTTP stream, with the playlist's headers, the address's login and the provider's cookies. */
export class Provider {
  private readonly headers: Record<string, string>;
  /** User and password, by origin. */
  private readonly logins = new Map<string, [string, string]>();
  private readonly cookies = new Map<string, { domain: string; pair: string }>();

  constructor(
    headers: Record<string, string>,
    private readonly stallTime: number,
    private readonly signal: AbortSignal,
  ) {
    // Node sends each character of a header as one byte, so text beyond Latin-1 goes as its UTF-8.
    const inBytes = Object.entries(headers).map(([name, value]) => [name, Buffer.from(value).toString('latin1')]);
    this.headers = Object.fromEntries(inBytes);
  }

  /** Follows redirects, and says where they led. */
  async open(address: URL): Promise<{ url: URL; response: IncomingMessage }> {
    for (let url = this.withoutLogin(address), hops = 0; hops <= MAX_REDIRECTS; hops++) {
      const response = await this.get(url);
      const next = redirectOf(response, url);
      if (!next) return { url, response };
      response.destroy();
      url = this.withoutLogin(next);
    }
    throw new Error('too many redirects');
  }

  async get(address: URL, range?: string): Promise<IncomingMessage> {
    const url = this.withoutLogin(address);
    const extra = range ? { range } : undefined;
    const response = await this.send(url, extra);
    const login = this.logins.get(url.origin);
    if (response.statusCode !== 401 || !login) return response;
    response.destroy();
    const challenge = response.headersDistinct['www-authenticate']?.find((offer) => /^Digest /i.test(offer));
    const authorization = challenge
      ? digestLogin(challenge, ...login, url.pathname + url.search)
      : `Basic ${Buffer.from(login.join(':')).toString('base64')}`;
    return this.send(url, { ...extra, authorization });
  }

  /** Keeps the login for later requests to the same server. */
  withoutLogin(address: URL): URL {
    const url = new URL(address);
    if (url.username) this.logins.set(url.origin, [unescapeQuery(url.username), unescapeQuery(url.password)]);
    url.username = url.password = '';
    return url;
  }

  private async send(url: URL, extra?: Record<string, string>): Promise<IncomingMessage> {
    const kept = [...this.cookies.values()].filter(({ domain }) => isUnder(url.hostname, domain));
    const cookie = [this.headers.cookie, ...kept.map(({ pair }) => pair)].filter(Boolean).join('; ');
    const options: RequestOptions = {
      // Providers know ffmpeg's name, and some refuse strangers.
      headers: { 'user-agent': 'Lavf', accept: '*/*', ...this.headers, ...(cookie && { cookie }), ...extra },
      agent: proxyAgentFor(url),
      signal: this.signal,
      timeout: this.stallTime,
      // ffmpeg is as lenient, and many streams come from bare IP addresses and home-made servers.
      rejectUnauthorized: false,
      insecureHTTPParser: true,
    };
    const request = (url.protocol === 'https:' ? getSecurely : get)(url, options).on('error', () => {});
    request.on('timeout', () => request.destroy(new Error('no answer in time')));
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    this.keepCookies(response, url);
    return response;
  }

  private keepCookies({ headers }: IncomingMessage, { hostname }: URL): void {
    for (const line of headers['set-cookie'] ?? []) {
      const pair = line.split(';')[0]!;
      const domain = /;\s*domain=([^;\s]+)/i.exec(line)?.[1]?.toLowerCase() ?? hostname;
      if (isUnder(hostname, domain)) this.cookies.set(`${domain} ${pair.split('=')[0]}`, { domain, pair });
    }
  }
}
