import { Parser } from 'htmlparser2';

// Providers paste text into their guides without escaping it. The XML parser would take a bare & for the start of an
// entity, and swallow all up to the next semicolon. So it and a bare < cross the parser as two code points that Unicode
// keeps for a program's own use, which unlike &amp; is also right inside CDATA.

const STAND_INS: Record<string, string> = { '&': '\ufdd0', '<': '\ufdd1' };
const STRAY = /&(?!#?\w{1,32};)|<(?![A-Za-z_/!?])/g;
/** The end of a chunk, if only the next can tell whether it is a stray. */
const UNDECIDED = /(?:&#?\w{0,32}|<)$/;

export async function* shieldStrays(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let held = '';
  for await (const chunk of chunks) {
    const text = held + chunk;
    held = UNDECIDED.exec(text.slice(-40))?.[0] ?? '';
    yield text.slice(0, text.length - held.length).replace(STRAY, (stray) => STAND_INS[stray]!);
  }
  yield held;
}

export function restoreStrays(text: string): string {
  return text.replace(/[\ufdd0\ufdd1]/g, (standIn) => (standIn === STAND_INS['&'] ? '&' : '<'));
}

/** XML knows five named entities, but guides are scraped from web pages and use HTML's, such as &nbsp; and &eacute;. */
export function htmlEntities(): Record<string, string> {
  return new Proxy<Record<string, string>>(Object.create(null), {
    get(known, name: string) {
      if (name in known) return known[name];
      let decoded = '';
      new Parser({ ontext: (more) => (decoded += more) }).end(`&${name};`);
      return decoded === ';' || !decoded.endsWith(';') ? (known[name] = decoded) : undefined;
    },
  });
}
