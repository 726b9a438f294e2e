import playlistParser from 'iptv-playlist-parser';
import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder-guide.ts';
import { isStreamAddress } from '../capture/protocols.ts';
import { HOUR } from '../time.ts';
import type { GuideWriter } from './guide-writer.ts';
import { readWholeSource } from './read-source.ts';
import type { SourceSpec } from './types.ts';

/** A line break in a header would let a playlist write a request of its own. */
function safeHeaders(headers: [string, string][]): Record<string, string> {
  const safe = headers.filter(([name, value]) => /^[\w-]+$/.test(name) && /^[^\p{Cc}]+$/u.test(value));
  return Object.fromEntries(safe.map(([name, value]) => [name.toLowerCase(), value]));
}

export async function loadM3u({ location }: SourceSpec, guide: GuideWriter): Promise<void> {
  const content = (await readWholeSource(location)).trim().replace(/\r\n?/g, '\n');
  if (!/^#EXT(M3U|INF)/.test(content) || /^#EXT-X-(TARGETDURATION|STREAM-INF)/m.test(content)) {
    throw new ProblemError(texts.notM3u());
  }
  const { header, items } = playlistParser.parse(content.startsWith('#EXTM3U') ? content : `#EXTM3U\n${content}`);
  if (items.filter(({ name }) => name.includes('\ufffd')).length > items.length / 10) {
    throw new ProblemError(texts.wrongEncoding());
  }
  const usualShift = /tvg-shift="?([-+\d.]+)/.exec(header.raw)?.[1];
  for (const { url: written = '', tvg, name, http, line } of items) {
    const [url = '', options] = written.split('|');
    if (!isStreamAddress(url)) {
      guide.skip(line, texts.flaws.notAStream);
      continue;
    }
    const given = [...new URLSearchParams(options?.replaceAll('+', '%2B'))];
    const headers = safeHeaders([['user-agent', http['user-agent']], ['referer', http.referrer], ...given]);
    const shift = (Number(tvg.shift || usualShift) || 0) * HOUR;
    guide.addStream({ id: tvg.id.trim(), guideName: tvg.name, name: name.trim(), url, headers, shift });
  }
  // The parser passes over an entry that has no address.
  const unaddressed = (content.match(/^[ \t]*#EXTINF:/gm)?.length ?? 0) - items.length;
  for (let count = 0; count < unaddressed; count++) guide.skip('#EXTINF', texts.flaws.notAStream);
  const attributes: Record<string, string | undefined> = header.attrs;
  guide.report.guideAddress = attributes['url-tvg'] ?? attributes['x-tvg-url'];
}
