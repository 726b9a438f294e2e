import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Control } from '../../shared/control/index.ts';
import type { Rule, RuleDraft } from '../../shared/control/recorder.ts';
import { ProblemError } from '../../shared/problem.ts';
import { text } from '../../shared/text.ts';
import { noSuchRule, WEEK } from '../../shared/texts/recorder-rules.ts';
import { WEEKDAYS } from '../../shared/texts/recorder.ts';
import * as output from './recorder-output.ts';
import { print, printJson } from './terminal.ts';
import { withEngine } from './with-engine.ts';

/** `false` comes from a `--no-…` option, and removes that limit. */
type RuleOptions = output.JsonOption & { dryRun?: boolean } & { [Key in keyof RuleDraft]?: RuleDraft[Key] | false };

const DAY_GROUPS: Record<string, string> = {
  weekdays: 'mon-fri',
  平日: 'mon-fri',
  weekends: 'sat-sun',
  週末: 'sat-sun',
};
const RANGE = /\s*[-–~〜]\s*/;

function parseDays(typed: string): number[] {
  const placeOf = (name: string): number => {
    const place = WEEK.findIndex(
      (day) => name.startsWith(WEEKDAYS.en[day]!.toLowerCase()) || name.replace(/曜日?$/, '') === WEEKDAYS.ja[day],
    );
    if (place < 0) throw new InvalidArgumentError('Give days such as mon,wed or mon-fri or 土,日.');
    return place;
  };
  const spans = typed
    .normalize('NFKC')
    .toLowerCase()
    .trim()
    .split(/\s*[,、]\s*/);
  const days = spans.flatMap((span) => {
    const [first, last = first] = (DAY_GROUPS[span] ?? span).split(RANGE).map(placeOf) as [number, number?];
    return Array.from({ length: ((last - first + 7) % 7) + 1 }, (_, step) => WEEK[(first + step) % 7]!);
  });
  return [...new Set(days)];
}

/** Japanese listings write one in the morning as 25:00. */
function parseHours(typed: string): RuleDraft['hours'] {
  const times = typed
    .normalize('NFKC')
    .trim()
    .split(RANGE)
    .map((time) => /^([0-2]?\d)(?::([0-5]\d))?$/.exec(time));
  if (times.length !== 2 || times.includes(null))
    throw new InvalidArgumentError('Give hours such as 18-23 or 22:30-02:00.');
  const [from, to] = times.map((time) => `${String(Number(time![1]) % 24).padStart(2, '0')}:${time![2] ?? '00'}`);
  return { from: from!, to: to! };
}

function withNarrowing(command: Command): Command {
  const match = new Option(
    '--match <how>',
    'the exact title, titles with the whole words, or with the letters anywhere',
  );
  return command
    .addOption(match.choices(['exact', 'words', 'anywhere']))
    .option('--except <words>', 'rule out titles with these words; may be repeated', (term, terms: string[] = []) => [
      ...(terms || []),
      term,
    ])
    .option('--channel <name>', 'only on this channel')
    .option('--genre <genre>', 'only of this genre, as `guide genres` lists them')
    .option('--days <days>', 'only on these days, such as mon-fri or sat,sun', parseDays)
    .option('--hours <from-to>', 'only what starts in these hours, such as 18-23', parseHours)
    .option('--keep <count>', 'after each recording, delete all but the last so many', output.wholeNumber)
    .option('--dry-run', 'only show what would be booked and skipped')
    .option('--json', 'print JSON');
}

function changed(rule: RuleDraft, options: RuleOptions): RuleDraft {
  const changes = Object.entries(options).map(([key, value]) => [key, value === false ? undefined : value]);
  return { ...rule, ...Object.fromEntries(changes) };
}

async function ruleOf(engine: Control, id: number): Promise<Rule> {
  const rule = (await engine.call('recorder.rules', {})).find((one) => one.id === id);
  if (!rule) throw new ProblemError(noSuchRule(id));
  return rule;
}

async function list({ json }: output.JsonOption): Promise<void> {
  const rules = await withEngine((engine) => engine.call('recorder.rules', {}));
  if (json) return printJson(rules.map(output.ruleJson));
  if (rules.length === 0) print(text('No rules.', 'ルールはありません。'));
  rules.forEach(output.printRule);
}

async function show(id: number, { json }: output.JsonOption): Promise<void> {
  const [rule, all] = await withEngine((engine) =>
    Promise.all([ruleOf(engine, id), engine.call('recorder.reservations', {})]),
  );
  const reservations = all.filter((reservation) => reservation.rule === id);
  if (json) return printJson({ ...output.ruleJson(rule), reservations: reservations.map(output.reservationJson) });
  output.printRule(rule);
  reservations.forEach(output.printReservation);
  output.printSkips(rule.skipped);
}

async function add(words: string[], options: RuleOptions): Promise<void> {
  const request = { rule: changed({ words: words.join(' ') }, options), dryRun: options.dryRun };
  output.printBooking(await withEngine((engine) => engine.call('recorder.saveRule', request)), options);
}

async function edit(id: number, options: RuleOptions): Promise<void> {
  const booking = await withEngine(async (engine) =>
    engine.call('recorder.saveRule', { id, rule: changed(await ruleOf(engine, id), options), dryRun: options.dryRun }),
  );
  output.printBooking(booking, options);
}

async function remove(id: number): Promise<void> {
  await withEngine((engine) => engine.call('recorder.removeRule', { id }));
  print(text('Removed, with what it had booked.', 'ルールとその予約を削除しました。'));
}

export function addRuleCommands(program: Command): void {
  const rules = program
    .command('rules')
    .description('show and change the standing rules')
    .option('--json', 'print JSON')
    .action(list);
  const onRule = (name: string, description: string): Command =>
    rules.command(name).description(description).argument('<id>', 'from `rules`', output.wholeNumber);
  onRule('show', 'show what a rule booked, what it skipped, and why').option('--json', 'print JSON').action(show);
  withNarrowing(rules.command('add <words...>').description('make a rule for titles with these words')).action(add);
  const editing = withNarrowing(
    onRule('edit', 'change a rule').option('--words <words>', 'look for other words'),
  ).action(edit);
  for (const limit of ['except', 'channel', 'genre', 'days', 'hours', 'keep'])
    editing.option(`--no-${limit}`, `remove --${limit}`);
  onRule('remove', 'remove a rule, and what it has booked').action(remove);
}
