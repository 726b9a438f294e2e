import type { StreamLabel } from '../../../shared/control/recorder.ts';
import { nameOf } from './fold.ts';
import type { Channel, Stream } from './types.ts';

/** Playlists add a feed's name, as in `Dlife.jp@SD`, that guides often leave out. */
export function streamId(id: string): string {
  return id.replace(/@.*/, '').trim().toLowerCase();
}

/** Playlists add notes, as in `Dlife (1080p) [Not 24/7]`, and write spaces as underscores. */
export function streamName(name: string): string {
  return nameOf(name.replace(/\(\d+[pi]\)|\[[^\]]*\]/g, ''));
}

/** The streams that match a channel most surely: by id, by id without its feed, by tvg-name, then by name. */
export function bestStreams(channel: Channel, streams: Stream[]): Stream[] {
  const names = channel.names.map(streamName).filter(Boolean);
  const tests: ((stream: Stream) => boolean)[] = [
    ({ id }) => id.toLowerCase() === channel.key.toLowerCase(),
    // Two named feeds, such as @East and @West, show different things.
    ({ id }) => streamId(id) === streamId(channel.key) && !(id.includes('@') && channel.key.includes('@')),
    ({ guideName }) => names.includes(streamName(guideName)),
    ({ name }) => names.includes(streamName(name)),
  ];
  return firstFound(tests, streams);
}

/** A pairing names a stream and not its address, which providers change. It outlives a new id, or a new name. */
export function pairedStreams(label: StreamLabel, streams: Stream[]): Stream[] {
  const sameId = ({ id }: Stream): boolean => id === label.id;
  const sameName = ({ name }: Stream): boolean => streamName(name) === streamName(label.name);
  return firstFound([(one) => sameId(one) && sameName(one), (one) => one.id !== '' && sameId(one), sameName], streams);
}

/** Streams that take turns in one recording must run equally far behind. */
function firstFound(tests: ((stream: Stream) => boolean)[], streams: Stream[]): Stream[] {
  const best = tests.map((test) => streams.filter(test)).find((found) => found.length > 0) ?? [];
  const shift = best.some((stream) => stream.shift === 0) ? 0 : best[0]?.shift;
  return best.filter((stream) => stream.shift === shift);
}
