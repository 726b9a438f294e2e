import * as z from 'zod';
import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder-guide.ts';
import { under } from '../http.ts';
import type { GuideWriter } from './guide-writer.ts';
import { eventTimes } from './mirakurun-event.ts';
import { readWholeSource } from './read-source.ts';
import { CHANNEL_TYPES, type SourceSpec } from './types.ts';

/** ARIB STD-B10's main genres, by number. A rule may name one in either language. */
// prettier-ignore
const GENRES = [
  'ニュース／報道 (News)', 'スポーツ (Sports)', '情報／ワイドショー (Information)', 'ドラマ (Drama)', '音楽 (Music)',
  'バラエティ (Variety)', '映画 (Film)', 'アニメ／特撮 (Anime)', 'ドキュメンタリー／教養 (Documentary)',
  '劇場／公演 (Theatre)', '趣味／教育 (Hobbies, Education)', '福祉 (Welfare)',
];

const serviceSchema = z.object({
  id: z.int(),
  serviceId: z.int(),
  name: z.string(),
  channel: z.object({ type: z.enum(CHANNEL_TYPES).catch('GR'), channel: z.string() }).nullish(),
});

const eventSchema = eventTimes.extend({
  eventId: z.int(),
  serviceId: z.int(),
  networkId: z.int(),
  name: z.string().nullish(),
  description: z.string().nullish(),
  extended: z.record(z.string(), z.string()).nullish(),
  genres: z.array(z.object({ lv1: z.int() })).catch([]),
  relatedItems: z
    .array(z.object({ type: z.string().nullish(), networkId: z.int().nullish(), serviceId: z.int(), eventId: z.int() }))
    .nullish(),
});
type Event = z.output<typeof eventSchema>;

const tunersSchema = z.array(z.object({ types: z.array(z.string()) }));

const serviceOf = (networkId: number, serviceId: number): number => networkId * 1e5 + serviceId;
const idOf = ({ networkId, serviceId, eventId }: Pick<Event, 'networkId' | 'serviceId' | 'eventId'>): number =>
  serviceOf(networkId, serviceId) * 1e5 + eventId;

async function readList(base: string, path: string): Promise<unknown[]> {
  const body = await readWholeSource({ location: under(base, path) });
  try {
    return z.array(z.unknown()).parse(JSON.parse(body));
  } catch {
    throw new ProblemError(texts.notMirakurun(path));
  }
}

/** Of one broadcast on several services, the lowest id stays. Copies may name each other, so one must be chosen. */
function isCopy(event: Event, listed: Set<number>): boolean {
  return (event.relatedItems ?? []).some((item) => {
    const other = idOf({ ...item, networkId: item.networkId ?? event.networkId });
    const shared = item.type ? item.type === 'shared' : item.serviceId !== event.serviceId && !item.networkId;
    return shared && other < idOf(event) && listed.has(other);
  });
}

/** Loads the services, tuners and programmes of a Mirakurun or mirakc server. */
export async function loadMirakurun({ location }: SourceSpec, guide: GuideWriter): Promise<void> {
  for (const raw of await readList(location, '/api/services')) {
    const { data: service } = serviceSchema.safeParse(raw);
    if (!service) continue;
    const { type = 'GR', channel: physical } = service.channel ?? {};
    guide.addChannel({ key: String(service.id), names: [service.name], type, physical, service: service.serviceId });
  }
  // A proxy may hide the tuners; conflicts then go by the setting alone.
  const tuners = await readList(location, '/api/tuners').catch(() => []);
  guide.tuners = tunersSchema.safeParse(tuners).data?.map(({ types }) => types) ?? [];

  const events = (await readList(location, '/api/programs')).map((raw) => eventSchema.safeParse(raw).data);
  const listed = new Set(events.flatMap((event) => (event?.name && event.startAt ? idOf(event) : [])));
  events.forEach((event, index) => {
    if (!event) return guide.skip(`/api/programs[${index}]`, texts.flaws.notAnEvent);
    const { startAt: start, duration } = event;
    const place = `/api/programs/${idOf(event)}`;
    if (!start) return guide.skip(place, texts.flaws.badTime(String(start)));
    if (isCopy(event, listed)) return void guide.report.duplicates++;
    const entry = {
      channel: String(serviceOf(event.networkId, event.serviceId)),
      start,
      stop: duration === undefined ? undefined : start + duration,
      title: event.name?.trim() ?? '',
      otherTitles: '',
      description: [event.description ?? '', ...Object.values(event.extended ?? {})].join('\n').trim(),
      episode: '',
      genres: [...new Set(event.genres.flatMap(({ lv1 }) => GENRES[lv1] ?? []))],
      event: idOf(event),
    };
    guide.add(entry, place);
  });
}
