import { type Command, Option } from 'commander';
import { resolve } from 'node:path';
import type { Control } from '../../shared/control/index.ts';
import type { Programme, Source, SourceKind } from '../../shared/control/recorder.ts';
import { text } from '../../shared/text.ts';
import { loadSummary, sourceRemarks } from '../../shared/texts/recorder-guide.ts';
import { openHome } from '../platform/home.ts';
import { type JsonOption, slotLine, wholeNumber } from './recorder-output.ts';
import { EXIT, print, printJson, printProblem, translate, warn } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const LINES_SHOWN = 50;
const MOST_FROM_ENGINE = 1000;

interface ListOptions extends JsonOption {
  limit?: number;
}

function printSources(sources: Source[], { json }: JsonOption): void {
  if (json) return printJson(sources);
  if (sources.length === 0)
    print(
      text('No sources. Add one with `syncbox guide add`.', '取得元がありません。`syncbox guide add` で追加できます。'),
    );
  for (const { id, kind, location, report, problem } of sources) {
    print(`${id}  ${kind}  ${location}: ${translate(loadSummary(kind, report))}`);
    if (problem) printProblem(problem);
  }
}

async function add(
  typed: string,
  options: JsonOption & { m3u?: true; mirakurun?: true; zone?: string },
): Promise<void> {
  const kind: SourceKind = options.m3u ? 'm3u' : options.mirakurun ? 'mirakurun' : 'xmltv';
  const given = typed === '-' ? await (await import('./prompt.ts')).askSecret(text('Address:', 'アドレス:')) : typed;
  const location = kind === 'mirakurun' || /^\s*\w+:\/\/|^~\//.test(given) ? given : resolve(given);
  const source = await withEngine((engine) =>
    engine.call('recorder.addSource', { kind, location, zone: options.zone }),
  );
  const { en, ja } = loadSummary(kind, source.report);
  if (options.json) printJson(source);
  else print(text(`Loaded ${en}.`, `${ja}を読み込みました。`));
  sourceRemarks(source).forEach(warn);
}

async function refresh(options: JsonOption): Promise<void> {
  const sources = await withEngine((engine) => engine.call('recorder.refresh', {}));
  printSources(sources, options);
  if (sources.some(({ problem }) => problem)) process.exitCode = EXIT.failed;
}

type Find = (engine: Control, limit?: number) => Promise<Programme[]>;

/** A whole guide is read in this process, where it costs the running engine neither time nor memory. */
async function findAll(find: Find, limit = Infinity): Promise<Programme[]> {
  const first = await withEngine((engine) => find(engine, Math.min(limit, MOST_FROM_ENGINE)));
  if (first.length < MOST_FROM_ENGINE) return first;
  const own = new (await import('../engine/engine.ts')).Engine(openHome());
  return find(own, limit === Infinity ? undefined : limit).finally(() => own.close());
}

/** Text is cut to a screenful unless a limit is given; JSON is not. */
async function printProgrammes({ json, limit }: ListOptions, find: Find): Promise<void> {
  if (json) return printJson(await findAll(find, limit));
  const shown = limit ?? LINES_SHOWN;
  const programmes = await findAll(find, shown + 1);
  for (const programme of programmes.slice(0, shown))
    print(`${programme.reservation ? '●' : ' '} ${slotLine(programme)}`);
  if (programmes.length === 0) print(text('No upcoming programmes found.', '今後の番組は見つかりませんでした。'));
  if (programmes.length > shown) warn(text('There are more; raise --limit.', '続きは --limit で表示できます。'));
}

export function addGuideCommands(program: Command): void {
  const guide = program.command('guide').description('add programme guides and streams, and search them');
  const command = (usage: string, description: string): Command =>
    guide.command(usage).description(description).option('--json', 'print JSON');
  const listing = (usage: string, description: string): Command =>
    command(usage, description).option('-n, --limit <count>', 'show at most so many', wholeNumber);

  command('add <source>', 'add and load an XMLTV file or address; - reads an address that holds a password from stdin')
    .addOption(new Option('--m3u', 'it is a playlist of stream addresses').conflicts(['mirakurun', 'zone']))
    .addOption(new Option('--mirakurun', 'it is a Mirakurun or mirakc server').conflicts('zone'))
    .option('--zone <zone>', 'time zone of times written without one, such as Europe/London')
    .action(add);
  listing('list', 'show programmes that have not ended').action((options: ListOptions) =>
    printProgrammes(options, (engine, limit) => engine.call('recorder.programmes', { limit })),
  );
  listing('search <words...>', 'find programmes, best first').action((words: string[], options: ListOptions) =>
    printProgrammes(options, (engine, limit) => engine.call('recorder.search', { phrase: words.join(' '), limit })),
  );
  command('sources', 'show the guides, playlists and tuner servers').action(async (options: JsonOption) =>
    printSources(await withEngine((engine) => engine.call('recorder.sources', {})), options),
  );
  command('refresh', 'load every source again now').action(refresh);
  guide
    .command('remove')
    .description('remove a source; its reservations stay')
    .argument('<id>', 'from `guide sources`', wholeNumber)
    .action(async (id: number) => {
      await withEngine((engine) => engine.call('recorder.removeSource', { id }));
      print(text('Removed.', '削除しました。'));
    });
}
