import type { Command } from 'commander';
import type { Control } from '../../shared/control/index.ts';
import type { Programme } from '../../shared/control/recorder.ts';
import { text } from '../../shared/text.ts';
import { nearTitles } from '../../shared/texts/recorder-rules.ts';
import { openHome } from '../platform/home.ts';
import { addChannelCommands } from './guide-channel-commands.ts';
import { addSourceCommands } from './guide-source-commands.ts';
import { type JsonOption, reservationJson, slotLine, takingPhrase, wholeNumber } from './recorder-output.ts';
import { print, printJson, warn } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const LINES_SHOWN = 50;
const MOST_FROM_ENGINE = 1000;

interface ListOptions extends JsonOption {
  limit?: number;
}

type Find = (engine: Control, limit?: number) => Promise<Programme[]>;

/** A whole guide is read in this process, where it costs the running engine neither time nor memory. */
async function findAll(find: Find, limit = Infinity): Promise<Programme[]> {
  const first = await withEngine((engine) => find(engine, Math.min(limit, MOST_FROM_ENGINE)));
  if (first.length < MOST_FROM_ENGINE) return first;
  const own = new (await import('../engine/engine.ts')).Engine(openHome());
  return find(own, limit === Infinity ? undefined : limit).finally(() => own.close());
}

const markOf = ({ state, warning, loose }: Programme): string =>
  state === 'conflict' || warning ? '!' : state ? '●' : loose ? '?' : ' ';

/** Text is cut to a screenful unless a limit is given; JSON is not. Returns how many were found. */
async function printProgrammes({ json, limit }: ListOptions, find: Find): Promise<number> {
  const shown = limit ?? LINES_SHOWN;
  const programmes = await findAll(find, json ? limit : shown + 1);
  if (json) {
    printJson(programmes.map(reservationJson));
  } else {
    for (const programme of programmes.slice(0, shown)) print(`${markOf(programme)} ${slotLine(programme)}`);
    if (programmes.length === 0) print(text('No upcoming programmes found.', '今後の番組は見つかりませんでした。'));
    if (programmes.length > shown) warn(text('There are more; raise --limit.', '続きは --limit で表示できます。'));
  }
  return programmes.length;
}

async function list(options: ListOptions): Promise<void> {
  await printProgrammes(options, (engine, limit) => engine.call('recorder.programmes', { limit }));
}

async function search(words: string[], options: ListOptions): Promise<void> {
  const phrase = words.join(' ');
  const found = await printProgrammes(options, (engine, limit) => engine.call('recorder.search', { phrase, limit }));
  if (found > 0 || options.json) return;
  const near = await withEngine((engine) => engine.call('recorder.near', { phrase, limit: 3 }));
  if (near.length > 0) warn(nearTitles(near.map(({ title }) => title)));
}

async function listGenres({ json }: JsonOption): Promise<void> {
  const genres = await withEngine((engine) => engine.call('recorder.genres', {}));
  if (json) return printJson(genres);
  if (genres.length === 0) print(text('The guide gives no genres.', '番組表にジャンルの情報がありません。'));
  for (const genre of genres) print(genre);
}

export function addGuideCommands(program: Command): void {
  const guide = program.command('guide').description('add programme guides and streams, and search them');
  const command = (usage: string, description: string): Command =>
    guide.command(usage).description(description).option('--json', 'print JSON');
  const listing = (usage: string, description: string): Command =>
    command(usage, description).option('-n, --limit <count>', 'show at most so many', wholeNumber);

  addSourceCommands(guide, command);
  listing('list', 'show programmes that have not ended').action(list);
  takingPhrase(listing('search <words...>', 'find programmes, best first')).action(search);
  command('genres', "show the guide's genres").action(listGenres);
  addChannelCommands(command);
}
