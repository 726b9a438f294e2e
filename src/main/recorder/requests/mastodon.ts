import { Parser } from 'htmlparser2';
import * as z from 'zod';
import type { Post, Service, Timeline } from './timeline.ts';

const PAGE = 40;
const MAX_REPLY = 480;
/** Marks our own replies, which come back in the owner's timeline. */
const SIGNATURE = 'SYNCBOX: ';
const statuses = z.array(z.object({ id: z.string(), content: z.string(), reblog: z.unknown().optional() }));

function textOf(html: string): string {
  let words = '';
  new Parser({
    ontext: (more) => (words += more),
    onclosetag: (name) => (words += name === 'p' || name === 'br' ? '\n' : ''),
  }).end(html);
  return words;
}

export function mastodon(url: string, token: string, replies: boolean): Service {
  return {
    name: 'Mastodon',
    url,
    token,
    limitedUntil: ({ headers }) =>
      headers.get('x-ratelimit-remaining') === '0' ? Date.parse(headers.get('x-ratelimit-reset') ?? '') : undefined,
    timeline(call): Timeline {
      const page = async (account: string, query: Record<string, string>): Promise<z.output<typeof statuses>> =>
        statuses.parse(
          await call(`/api/v1/accounts/${encodeURIComponent(account)}/statuses?${new URLSearchParams(query)}`),
        );
      const reply = async ({ id }: Post, answer: string): Promise<void> => {
        // An @ in a title would send the message to a stranger.
        const status = SIGNATURE + answer.replaceAll('@', '＠').slice(0, MAX_REPLY);
        const body = new URLSearchParams({ status, in_reply_to_id: id, visibility: 'direct' });
        await call('/api/v1/statuses', { body, headers: { 'Idempotency-Key': `syncbox-${id}` } });
      };
      return {
        account: async () => z.object({ id: z.string() }).parse(await call('/api/v1/accounts/verify_credentials')).id,
        latest: async (account) => (await page(account, { limit: '1' }))[0]?.id ?? '',
        // min_id pages forwards; since_id would skip a backlog. A short page need not be the last.
        async *after(account, id) {
          for (let cursor = id || '0'; ;) {
            const found = await page(account, { min_id: cursor, limit: String(PAGE), exclude_reblogs: 'true' });
            if (found.length === 0 || found[0]!.id === cursor) return;
            cursor = found[0]!.id;
            for (const status of found.reverse()) {
              const text = status.reblog ? '' : textOf(status.content);
              yield { id: status.id, original: status.id, text: text.startsWith(SIGNATURE) ? '' : text };
            }
          }
        },
        reply: replies ? reply : undefined,
      };
    },
  };
}
