import { type Command, Option } from 'commander';
import { resolve } from 'node:path';
import type { Control } from '../../shared/control/index.ts';
import type { Source, SourceKind } from '../../shared/control/recorder.ts';
import { ProblemError } from '../../shared/problem.ts';
import { counted, text } from '../../shared/text.ts';
import { pairingSummary } from '../../shared/texts/recorder-channels.ts';
import { loadSummary, noSuchSource, sourceRemarks } from '../../shared/texts/recorder-guide.ts';
import { joined } from '../../shared/texts/recorder.ts';
import { type JsonOption, wholeNumber } from './recorder-output.ts';
import { EXIT, print, printJson, printProblem, translate, warn } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const GUIDES_SHOWN = 3;

interface ReadingOptions extends JsonOption {
  zone?: string;
  encoding?: string;
}

function printSources(sources: Source[], { json }: JsonOption): void {
  if (json) return printJson(sources);
  if (sources.length === 0)
    print(
      text('No sources. Add one with `syncbox guide add`.', '取得元がありません。`syncbox guide add` で追加できます。'),
    );
  for (const { id, kind, location, zone, encoding, report, problem } of sources) {
    print(
      `${[id, kind, zone, encoding, location].filter(Boolean).join('  ')}: ${translate(loadSummary(kind, report))}`,
    );
    if (problem) printProblem(problem);
  }
}

function adviseOn(source: Source): void {
  const { id, report } = source;
  sourceRemarks(source).forEach(warn);
  const option = report.zoneless ? '--zone ZONE' : report.garbled ? '--encoding NAME' : '';
  const change = `\`syncbox guide set ${id} ${option}\``;
  if (option) warn(text(`${change} does that.`, `${change} で指定できます。`));
  const [count, named] = [
    report.guides.length,
    `\`syncbox guide named ${id}${report.guides.length === 1 ? ' 1' : ''}\``,
  ];
  if (count === 0) return;
  warn(
    text(
      `It names ${counted(count, 'guide')}, which ${named} can add:`,
      `対応する番組表 ${count} 件を ${named} で追加できます:`,
    ),
  );
  for (const address of report.guides.slice(0, GUIDES_SHOWN)) warn(text(`  ${address}`, `  ${address}`));
}

/** A running engine would go on loading after this command was interrupted. */
async function load(options: JsonOption, call: (engine: Control, ticket: string) => Promise<Source>): Promise<void> {
  const [source, channels] = await withEngine(async (engine) => {
    const ticket = crypto.randomUUID();
    process.once('SIGINT', () => void engine.call('recorder.abandonLoad', { ticket }).finally(() => process.exit(130)));
    const loaded = await call(engine, ticket);
    const hasPlaylist = (await engine.call('recorder.sources', {})).some(({ kind }) => kind === 'm3u');
    return [loaded, hasPlaylist ? await engine.call('recorder.channels', { words: '' }) : []] as const;
  });
  const { en, ja } = loadSummary(source.kind, source.report);
  if (options.json) printJson(source);
  else print(text(`Loaded ${en}.`, `${ja}を読み込みました。`));
  adviseOn(source);
  if (channels.every(({ stream }) => stream)) return;
  const command = '`syncbox guide channels --unpaired`';
  warn(
    joined([
      pairingSummary(channels),
      text(`${command} suggests some for the rest.`, `残りの候補は ${command} で表示できます。`),
    ]),
  );
}

async function add(typed: string, options: ReadingOptions & { m3u?: true; mirakurun?: true }): Promise<void> {
  const kind: SourceKind = options.m3u ? 'm3u' : options.mirakurun ? 'mirakurun' : 'xmltv';
  const given = typed === '-' ? await (await import('./prompt.ts')).askSecret(text('Address:', 'アドレス:')) : typed;
  const location = kind === 'mirakurun' || /^\s*\w+:\/\/|^~\//.test(given) ? given : resolve(given);
  const { zone, encoding } = options;
  await load(options, (engine, ticket) =>
    engine.call('recorder.addSource', { kind, location, zone, encoding, ticket }),
  );
}

function change(id: number, options: ReadingOptions): Promise<void> {
  const { zone, encoding } = options;
  return load(options, (engine, ticket) => engine.call('recorder.changeSource', { id, zone, encoding, ticket }));
}

async function named(playlist: number, number: number | undefined, options: JsonOption): Promise<void> {
  if (number)
    return load(options, (engine, ticket) => engine.call('recorder.addNamedGuide', { playlist, number, ticket }));
  const source = (await withEngine((engine) => engine.call('recorder.sources', {}))).find(({ id }) => id === playlist);
  if (!source) throw new ProblemError(noSuchSource(playlist));
  const { guides } = source.report;
  if (options.json) return printJson(guides);
  if (guides.length === 0) print(text('It names no guide.', '対応する番組表の記載はありません。'));
  guides.forEach((address, index) => print(`${index + 1}  ${address}`));
}

async function refresh(options: JsonOption): Promise<void> {
  const sources = await withEngine((engine) => engine.call('recorder.refresh', {}));
  printSources(sources, options);
  if (!options.json) sources.flatMap((source) => (source.report.garbled ? sourceRemarks(source) : [])).forEach(warn);
  if (sources.some(({ problem }) => problem)) process.exitCode = EXIT.failed;
}

async function remove(id: number): Promise<void> {
  await withEngine((engine) => engine.call('recorder.removeSource', { id }));
  print(text('Removed.', '削除しました。'));
}

export function addSourceCommands(guide: Command, command: (usage: string, description: string) => Command): void {
  const withReading = (one: Command): Command =>
    one
      .option('--zone <zone>', 'time zone of times written without one, such as Europe/London or UTC')
      .option('--encoding <name>', 'its encoding, such as Shift_JIS, if it declares none or the wrong one');
  const onSource = (one: Command): Command => one.argument('<id>', 'from `guide sources`', wholeNumber);

  withReading(
    command(
      'add <source>',
      'add and load an XMLTV file or address; - reads an address that holds a password from stdin',
    ),
  )
    .addOption(new Option('--m3u', 'it is a playlist of stream addresses').conflicts(['mirakurun', 'zone']))
    .addOption(new Option('--mirakurun', 'it is a Mirakurun or mirakc server').conflicts(['zone', 'encoding']))
    .action(add);
  command('sources', 'show the guides, playlists and tuner servers').action(async (options: JsonOption) =>
    printSources(await withEngine((engine) => engine.call('recorder.sources', {})), options),
  );
  withReading(onSource(command('set', "change a source's time zone or encoding; '' removes it"))).action(change);
  onSource(command('named', 'list the guides that a playlist names, or add one of them'))
    .argument('[number]', 'the one to add', wholeNumber)
    .action(named);
  command('refresh', 'load every source again now').action(refresh);
  onSource(guide.command('remove').description('remove a source; its reservations stay')).action(remove);
}
