import { SaxesParser, type SaxesTagPlain } from 'saxes';
import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder-guide.ts';
import { guessChannelType, type GuideWriter } from './guide-writer.ts';
import { readSource } from './read-source.ts';
import type { Extras, SourceSpec } from './types.ts';
import { htmlEntities, restoreStrays, shieldStrays } from './xml-strays.ts';
import { XmltvClock } from './xmltv-time.ts';

const MAX_LENGTH = 2e9;
const MAX_DEPTH = 100;
const MAX_BETWEEN_TAGS = 10e6;
/** After these the parser still knows where it is, so they spoil one entry and not the file. */
const LOCAL_ERROR =
  /undefined entity|disallowed character\.|malformed character entity|duplicate attribute|unexpected close tag/;
const HARMLESS_ERROR = /XML declaration must be at the start/;

type Fields = Record<'title' | 'sub-title' | 'desc' | 'episode-num' | 'display-name' | 'category', string[]>;

const SHOWINGS = new Map<string, Extras['showing']>([
  ['live', 'live'],
  ['new', 'new'],
  ['premiere', 'new'],
  ['previously-shown', 'repeat'],
]);

/** A <programme> or <channel> being read. */
interface Item {
  tag: SaxesTagPlain;
  line: number;
  fields: Fields;
  showing?: Extras['showing'];
  flaw?: string;
}

function tidy(words: string): string {
  return restoreStrays(words)
    .trim()
    .replace(/[\n\t\r][\n\t\r ]*| [\n\t\r ]+/g, ' ');
}

/** Only numbers that name one episode: "2..", a whole season, and dd_progid's SH…, a whole series, do not. */
function namesAnEpisode(system: string | undefined, number: string): boolean {
  if (system === 'xmltv_ns') return /^[^.]*\.\s*\d/.test(number);
  if (system === 'dd_progid') return number.startsWith('EP') && !/0000$/.test(number);
  return (system ?? 'onscreen') === 'onscreen' && /\d/.test(number) && !/^S\d+$/i.test(number);
}

function addProgramme({ tag, line, fields, showing, flaw }: Item, clock: XmltvClock, guide: GuideWriter): void {
  if (flaw) return guide.skip(line, texts.flaws.badXml(flaw));
  const { start: from = '', stop: to, channel = '' } = tag.attributes;
  const start = clock.read(from);
  const stop = to?.trim() ? clock.read(to) : undefined;
  if (Number.isNaN(start) || Number.isNaN(stop)) {
    return guide.skip(line, texts.flaws.badTime((Number.isNaN(start) ? from : to!).slice(0, 40)));
  }
  const entry = {
    channel: restoreStrays(channel).trim(),
    start,
    stop,
    title: fields.title[0] ?? '',
    otherTitles: fields.title.slice(1).join('\n'),
    description: fields['sub-title'].concat(fields.desc).join('\n'),
    episode: fields['episode-num'][0] ?? fields['sub-title'][0] ?? '',
    subTitle: fields['sub-title'][0],
    genres: fields.category,
    showing,
  };
  guide.add(entry, line);
}

function addChannel({ tag, fields }: Item, guide: GuideWriter): void {
  const key = restoreStrays(tag.attributes.id ?? '').trim();
  const names = fields['display-name'];
  if (key) guide.addChannel({ key, names: names.length > 0 ? names : [key], type: guessChannelType(key, ...names) });
}

/** Streams an XMLTV file into the guide. The parser never loads a DTD or expands a declared entity. */
export async function loadXmltv(source: SourceSpec, guide: GuideWriter): Promise<void> {
  const parser = new SaxesParser();
  parser.ENTITIES = htmlEntities();
  const clock = new XmltvClock(source.zone);
  let depth = 0;
  let item: Item | undefined;
  let field: string[] | undefined;
  let words = '';
  let lastTagLine = 1;
  let sinceTag = 0;
  let rooted = false;

  parser.on('error', ({ message }) => {
    const cause = message.replace(/^\d+:\d+: /, '');
    if (HARMLESS_ERROR.test(cause)) return;
    if (item && LOCAL_ERROR.test(cause)) return void (item.flaw = cause);
    if (/entity/.test(cause)) return; // Outside any entry.
    if (!rooted) throw new ProblemError(texts.notXmltv(parser.line));
    throw new ProblemError(texts.badXml(/unclosed/.test(cause) ? lastTagLine : parser.line, cause));
  });
  parser.on('opentag', (tag) => {
    lastTagLine = parser.line;
    sinceTag = 0;
    depth++;
    if (depth === 1) {
      if (tag.name !== 'tv') throw new ProblemError(texts.notXmltv(parser.line));
      rooted = true;
    } else if (tag.name === 'programme' && depth > 2) {
      // Else all that follows would pass for a part of one bad entry.
      throw new ProblemError(texts.badXml(item?.line ?? parser.line, 'an element is not closed'));
    } else if (depth === 2 && (tag.name === 'programme' || tag.name === 'channel')) {
      const fields = { title: [], 'sub-title': [], desc: [], 'episode-num': [], 'display-name': [], category: [] };
      item = { tag, line: parser.line, fields };
    } else if (depth === 3 && item && Object.hasOwn(item.fields, tag.name)) {
      field = item.fields[tag.name as keyof Fields];
      words = '';
    } else if (depth === 3 && item && SHOWINGS.has(tag.name)) {
      item.showing ??= SHOWINGS.get(tag.name);
    } else if (depth > MAX_DEPTH) {
      throw new ProblemError(texts.badXml(parser.line, `elements nested over ${MAX_DEPTH} deep`));
    }
  });
  const collect = (more: string): void => void (field && (words += more));
  parser.on('text', collect);
  parser.on('cdata', collect);
  parser.on('closetag', (tag) => {
    if (depth === 3 && field) {
      const value = tidy(words);
      if (value && (tag.name !== 'episode-num' || namesAnEpisode(tag.attributes.system, value))) field.push(value);
      field = undefined;
    } else if (depth === 2 && item) {
      if (tag.name === 'channel') addChannel(item, guide);
      else addProgramme(item, clock, guide);
      item = undefined;
    }
    depth--;
  });

  for await (const chunk of shieldStrays(readSource(source, MAX_LENGTH))) {
    if (sinceTag > MAX_BETWEEN_TAGS) throw new ProblemError(texts.badXml(lastTagLine, 'over 10 MB without a tag'));
    sinceTag += chunk.length;
    parser.write(chunk);
  }
  parser.close();
  guide.report.localTimes = clock.sawLocalTime;
  guide.report.zoneless = clock.sawLocalTime && !source.zone;
}
