import type { Problem } from '../../../shared/problem.ts';
import type { Settings } from '../../../shared/settings/index.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import type { Core } from '../core.ts';
import type { Store } from '../store.ts';
import type { Ask } from './asker.ts';
import type { Service } from './timeline.ts';

/** A way of asking that settings switch on. Its code is loaded only then. */
interface Way {
  /** How the names of the notes start that hold only while it is on. */
  session: string;
  /** The settings that it runs with; nothing while it is off. */
  setUp(settings: Settings): unknown[] | undefined;
  run(core: Core, ask: Ask, settings: Settings, signal: AbortSignal): Promise<void>;
}

const allSet = (...values: unknown[]): unknown[] | undefined => (values.every(Boolean) ? values : undefined);

async function follow(core: Core, ask: Ask, service: Service, signal: AbortSignal): Promise<void> {
  await (await import('./timeline.ts')).followTimeline(core, ask, service, signal);
}

const WAYS: Way[] = [
  {
    session: 'request-file claimed',
    setUp: (settings) => allSet(settings['recorder.takeRequests'], settings['sync.folder'], settings['sync.device']),
    async run(core, ask, settings, signal) {
      const { RequestFile } = await import('./request-file.ts');
      if (signal.aborted) return;
      const file = new RequestFile(core, ask, settings['sync.folder'], settings['sync.device']);
      signal.addEventListener('abort', () => file.stop());
    },
  },
  {
    session: 'Mastodon ',
    setUp: (settings) =>
      allSet(settings['recorder.mastodonUrl'], settings['recorder.mastodonToken'], [
        settings['recorder.mastodonReply'],
      ]),
    async run(core, ask, settings, signal) {
      const { 'recorder.mastodonUrl': url, 'recorder.mastodonToken': token } = settings;
      const service = (await import('./mastodon.ts')).mastodon(url, token, settings['recorder.mastodonReply']);
      await follow(core, ask, service, signal);
    },
  },
  {
    session: 'X ',
    setUp: (settings) => allSet(settings['recorder.xUrl'], settings['recorder.xToken'], settings['recorder.xUser']),
    async run(core, ask, settings, signal) {
      const { 'recorder.xUrl': url, 'recorder.xToken': token, 'recorder.xUser': user } = settings;
      await follow(core, ask, (await import('./x.ts')).x(url, token, user), signal);
    },
  },
];

/** It starts as the way's `session` does, so it is forgotten when the service is switched off. */
export const problemNote = (service: string): string => `${service} problem`;

/** Why posts are not being read. */
export function listenerProblems(store: Store): Problem[] {
  return ['Mastodon', 'X'].flatMap((service) => store.note<Problem>(problemNote(service)) ?? []);
}

export function anyListenerIsOn(settings: Settings): boolean {
  return WAYS.some((way) => way.setUp(settings));
}

/** Runs each way of asking for as long as its settings stay as they are. */
export class Listeners {
  private readonly running = new Map<Way, { setUp?: string; abort: AbortController }>();

  constructor(
    private readonly core: Core,
    private readonly ask: Ask,
  ) {}

  update(): void {
    const { settings, log } = this.core.context;
    for (const way of WAYS) {
      const setUp = JSON.stringify(way.setUp(settings.current)) as string | undefined;
      if (this.running.has(way) && setUp === this.running.get(way)?.setUp) continue;
      this.running.get(way)?.abort.abort();
      const abort = new AbortController();
      this.running.set(way, { setUp, abort });
      const apply = async (): Promise<void> =>
        setUp ? way.run(this.core, this.ask, settings.current, abort.signal) : this.core.store.forgetNotes(way.session);
      apply().catch((error: unknown) => log.error(logged.cannotListen(error)));
    }
  }

  stop(): void {
    for (const { abort } of this.running.values()) abort.abort();
  }
}
