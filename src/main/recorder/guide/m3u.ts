import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder-guide.ts';
import { isStreamAddress } from '../capture/protocols.ts';
import { HOUR } from '../time.ts';
import type { GuideWriter } from './guide-writer.ts';
import { readWholeSource } from './read-source.ts';
import type { SourceSpec } from './types.ts';

type Header = [name: string, value: string];

/** An #EXTINF line, and the options that follow it. */
interface Item {
  line: number;
  name: string;
  attributes: Map<string, string>;
  headers: Header[];
}

const MAX_LINE = 100_000;
const QUOTED = String.raw`"([^"]*)"|'(.*?)'(?=[\s,]|$)|[“”]([^“”]*)[“”]`;
/** A value without quotes runs to the next attribute or, in an entry, to the comma before the name. */
const attribute = (end: string): RegExp =>
  new RegExp(String.raw`(?<![\w-])([\w-]+)=(?:${QUOTED}|(.*?)(?=\s+[\w-]+=|${end}))`, 'g');
const IN_HEADER = attribute('$');
const IN_ENTRY = new RegExp(`${attribute(',|$').source}|,`, 'g');
const HEADER_NAMES = new Map([
  ['user-agent', 'user-agent'],
  ['referrer', 'referer'],
  ['referer', 'referer'],
  ['origin', 'origin'],
  ['cookie', 'cookie'],
]);

function readLine(line: string, pattern: RegExp): Pick<Item, 'name' | 'attributes'> {
  const attributes = new Map<string, string>();
  for (const { 0: whole, 1: key, index, ...found } of line.matchAll(pattern)) {
    if (whole === ',') return { attributes, name: line.slice(index + 1).trim() };
    attributes.set(key!.toLowerCase(), (found[2] ?? found[3] ?? found[4] ?? found[5]!).trim());
  }
  return { attributes, name: '' };
}

/** From an attribute or a VLC option, such as `http-referrer`. */
function headerFrom([key, value]: [string, string]): Header[] {
  const name = HEADER_NAMES.get(key.replace(/^http-/, ''));
  return name ? [[name, value]] : [];
}

/** A line break in a header would let a playlist write a request of its own. */
function safeHeaders(headers: Header[]): Record<string, string> {
  const safe = headers.filter(([name, value]) => /^[\w-]+$/.test(name) && /^[^\p{Cc}]+$/u.test(value));
  return Object.fromEntries(safe.map(([name, value]) => [name.toLowerCase(), value]));
}

function addItem(item: Item, address: string, usualShift: string | undefined, guide: GuideWriter): void {
  const { line, name, attributes } = item;
  const [url = '', options] = address.split('|');
  if (!isStreamAddress(url)) return guide.skip(line, texts.flaws.notAStream);
  const headers = safeHeaders([...item.headers, ...new URLSearchParams(options?.replaceAll('+', '%2B'))]);
  const shift = (Number((attributes.get('tvg-shift') || usualShift)?.replace(',', '.')) || 0) * HOUR;
  const [id, guideName] = [attributes.get('tvg-id') ?? '', attributes.get('tvg-name') ?? ''];
  guide.addStream({ id, guideName, name: name || guideName || id, url, headers, shift });
}

export async function loadM3u(source: SourceSpec, guide: GuideWriter): Promise<void> {
  const content = await readWholeSource(source);
  if (!/^\s*#EXT(M3U|INF)/i.test(content) || /^#EXT-X-(TARGETDURATION|STREAM-INF)/m.test(content)) {
    throw new ProblemError(texts.notM3u());
  }
  let header = new Map<string, string>();
  let item: Item | undefined;
  const end = (address: string): void => {
    if (item) addItem(item, address, header.get('tvg-shift'), guide);
    item = undefined;
  };
  for (const [index, written] of content.split(/\r\n?|\n/).entries()) {
    const line = written.slice(0, MAX_LINE).trim();
    const option = /^#EXTVLCOPT:\s*([\w-]+)=(["']?)(.*)\2$/i.exec(line);
    if (/^#EXTM3U/i.test(line)) {
      header = new Map([...header, ...readLine(line, IN_HEADER).attributes]);
    } else if (/^#EXTINF/i.test(line)) {
      end('');
      const { name, attributes } = readLine(line, IN_ENTRY);
      item = { line: index + 1, name, attributes, headers: [...attributes].flatMap(headerFrom) };
    } else if (option) {
      item?.headers.push(...headerFrom([option[1]!.toLowerCase(), option[3]!]));
    } else if (line && !line.startsWith('#')) {
      end(line);
    }
  }
  end('');
  const named = ['url-tvg', 'x-tvg-url', 'tvg-url'].flatMap((key) => header.get(key) || []);
  guide.report.guideAddress = named.join(',') || undefined;
}
