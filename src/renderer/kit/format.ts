import { useEffect, useState } from 'preact/hooks';

export { formatAge, formatDuration, formatTime } from '../../shared/time-words.ts';

/** The current time, with a new render every `everyMs`. */
export function useNow(everyMs = 30_000): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
