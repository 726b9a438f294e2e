import type { Command } from 'commander';
import type { ChannelPairing, StreamLabel } from '../../shared/control/recorder.ts';
import { text } from '../../shared/text.ts';
import { pairingSummary } from '../../shared/texts/recorder-channels.ts';
import type { JsonOption } from './recorder-output.ts';
import { print, printJson, translate } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const labelled = ({ id, name }: StreamLabel): string => (id && id !== name ? `${name} <${id}>` : name);

function printChannel(channel: ChannelPairing): void {
  const { stream, byHand, suggestions } = channel;
  const source = stream ? labelled(stream) : translate(text('no stream', 'ストリームなし'));
  print(`${labelled(channel)}: ${source}${byHand ? translate(text(' (paired by hand)', '（手動）')) : ''}`);
  for (const suggestion of suggestions) print(`    ${translate(text('perhaps', '候補'))} ${labelled(suggestion)}`);
}

async function listChannels(words: string[], { json, unpaired }: JsonOption & { unpaired?: boolean }): Promise<void> {
  const all = await withEngine((engine) => engine.call('recorder.channels', { words: words.join(' ') }));
  const channels = all.filter(({ stream }) => !unpaired || !stream);
  if (json) return printJson(channels);
  channels.forEach(printChannel);
  print(pairingSummary(all));
  if (all.every(({ stream }) => stream)) return;
  const command = '`syncbox guide pair CHANNEL STREAM`';
  print(text(`Pair the others with ${command}.`, `残りは ${command} で割り当てられます。`));
}

async function listStreams(words: string[], { json }: JsonOption): Promise<void> {
  const streams = await withEngine((engine) => engine.call('recorder.streams', { words: words.join(' ') }));
  if (json) return printJson(streams);
  if (streams.length === 0) print(text('No streams found.', 'ストリームは見つかりませんでした。'));
  for (const stream of streams) print(labelled(stream));
}

async function pair(channel: string, stream: string | undefined, { json }: JsonOption): Promise<void> {
  const paired = await withEngine((engine) => engine.call('recorder.pair', { channel, stream }));
  if (json) printJson(paired);
  else printChannel(paired);
}

export function addChannelCommands(command: (usage: string, description: string) => Command): void {
  command('channels [words...]', "show each channel's stream, or suggest some")
    .option('--unpaired', 'only those without a stream')
    .action(listChannels);
  command('streams [words...]', "show the playlists' streams").action(listStreams);
  command('pair <channel> <stream>', 'record a channel from this stream; give names or ids').action(pair);
  command('unpair <channel>', 'let a channel find its stream by itself again').action(
    (channel: string, options: JsonOption) => pair(channel, undefined, options),
  );
}
