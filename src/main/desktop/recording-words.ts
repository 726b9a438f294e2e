import type { RecorderStatus } from '../../shared/control/recorder.ts';
import { type Text, text } from '../../shared/text.ts';
import { formatTime } from '../../shared/time-words.ts';

/** Someone who quits in the evening may not start the app again before the night's programmes. */
const DUE_WITHIN_MS = 12 * 3_600_000;

/** What is being recorded or, failing that, what will be next. */
export function recordingLines(status: RecorderStatus | undefined, now: number): Text[] {
  if (status?.recording.length)
    return status.recording.map(({ title }) => text(`Recording: ${title}`, `録画中: ${title}`));
  if (!status?.next) return [];
  const [{ title }, time] = [status.next, formatTime(status.next.start, now)];
  return [text(`Next recording: ${time.en} ${title}`, `次の録画: ${time.ja} ${title}`)];
}

/** The recordings that quitting now would cost. */
export function recordingsAtRisk(status: RecorderStatus | undefined, now: number): Text[] {
  const due = status?.next && Date.parse(status.next.start) - now < DUE_WITHIN_MS;
  return status?.recording.length || due ? recordingLines(status, now) : [];
}
