import type { ChildProcess } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { messageOf } from '../../../shared/problem.ts';
import { type Text, text, verbatim } from '../../../shared/text.ts';
import * as logged from '../../../shared/texts/recorder-log.ts';
import * as texts from '../../../shared/texts/recorder.ts';
import { startChild } from '../child.ts';
import type { Core } from '../core.ts';
import { redact } from '../redact.ts';
import type { Window } from '../schedule/plan.ts';
import { type Planned, slotOf } from '../schedule/replan.ts';
import { isOpen, type ReservationRow } from '../store.ts';
import { MINUTE, SECOND } from '../time.ts';
import { deliver } from './deliver.ts';
import { hiddenName, recordingsFolder } from './destination.ts';
import { inputsOf } from './inputs.ts';
import { type FromCapture, HEAD_START, type ToCapture } from './job.ts';

interface Capture {
  child: ChildProcess;
  /** The programme's start when this began. */
  start: number;
  /** We ended it before its time. */
  recalled?: boolean;
}

function send(child: ChildProcess, message: ToCapture): void {
  if (child.connected) child.send(message, () => {});
}

/** Keeps one child process going for each reservation that is on air, and delivers what they wrote. */
export class Recordings {
  private readonly captures = new Map<number, Capture>();
  /** What is under way for a reservation: its capture, or its delivery. */
  private readonly work = new Map<number, Promise<void>>();
  private readonly failedAt = new Map<number, number>();
  private readonly announced = new Set<number>();
  private spares: ChildProcess[] = [];

  constructor(private readonly core: Core) {}

  get busy(): boolean {
    return this.work.size > 0;
  }

  follow(planned: Planned[], now: number): void {
    const onAir = new Set<number>();
    for (const { row, window } of planned) {
      if (!window || window.from - HEAD_START > now) continue;
      onAir.add(row.id);
      const { stop } = slotOf(row);
      const capture = this.captures.get(row.id);
      if (capture) send(capture.child, { deadlines: { stop, until: window.until } });
      else if (now < stop && !row.verdict && !this.work.has(row.id)) this.begin(row, window);
    }
    for (const id of this.captures.keys()) if (!onAir.has(id)) this.recall(id);
    for (const row of this.core.store.undelivered()) {
      const over = !isOpen(row) || row.verdict || slotOf(row).stop <= now;
      const resting = Math.abs(now - (this.failedAt.get(row.id) ?? 0)) < MINUTE;
      if (over && !resting && !this.work.has(row.id)) this.track(row, this.deliver(row.id));
    }
  }

  /** Has so many children started and waiting, as Node takes too long to start on the dot. */
  standBy(count: number): void {
    this.spares = this.spares.filter((child) => child.connected);
    if (count > 0) recordingsFolder(this.core.context.settings.current); // Slow the first time.
    while (this.spares.length < count) this.spares.push(this.newChild());
    for (const spare of this.spares.splice(count)) spare.kill();
  }

  /** What was captured stays where it is, and the next start carries on from it. */
  async stop(): Promise<void> {
    this.standBy(0);
    for (const id of this.captures.keys()) this.recall(id);
    await Promise.all(this.work.values());
  }

  private newChild(): ChildProcess {
    return startChild('capture').on('error', (error) => this.core.context.log.error(logged.childFailed(error)));
  }

  private recall(id: number): void {
    const capture = this.captures.get(id)!;
    capture.recalled = true;
    send(capture.child, { deadlines: { stop: 0, until: 0 } });
  }

  private begin(row: ReservationRow, { from, until }: Window): void {
    const { store, context } = this.core;
    const settings = context.settings.current;
    const inputs = inputsOf(this.core, row, store.get('sources', row.source));
    if (inputs.length === 0) return this.noteFailure(row.id, texts.reasons.noStream(row.channel.names[0]!));
    const parts = row.parts ?? hiddenName(recordingsFolder(settings));
    try {
      mkdirSync(parts, { recursive: true });
    } catch (error) {
      return this.noteFailure(row.id, texts.reasons.noFolder(messageOf(error)));
    }
    store.update('reservations', row.id, { state: 'recording', parts, reason: undefined });
    const { start, stop } = slotOf(row);
    const child = this.spares.shift() ?? this.newChild();
    const limits = {
      stallTime: settings['recorder.stallSeconds'] * SECOND,
      minFreeBytes: settings['recorder.minFreeMB'] * 1e6,
    };
    send(child, { job: { inputs, parts, from, stop, until, ...limits } });
    this.track(row, this.watch(row, { child, start }));
    context.log.info(logged.recording(row.title));
    this.core.notify(
      'verbose',
      `recording-${row.id}`,
      texts.outcomeTitle('recording', row.title),
      verbatim(row.channel.names[0]!),
    );
    this.core.changed('reservations');
  }

  private async watch({ id, title }: ReservationRow, capture: Capture): Promise<void> {
    const { store } = this.core;
    this.captures.set(id, capture);
    capture.child.on('message', (message: FromCapture) => this.hear(id, title, message));
    const code = await new Promise((resolve) => capture.child.once('close', resolve));
    this.captures.delete(id);
    const row = store.get('reservations', id)!;
    const unfinished = isOpen(row) && Date.now() < slotOf(row).stop;
    if (!unfinished || (code === 0 && !capture.recalled)) return this.deliver(id);
    if (code !== 0) {
      this.noteFailure(id, texts.reasons.interrupted, false);
      await new Promise((resolve) => setTimeout(resolve, SECOND));
    }
    // Before the programme began there was only margin, which is of no use at another time.
    const discard = Date.now() < capture.start;
    if (discard) await rm(row.parts!, { recursive: true, force: true });
    const state = isOpen(store.get('reservations', id)!) ? 'waiting' : 'cancelled';
    store.update('reservations', id, discard ? { state, parts: undefined, failure: undefined } : { state });
  }

  private async deliver(id: number): Promise<void> {
    await deliver(this.core, id);
    this.failedAt.delete(id);
    this.announced.delete(id);
    this.core.rulesAreDue(); // A recording that went wrong leaves its episode to a rerun.
  }

  private track({ id, title }: ReservationRow, work: Promise<void>): void {
    const tracked = work
      .catch((error: unknown) => {
        const cause = texts.reasons.undelivered(messageOf(error));
        this.core.context.log.error(logged.about(title, cause));
        if (!this.failedAt.has(id)) this.core.notify('problem', `recording-${id}`, texts.troubleTitle(title), cause);
        this.failedAt.set(id, Date.now());
      })
      .finally(() => {
        this.work.delete(id);
        this.core.changed('reservations');
      });
    this.work.set(id, tracked);
  }

  private hear(id: number, title: string, message: FromCapture): void {
    const { store, context } = this.core;
    try {
      if ('output' in message) return context.log.warn(`"${title}": ${redact(message.output)}`);
      if (this.captures.get(id)?.recalled) return;
      if ('failure' in message) {
        return this.noteFailure(id, text(redact(message.failure.en), redact(message.failure.ja)), message.persistent);
      }
      store.update('reservations', id, { reason: undefined });
      this.core.changed('reservations');
    } catch (error) {
      context.log.error(logged.cannotNote(title, error));
    }
  }

  /** Trouble is announced once, while the user can still do something about it. */
  private noteFailure(id: number, failure: Text, announce = true): void {
    const { store, context } = this.core;
    const row = store.get('reservations', id)!;
    if (announce && !this.announced.has(id)) {
      this.announced.add(id);
      this.core.notify('problem', `recording-${id}`, texts.troubleTitle(row.title), failure);
    }
    if (!isOpen(row) || row.reason?.en === failure.en) return;
    context.log.warn(logged.about(row.title, failure));
    store.update('reservations', id, { failure, reason: failure });
    this.core.changed('reservations');
  }
}
