import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, type Problem, ProblemError, problemOf } from '../../../shared/problem.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import * as texts from '../../../shared/texts/recorder-timelines.ts';
import type { Core } from '../core.ts';
import { HttpError, request, under, within } from '../http.ts';
import { HOUR, MINUTE, SECOND } from '../time.ts';
import { type Ask, languageOf } from './asker.ts';
import { problemNote } from './listeners.ts';
import { requestIn } from './phrase.ts';

export interface Post {
  id: string;
  /** The first version's id, where an edit gets a new one. */
  original: string;
  text: string;
}

/** The owner's own posts on one service. */
export interface Timeline {
  /** Whose they are. Rejects if the token is refused. */
  account(): Promise<string>;
  /** The id of the latest post; empty if there is none. */
  latest(account: string): Promise<string>;
  /** All posts after that one, oldest first. */
  after(account: string, id: string): AsyncIterable<Post>;
  reply?(post: Post, answer: string): Promise<void>;
}

export interface Service {
  name: string;
  url: string;
  token: string;
  /** When the rate limit lifts, if this response used it up. */
  limitedUntil(response: Response): number | undefined;
  /** Whether a refusal means that the account's allowance is used up, which no short wait will mend. */
  isCapped?(response: Response): boolean;
  timeline(call: Call): Timeline;
}

export type Call = (
  path: string,
  post?: { body: URLSearchParams; headers: Record<string, string> },
) => Promise<unknown>;

interface Memory {
  cursor: string;
  /** The latest posts that were acted on. */
  acted: string[];
}

const POSTS_REMEMBERED = 200;
const LONGEST_BACKOFF = 15 * MINUTE;
/** A network that is down for a moment is not worth a notification. */
const FAILURES_UNTIL_TOLD = 5;

/** Calls a service, waiting out its rate limit. A wait is kept across restarts. */
function callerOf({ store, context }: Core, service: Service, signal: AbortSignal): Call {
  const note = `${service.name} ${service.url} limited`;
  const heed = (response: Response): void => {
    const lifts = service.limitedUntil(response);
    if (lifts === undefined && response.status !== 429) return;
    // Measured on the server's clock, in case ours is wrong.
    const wait = (lifts ?? NaN) - (Date.parse(response.headers.get('date') ?? '') || Date.now());
    store.setNote(note, Date.now() + (Number.isNaN(wait) ? MINUTE : Math.max(wait, SECOND)));
    context.log.info(logged.rateLimited(service.name));
  };
  return async (path, post) => {
    for (;;) {
      const wait = (store.note<number>(note) ?? 0) - Date.now();
      if (wait > 0) await sleep(Math.min(wait, 24 * HOUR), undefined, { signal });
      try {
        const response = await request(under(service.url, path), {
          method: post ? 'POST' : 'GET',
          body: post?.body,
          headers: { ...post?.headers, Authorization: `Bearer ${service.token}` },
          signal: within(30 * SECOND, signal),
        });
        heed(response);
        return await response.json();
      } catch (error) {
        if (!(error instanceof HttpError)) throw error;
        if (service.isCapped?.(error.response)) throw new ProblemError(texts.capped(service.name));
        if (error.response.status !== 429) throw error;
        heed(error.response);
      }
    }
  };
}

function problemFrom(error: unknown, service: string, failures: number): Problem | undefined {
  if (error instanceof ProblemError) return error.problem;
  if (error instanceof HttpError && error.response.status < 500) return texts.refused(service, error.message);
  return failures >= FAILURES_UNTIL_TOLD ? texts.unreachable(service, messageOf(error)) : undefined;
}

/** Acts once on each new post that holds a request, until `signal` aborts. */
export async function followTimeline(core: Core, ask: Ask, service: Service, signal: AbortSignal): Promise<void> {
  const { store, context } = core;
  const timeline = service.timeline(callerOf(core, service, signal));
  let account: string | undefined;

  async function catchUp(): Promise<void> {
    account ??= await timeline.account();
    const note = `${service.name} ${service.url} ${account}`;
    const memory = store.note<Memory>(note);
    if (!memory) return store.setNote(note, { cursor: await timeline.latest(account), acted: [] });
    for await (const post of timeline.after(account, memory.cursor)) {
      signal.throwIfAborted();
      const phrase = memory.acted.includes(post.original) ? undefined : requestIn(post.text.slice(0, 5000));
      const answer = store.exclusively(() => {
        if (phrase) memory.acted = [post.original, ...memory.acted].slice(0, POSTS_REMEMBERED);
        store.setNote(note, { ...memory, cursor: post.id });
        return phrase && ask(phrase, service.name)[languageOf(phrase)];
      });
      if (!answer) continue;
      await timeline.reply?.(post, answer).catch((error: unknown) => {
        context.log.warn(logged.cannotReply(service.name, error));
      });
    }
  }

  let told: string | undefined;
  function report(problem: Problem | undefined): void {
    if (problem?.code === told) return;
    told = problem?.code;
    store.setNote(problemNote(service.name), problem);
    core.changed('listeners');
    if (problem) core.notify('problem', service.name, problem.title, problem.remedy);
  }

  if (signal.aborted) return;
  store.setNote(problemNote(service.name), undefined);
  core.changed('listeners');
  for (let failures = 0; !signal.aborted;) {
    try {
      await catchUp();
      if (signal.aborted) return;
      failures = 0;
      report(undefined);
    } catch (error) {
      if (signal.aborted) return;
      const problem = problemFrom(error, service.name, ++failures);
      if (failures === 1 || (problem && problem.code !== told))
        context.log.warn(logged.cannotRead(service.name, problemOf(error).title));
      if (problem) report(problem);
    }
    const usual = context.settings.current['recorder.pollSeconds'] * SECOND;
    const pause = Math.max(usual, Math.min(usual * 2 ** failures, LONGEST_BACKOFF));
    await sleep(pause, undefined, { signal }).catch(() => {});
  }
}
