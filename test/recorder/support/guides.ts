export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;

export interface Show {
  title: string;
  start: number;
  stop?: number;
  channel?: string;
  description?: string;
  /** More elements, as XML. */
  extra?: string;
}

/** A whole second, at least so many seconds from now. */
export const inSeconds = (seconds: number) => Math.ceil(Date.now() / 1000 + seconds) * 1000;
export const xmltvTime = (time: number) => `${new Date(time).toISOString().replace(/\D/g, '').slice(0, 14)} +0000`;
const escape = (words: string) => words.replaceAll('&', '&amp;').replaceAll('<', '&lt;');

export function programmeXml({
  title,
  start,
  stop = start + 30 * MINUTE,
  channel = 'one',
  description,
  extra = '',
}: Show) {
  const times = `start="${xmltvTime(start)}" stop="${xmltvTime(stop)}"`;
  const desc = description ? `<desc>${escape(description)}</desc>` : '';
  return `<programme ${times} channel="${channel}"><title>${escape(title)}</title>${desc}${extra}</programme>\n`;
}

export function xmltv(shows: Show[], names: Record<string, string> = {}) {
  const channels = Object.entries(names).map(
    ([id, name]) => `<channel id="${id}"><display-name>${name}</display-name></channel>\n`,
  );
  return `<?xml version="1.0" encoding="UTF-8"?>\n<tv>\n${channels.join('')}${shows.map(programmeXml).join('')}</tv>\n`;
}

export function m3u(streams: Record<string, string>) {
  return `#EXTM3U\n${Object.entries(streams)
    .map(([id, url]) => `#EXTINF:-1 tvg-id="${id}",${id}\n${url}\n`)
    .join('')}`;
}
