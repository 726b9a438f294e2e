import { join } from 'node:path';
import type { Handlers } from '../../shared/control/method.ts';
import type { RecorderEvents, recorderMethods } from '../../shared/control/recorder.ts';
import { ProblemError } from '../../shared/problem.ts';
import type { Text } from '../../shared/text.ts';
import * as logged from '../../shared/texts/recorder-log.ts';
import { bookedTitle, joined, notBookedTitle } from '../../shared/texts/recorder.ts';
import type { FeatureContext } from '../platform/feature.ts';
import type { Core } from './core.ts';
import { Guide } from './guide/guide.ts';
import { Sources } from './guide/sources.ts';
import { handlersOf, statusOf } from './handlers.ts';
import { Listeners } from './requests/listeners.ts';
import { wakeByPipe } from './requests/pipe.ts';
import { Alerts } from './schedule/alerts.ts';
import { Bookings } from './schedule/bookings.ts';
import { Rules } from './schedule/rules.ts';
import { Scheduler } from './schedule/scheduler.ts';
import { Store } from './store.ts';

/** Puts the recorder's parts together. */
export class Recorder {
  readonly handlers: Handlers<typeof recorderMethods>;
  private readonly core: Core;
  private readonly rules: Rules;
  private readonly alerts: Alerts;
  private readonly bookings: Bookings;
  private readonly sources: Sources;
  private readonly stopping = new AbortController();
  private readonly changes = new Set<RecorderEvents['recorder.changed']>();
  private scheduler?: Scheduler;
  private listeners?: Listeners;
  private rulesDue = false;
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
      rulesAreDue: () => {
        this.rulesDue = true;
        this.core.changed('reservations');
      },
      notify: (level, category, title, body, file) =>
        context.emit('notice', { level, category, title, body, target: file ? { file } : { tab: 'recorder' } }),
    };
    const { core } = this;
    const rules = (this.rules = new Rules(core));
    const alerts = (this.alerts = new Alerts(core));
    const bookings = (this.bookings = new Bookings(core, rules));
    const sources = (this.sources = new Sources(core, () => rules.apply()));
    this.handlers = handlersOf({ core, bookings, rules, sources, alerts });
  }

  start(): void {
    this.scheduler = new Scheduler(this.core, this.sources, this.alerts);
    this.listeners = new Listeners(this.core, (phrase, way) => this.ask(phrase, way));
    this.wake();
    this.core.rulesAreDue();
  }

  /** The clock or the settings may have changed, or another process what is stored. */
  wake(): void {
    if (this.stopping.signal.aborted) return;
    this.core.guide.reread();
    this.listeners?.update();
    this.scheduler?.tick();
    this.core.changed('reservations');
  }

  async stop(): Promise<void> {
    if (!this.scheduler && this.changes.size > 0) this.announce();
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
      const { answer, warnings, reservations } = this.bookings.reserve(phrase);
      this.alerts.heard(reservations.map(({ id }) => id));
      const whole = joined([answer, ...warnings], '\n');
      context.log.info(logged.asked(way, whole));
      notify(warnings.length > 0 ? 'problem' : 'normal', `request-${phrase}`, bookedTitle, whole);
      return whole;
    } catch (error) {
      if (!(error instanceof ProblemError)) throw error;
      const whole = joined([error.problem.title, error.problem.remedy], '\n');
      context.log.warn(logged.asked(way, whole));
      notify('problem', 'request-refused', notBookedTitle, whole);
      return whole;
    }
  }

  private announce(): void {
    if (this.stopping.signal.aborted) return;
    const { context } = this.core;
    this.applyRulesIfDue();
    const changes = [...this.changes];
    this.changes.clear();
    this.scheduler?.tick();
    try {
      // An engine that was just starting did not yet answer calls, but may already have read what was stored.
      if (!context.resident) return wakeByPipe(join(context.home.run, 'recorder'));
      for (const what of changes) context.emit('recorder.changed', what);
      const status = statusOf(this.core);
      if (JSON.stringify(status) !== this.lastStatus) context.emit('recorder.status', status);
      this.lastStatus = JSON.stringify(status);
    } catch (error) {
      context.log.error(logged.cannotReport(error));
    }
  }

  private applyRulesIfDue(): void {
    if (!this.rulesDue) return;
    this.rulesDue = false;
    try {
      this.rules.apply();
    } catch (error) {
      this.core.context.log.error(logged.cannotApplyRules(error));
    }
  }
}
