import * as z from 'zod';
import { ProblemError } from '../../../shared/problem.ts';
import { unknownUser } from '../../../shared/texts/recorder-timelines.ts';
import type { Post, Service, Timeline } from './timeline.ts';

const pageSchema = z.object({
  data: z
    .array(z.object({ id: z.string(), text: z.string(), edit_history_tweet_ids: z.array(z.string()).optional() }))
    .default([]),
  // A reply with only `errors` has no `meta`, and must not pass for an empty timeline.
  meta: z.object({ next_token: z.string().optional() }),
});

/** X answers for a user who is unknown, suspended or protected with status 200, and only this. */
const refusalSchema = z.object({
  errors: z.array(z.unknown()).min(1),
  data: z.never().optional(),
  meta: z.never().optional(),
});

const ESCAPES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>' };

export function x(url: string, token: string, user: string): Service {
  return {
    name: 'X',
    url,
    token,
    limitedUntil: ({ headers }) =>
      headers.get('x-rate-limit-remaining') === '0'
        ? Number(headers.get('x-rate-limit-reset') ?? NaN) * 1000
        : undefined,
    // The monthly cap is a 429 with requests remaining; an account without credit gets a 402.
    isCapped: ({ status, headers }) =>
      status === 402 || (status === 429 && Number(headers.get('x-rate-limit-remaining')) > 0),
    timeline(call): Timeline {
      const page = async (account: string, query: Record<string, string>): Promise<z.output<typeof pageSchema>> => {
        const reply = await call(`/2/users/${account}/tweets?${new URLSearchParams(query)}`);
        if (refusalSchema.safeParse(reply).success) throw new ProblemError(unknownUser(user));
        return pageSchema.parse(reply);
      };
      return {
        async account() {
          if (/^\d+$/.test(user)) return user;
          const found = await call(`/2/users/by/username/${user.replace('@', '')}`);
          const id = z.object({ data: z.object({ id: z.string().regex(/^\d+$/) }) }).safeParse(found).data?.data.id;
          if (!id) throw new ProblemError(unknownUser(user));
          return id;
        },
        latest: async (account) => (await page(account, { max_results: '5' })).data[0]?.id ?? '',
        // Pages run from new to old, so all are read before the oldest is acted on.
        async *after(account, since) {
          const query: Record<string, string> = {
            max_results: '100',
            exclude: 'retweets',
            ...(since && { since_id: since }),
          };
          const posts: Post[] = [];
          for (;;) {
            const { data, meta } = await page(account, query);
            for (const { id, text, edit_history_tweet_ids: versions } of data) {
              const plain = text.startsWith('RT @') ? '' : text.replace(/&(amp|lt|gt);/g, (escape) => ESCAPES[escape]!);
              posts.push({ id, original: versions?.[0] ?? id, text: plain });
            }
            if (!meta.next_token || meta.next_token === query.pagination_token) return yield* posts.reverse();
            query.pagination_token = meta.next_token;
          }
        },
      };
    },
  };
}
