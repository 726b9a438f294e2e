import type { ChannelPairing, StreamLabel } from '../../../shared/control/recorder.ts';
import { ProblemError } from '../../../shared/problem.ts';
import * as texts from '../../../shared/texts/recorder-channels.ts';
import type { Core } from '../core.ts';
import { fold, foldWords, nameOf } from './fold.ts';
import { Likeness } from './likeness.ts';
import { streamId, streamName } from './stream-match.ts';
import type { Channel } from './types.ts';

const SUGGESTIONS = 3;
const LEAST_LIKENESS = 0.55;

/** Guides and playlists add these words at whim. */
function bareName(name: string): string {
  return (
    streamName(name.normalize('NFKC').replace(/^\w{2,3} ?[:|] |\b(?:[FU]?HD|SD|UK|US|TV)\b/gi, '')) || streamName(name)
  );
}

function suggestionsFor({ names }: Channel, labels: Likeness<StreamLabel>): StreamLabel[] {
  // "Channel 4+1" has nearly the name of "Channel 4", and shows everything an hour later.
  const delayOf = (name: string): string | undefined => /\+ ?(\d+)/.exec(name.normalize('NFKC'))?.[1];
  const alike = labels
    .like(names.map(bareName), LEAST_LIKENESS)
    .filter(({ name }) => delayOf(name) === delayOf(names[0]!));
  return [...new Map(alike.map((label) => [`${label.id} ${streamName(label.name)}`, label])).values()].slice(
    0,
    SUGGESTIONS,
  );
}

/** The first of the tests that anything passes decides. */
function theOne<Item>(items: Item[], tests: ((item: Item) => boolean)[]): Item[] {
  return tests.map((test) => items.filter(test)).find((found) => found.length > 0) ?? [];
}

/** Lets the user say which stream carries a channel, where ids and names do not. */
export class Pairing {
  constructor(private readonly core: Core) {}

  /** The channels that need a stream, and have all these words in their name. */
  channels(words: string): ChannelPairing[] {
    const { guide, store } = this.core;
    const labels = new Likeness(guide.streamLabels(), ({ name }) => bareName(name));
    return this.guideChannels(words).map((channel) => {
      const [found] = guide.streamsOf(channel);
      const suggestions = found ? [] : suggestionsFor(channel, labels);
      const stream = found && { id: found.id, name: found.name };
      return {
        id: channel.key,
        name: channel.names[0]!,
        stream,
        byHand: Boolean(store.pairingOf(channel.key)),
        suggestions,
      };
    });
  }

  /** Those with all these words in their name or id. */
  streams(typed: string): StreamLabel[] {
    const words = foldWords(typed);
    return this.core.guide
      .streamLabels()
      .filter(({ id, name }) => words.every((word) => fold(`${name} ${id}`).includes(word)));
  }

  pair(channelName: string, stream: StreamLabel | string | undefined): ChannelPairing {
    const { guide, store } = this.core;
    const channel = this.channelCalled(channelName);
    store.setPairing(channel.key, typeof stream === 'string' ? this.streamCalled(stream) : stream);
    guide.reread();
    this.core.changed('guide');
    return this.channels(channel.names[0]!).find(({ id }) => id === channel.key)!;
  }

  private guideChannels(words: string): Channel[] {
    const tunerServers = this.core.store.sources().flatMap(({ id, kind }) => (kind === 'mirakurun' ? id : []));
    const listed = this.core.guide.channels(words).filter(({ file }) => !tunerServers.includes(file.source));
    return [...new Map(listed.map(({ channel }) => [channel.key, channel])).values()];
  }

  private channelCalled(typed: string): Channel {
    const found = theOne(this.guideChannels(''), [
      ({ key }) => key === typed,
      ({ names }) => names.includes(typed),
      ({ key, names }) => [key, ...names].some((name) => nameOf(name) === nameOf(typed)),
    ]);
    if (found.length === 1) return found[0]!;
    throw new ProblemError(
      texts.noSuchChannel(
        typed,
        found.map(({ key }) => key),
      ),
    );
  }

  private streamCalled(typed: string): StreamLabel {
    const labels = this.core.guide.streamLabels();
    const found = theOne(labels, [
      ({ name }) => name === typed,
      ({ id }) => id !== '' && id === typed,
      ({ id, name }) => streamName(name) === streamName(typed) || (id !== '' && streamId(id) === streamId(typed)),
    ]);
    const ids = [...new Set(found.map(({ id }) => id))];
    if (ids.length === 1) return found[0]!;
    throw new ProblemError(texts.noSuchStream(typed, ids));
  }
}
