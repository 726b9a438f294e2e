import { useEffect, useMemo, useState } from 'preact/hooks';
import type { LogLine } from '../../shared/log-line.ts';
import { type Query, useEvent, useQuery } from '../kit/index.ts';

const FIRST_LINES = 500;
const MOST_LINES = 100_000;
const SEVERITY: Record<LogLine['level'], number> = { debug: 0, info: 1, warn: 2, error: 3 };

export interface LogFilter {
  /** The lowest level shown. */
  level: LogLine['level'];
  feature: string;
  words: string;
}

export function filterLog(lines: LogLine[], { level, feature, words }: LogFilter): LogLine[] {
  if (level === 'debug' && !feature && !words) return lines;
  const pattern = new RegExp(
    words.trim().replace(/[^\p{L}\p{N}]/gu, (sign) => `\\u{${sign.codePointAt(0)!.toString(16)}}`),
    'iu',
  );
  return lines.filter(
    (line) =>
      SEVERITY[line.level] >= SEVERITY[level] &&
      (!feature || line.feature === feature) &&
      (pattern.test(line.message) || (line.ja !== undefined && pattern.test(line.ja))),
  );
}

/** The log, growing as the engine writes. Its end shows at once; the rest follows. */
export function useLog(): Query<LogLine[]> {
  const [limit, setLimit] = useState(FIRST_LINES);
  const query = useQuery('log.tail', { limit });
  const [added, setAdded] = useState(0);
  useEffect(() => void (query.data?.length === FIRST_LINES && setLimit(MOST_LINES)), [query.data]);
  // Each answer of log.tail holds all the lines that came before it, so only the latest answer is added to.
  const since = useMemo<LogLine[]>(() => [], [query.data]);
  useEvent('log', (line) => {
    if (since.push(line) > 2 * MOST_LINES) since.splice(0, MOST_LINES);
    setAdded((count) => count + 1);
  });
  const data = useMemo(() => query.data?.concat(since).slice(-MOST_LINES), [query.data, added]);
  return { ...query, data };
}
