import type { Handlers } from '../../shared/control/method.ts';
import type { Programme, recorderMethods, RecorderStatus } from '../../shared/control/recorder.ts';
import { messageOf, ProblemError } from '../../shared/problem.ts';
import { type Text, text } from '../../shared/text.ts';
import { bookedTitle, notBookedTitle } from '../../shared/texts/recorder.ts';
import type { FeatureContext } from '../platform/feature.ts';
import type { Core } from './core.ts';
import { Guide } from './guide/guide.ts';
import { Sources } from './guide/sources.ts';
import type { Listing } from './guide/types.ts';
import { Listeners } from './requests/listeners.ts';
import { Bookings, take } from './schedule/bookings.ts';
import { replan } from './schedule/replan.ts';
import { Scheduler } from './schedule/scheduler.ts';
import { Store } from './store.ts';
import { programmeView, reservationView, sourceView } from './views.ts';

function lines(...parts: Text[]): Text {
  return text(parts.map(({ en }) => en).join('\n'), parts.map(({ ja }) => ja).join('\n'));
}

/** Puts the recorder's parts together. */
export class Recorder {
  private readonly core: Core;
  private readonly bookings: Bookings;
  private readonly sources: Sources;
  private readonly stopping = new AbortController();
  private readonly changes = new Set<'reservations' | 'guide'>();
  private scheduler?: Scheduler;
  private listeners?: Listeners;
  private lastStatus = '';

  constructor(context: FeatureContext, folder: string) {
    const store = new Store(folder);
    this.core = {
      context,
      store,
      guide: new Guide(store, context.log),
      stopping: this.stopping.signal,
      changed: (what) => {
        if (this.changes.size === 0) setImmediate(() => this.announce());
        this.changes.add(what);
      },
      notify: (level, category, title, body, file) =>
        context.emit('notice', { level, category, title, body, target: file ? { file } : { tab: 'recorder' } }),
    };
    this.bookings = new Bookings(this.core);
    this.sources = new Sources(this.core, () => this.bookings.applyRules());
  }

  start(): void {
    // A recording that went wrong leaves its episode to a rerun.
    this.scheduler = new Scheduler(this.core, this.sources, () => this.bookings.applyRules());
    this.listeners = new Listeners(this.core, (phrase, way) => this.ask(phrase, way));
    this.wake();
  }

  /** The clock or the settings may have changed. */
  wake(): void {
    if (this.stopping.signal.aborted) return;
    this.listeners?.update();
    this.scheduler?.tick();
  }

  async stop(): Promise<void> {
    this.stopping.abort();
    this.listeners?.stop();
    await this.scheduler?.stop();
    this.core.guide.close();
    this.core.store.close();
  }

  /** For requests whose sender is not waiting for an answer. */
  ask(phrase: string, way: string): Text {
    const { context, notify } = this.core;
    try {
      const { answer, warnings } = this.bookings.reserve(phrase);
      const whole = lines(answer, ...warnings);
      context.log.info(`Asked by ${way}: ${whole.en.replaceAll('\n', ' ')}`);
      notify(warnings.length > 0 ? 'problem' : 'normal', `request-${phrase}`, bookedTitle, whole);
      return whole;
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      const whole = lines(error.problem.title, error.problem.remedy);
      context.log.warn(`Asked by ${way}: ${error.problem.title.en}`);
      notify('problem', 'request-refused', notBookedTitle, whole);
      return whole;
    }
  }

  readonly handlers: Handlers<typeof recorderMethods> = {
    'recorder.status': () => this.status(),
    'recorder.search': ({ phrase, limit }) => this.viewer()(take(this.bookings.search(phrase), limit)),
    'recorder.programmes': ({ limit }) =>
      this.viewer()(take(this.core.guide.search({ words: [], now: Date.now() }), limit)),
    'recorder.grid': ({ from, to, channel: wanted, offset, limit }) => {
      const view = this.viewer();
      const all = this.core.guide.channels(wanted);
      const channels = all.slice(offset, offset + limit).map(({ channel, file }) => ({
        name: channel.names[0]!,
        programmes: view(file.between(channel.key, from, to)),
      }));
      return { total: all.length, channels };
    },
    'recorder.reserve': ({ phrase }) => this.bookings.reserve(phrase),
    'recorder.reserveProgramme': ({ id }) => this.bookings.reserveProgramme(id),
    'recorder.reservations': ({ finished = -1 }) => {
      const { store } = this.core;
      if (!this.scheduler) replan(this.core, Date.now());
      const rows = [...store.finished(finished), ...store.open()];
      return rows.sort((a, b) => a.start + a.shift - (b.start + b.shift) || a.id - b.id).map(reservationView);
    },
    'recorder.cancel': ({ id }) => reservationView(this.bookings.cancel(id)),
    'recorder.rules': () => this.bookings.rules(),
    'recorder.removeRule': ({ id }) => this.bookings.removeRule(id),
    'recorder.sources': () => this.core.store.sources().map(sourceView),
    'recorder.addSource': async (spec) => sourceView(await this.sources.add(spec)),
    'recorder.removeSource': ({ id }) => this.sources.remove(id),
    'recorder.refresh': async () => {
      const { store, stopping } = this.core;
      for (const source of store.sources()) await this.sources.refresh(source, stopping);
      return store.sources().map(sourceView);
    },
  };

  private viewer(): (listings: Listing[]) => Programme[] {
    const booked = this.core.store.openAirings();
    return (listings) => listings.map((listing) => programmeView(listing, booked));
  }

  private status(): RecorderStatus {
    const open = this.core.store.open().sort((a, b) => a.start + a.shift - (b.start + b.shift));
    const next = open.find(({ state }) => state === 'waiting');
    const recording = open.filter(({ state }) => state === 'recording').map(reservationView);
    return { recording, next: next && reservationView(next) };
  }

  private announce(): void {
    if (this.stopping.signal.aborted) return;
    const { context } = this.core;
    const changes = [...this.changes];
    this.changes.clear();
    this.scheduler?.tick();
    try {
      for (const what of changes) context.emit('recorder.changed', what);
      const status = this.status();
      if (JSON.stringify(status) !== this.lastStatus) context.emit('recorder.status', status);
      this.lastStatus = JSON.stringify(status);
    } catch (error) {
      context.log.error(`Cannot report the recorder's state: ${messageOf(error)}`);
    }
  }
}
