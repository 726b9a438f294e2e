import type { Handlers } from '../../shared/control/method.ts';
import type { Booking, Programme, recorderMethods, RecorderStatus } from '../../shared/control/recorder.ts';
import { deleteRecording, fileOfRecording, isRecorded } from './capture/recorded-files.ts';
import type { Core } from './core.ts';
import { fold } from './guide/fold.ts';
import { Pairing } from './guide/pairing.ts';
import type { Sources } from './guide/sources.ts';
import { listenerProblems } from './requests/listeners.ts';
import type { Alerts } from './schedule/alerts.ts';
import { Bookings } from './schedule/bookings.ts';
import { Finder } from './schedule/finder.ts';
import { replan, slotOf } from './schedule/replan.ts';
import { matchRule } from './schedule/rule-matches.ts';
import { Rules } from './schedule/rules.ts';
import type { ReservationRow } from './store.ts';
import { take } from './take.ts';
import { programmeViewer, reservationViewer, sourceView } from './views.ts';

export interface Parts {
  core: Core;
  bookings: Bookings;
  rules: Rules;
  sources: Sources;
  alerts: Alerts;
}

const byTime = (a: ReservationRow, b: ReservationRow): number => slotOf(a).start - slotOf(b).start || a.id - b.id;

export function statusOf(core: Core): RecorderStatus {
  const view = reservationViewer(core);
  const open = core.store.open().sort(byTime);
  const next = open.find(({ state }) => state === 'waiting');
  return { recording: open.filter(({ state }) => state === 'recording').map(view), next: next && view(next) };
}

/** Does the real thing, unseen and unheard, and then takes it back. So a preview cannot differ from what follows it. */
function dryRun(real: Core, work: (bookings: Bookings, rules: Rules) => Booking): Booking {
  const nothing = (): void => {};
  const log = { debug: nothing, info: nothing, warn: nothing, error: nothing };
  const core = { ...real, context: { ...real.context, log }, changed: nothing, notify: nothing, rulesAreDue: nothing };
  const rules = new Rules(core);
  return { ...core.store.trial(() => work(new Bookings(core, rules), rules)), undo: undefined };
}

function search(core: Core, phrase: string, limit: number | undefined): Programme[] {
  const [now, view] = [Date.now(), programmeViewer(core)];
  const finder = new Finder(core.guide, now);
  const reading = finder.read(phrase);
  if (!reading.every) {
    return take(finder.search(reading), limit).map(({ listing, fit }) => ({
      ...view(listing),
      loose: fit === 'loose' || undefined,
    }));
  }
  if (!fold(reading.words)) return [];
  const rule = { ...reading, match: finder.hasShow(reading) ? ('exact' as const) : ('words' as const) };
  return matchRule(core.guide, rule, now, limit ?? Infinity)
    .wanted.slice(0, limit)
    .map(view);
}

/** The recorder's answers to the control schema. */
export function handlersOf({ core, bookings, rules, sources, alerts }: Parts): Handlers<typeof recorderMethods> {
  const { store, guide, context, stopping } = core;
  const pairing = new Pairing(core);
  const answered = (booking: Booking): Booking => {
    if (!booking.rule) alerts.heard(booking.reservations.map(({ id }) => id));
    return booking;
  };
  return {
    'recorder.status': () => statusOf(core),
    'recorder.search': ({ phrase, limit }) => search(core, phrase, limit),
    'recorder.near': ({ phrase, limit }) => {
      const finder = new Finder(guide, Date.now());
      return finder.near(finder.read(phrase), limit).map(programmeViewer(core));
    },
    'recorder.programmes': ({ limit }) =>
      take(guide.search({ words: [], now: Date.now() }), limit).map(programmeViewer(core)),
    'recorder.grid': ({ from, to, channel: wanted, offset, limit }) => {
      const view = programmeViewer(core);
      const all = guide.channels(wanted);
      const channels = all.slice(offset, offset + limit).map(({ channel, file }) => {
        const shift = guide.shiftOf({ channel });
        return { name: channel.names[0]!, programmes: file.between(channel.key, from - shift, to - shift).map(view) };
      });
      return { total: all.length, channels };
    },
    'recorder.genres': () => guide.genres(),

    'recorder.reserve': ({ phrase, dryRun: dry }) =>
      dry ? dryRun(core, (trial) => trial.reserve(phrase)) : answered(bookings.reserve(phrase)),
    'recorder.reserveProgramme': ({ id }) => answered(bookings.reserveProgramme(id)),
    'recorder.reservations': ({ finished = -1 }) => {
      if (!context.resident) replan(core, Date.now());
      return [...store.finished(finished), ...store.open()].sort(byTime).map(reservationViewer(core));
    },
    'recorder.cancel': ({ id, unlessRecording }) => {
      const row = bookings.cancel(id, unlessRecording);
      return { ...reservationViewer(core)(row), stopped: Boolean(row.parts) };
    },
    'recorder.undo': (undo) => bookings.undo(undo),

    'recorder.recordings': () => store.finished(-1).filter(isRecorded).map(reservationViewer(core)),
    'recorder.recordingFile': ({ id }) => fileOfRecording(core, id),
    'recorder.deleteRecording': ({ id }) => reservationViewer(core)(deleteRecording(core, id)),

    'recorder.rules': () => rules.list(),
    'recorder.saveRule': ({ id, rule, dryRun: dry }) =>
      dry ? dryRun(core, (_, trial) => trial.save(rule, id)) : rules.save(rule, id),
    'recorder.removeRule': ({ id }) => rules.remove(id),

    'recorder.sources': () => store.sources().map(sourceView),
    'recorder.addSource': async ({ ticket, ...spec }) => sourceView(await sources.add(spec, ticket)),
    'recorder.addNamedGuide': async ({ playlist, number, ticket }) =>
      sourceView(await sources.addNamed(playlist, number, ticket)),
    'recorder.changeSource': async ({ id, ticket, ...changes }) =>
      sourceView(await sources.change(id, changes, ticket)),
    'recorder.abandonLoad': ({ ticket }) => sources.abandon(ticket),
    'recorder.removeSource': ({ id }) => sources.remove(id),
    'recorder.refresh': async () => {
      for (const source of store.sources()) await sources.refresh(source, stopping);
      return store.sources().map(sourceView);
    },

    'recorder.channels': ({ words }) => pairing.channels(words),
    'recorder.streams': ({ words, limit }) => pairing.streams(words).slice(0, limit),
    'recorder.pair': ({ channel, stream }) => {
      const paired = pairing.pair(channel, stream);
      rules.apply(); // The new stream may run at other hours.
      return paired;
    },
    'recorder.listenerProblems': () => listenerProblems(store),
  };
}
