import type { ChannelPairing } from '../control/recorder.ts';
import type { Problem } from '../problem.ts';
import { type Text, text } from '../text.ts';
import { badRequest, listedBy } from './recorder.ts';

export function pairingSummary(channels: ChannelPairing[]): Text {
  const paired = channels.filter(({ stream }) => stream).length;
  return text(
    `Channels with a stream: ${paired} of ${channels.length}.`,
    `${channels.length} チャンネル中 ${paired} チャンネルにストリームがあります。`,
  );
}

/** `ids` are those that the name fits, if it fits several. */
function notOne(code: string, typed: string, ids: string[], what: Text, command: string): Problem {
  if (ids.length > 0) {
    return badRequest(
      code,
      text(`More than one ${what.en} is called "${typed}".`, `「${typed}」という${what.ja}は複数あります。`),
      text(`Give one of their ids: ${ids.join(', ')}`, `次の ID のどれかを指定してください: ${ids.join(', ')}`),
    );
  }
  const title = text(`No ${what.en} is called "${typed}".`, `「${typed}」という${what.ja}はありません。`);
  return { code, badInput: true, title, ...listedBy(command) };
}

export const noSuchChannel = (typed: string, ids: string[]): Problem =>
  notOne('no-such-channel', typed, ids, text('channel', 'チャンネル'), 'guide channels');

export const noSuchStream = (typed: string, ids: string[]): Problem =>
  notOne('no-such-stream', typed, ids, text('stream', 'ストリーム'), 'guide streams');
