import { type Command, InvalidArgumentError, Option } from 'commander';
import { setTimeout as sleep } from 'node:timers/promises';
import { type LogLine, logText } from '../../shared/log-line.ts';
import { ProblemError, problemOf } from '../../shared/problem.ts';
import type { SettingKey } from '../../shared/settings/index.ts';
import { text } from '../../shared/text.ts';
import { unknownSetting } from '../../shared/texts/engine.ts';
import { connectToEngine } from '../engine/control-client.ts';
import { openHome } from '../platform/home.ts';
import { EXIT, print, printJson, translate, useLanguage } from './terminal.ts';
import { withEngine } from './with-engine.ts';

const MAX_LOG_LINES = 100_000;

function printLogLine(line: LogLine): void {
  print(`${line.time} ${line.level.padEnd(5)} ${line.feature}: ${translate(logText(line))}`);
}

function lineCount(value: string): number {
  if (/^[1-9]\d*$/.test(value) && Number(value) <= MAX_LOG_LINES) return Number(value);
  throw new InvalidArgumentError(`Give a whole number from 1 to ${MAX_LOG_LINES}.`);
}

async function run(): Promise<void> {
  (await import('../platform/memory.ts')).tuneForEngine();
  const { runResidentEngine } = await import('../engine/resident.ts');
  await runResidentEngine(openHome(), async (engine) => {
    engine.on('log', printLogLine);
    engine.on('settings', ({ language }) => useLanguage(language));
    useLanguage((await engine.call('settings.get', {})).language);
  });
}

/** The tray app shows a failure to start in its own language, and with the remedy that suits a window. */
async function runForApp(): Promise<void> {
  await run().catch((error: unknown) => {
    process.stderr.write(`\n${JSON.stringify(problemOf(error))}\n`);
    process.exitCode = EXIT.failed;
  });
}

async function stop(): Promise<void> {
  const engine = await connectToEngine(openHome());
  if (!engine) return print(text('SYNCBOX is not running.', 'SYNCBOX は動作していません。'));
  await engine.call('engine.stop', {});
  await engine.closed;
  print(text('Stopped.', '停止しました。'));
}

async function log({ lines, follow }: { lines: number; follow?: boolean }): Promise<void> {
  (await withEngine((engine) => engine.call('log.tail', { limit: lines }))).forEach(printLogLine);
  while (follow) {
    const engine = await connectToEngine(openHome());
    engine?.on('log', printLogLine);
    await (engine?.closed ?? sleep(500));
  }
}

async function getSettings(key: string | undefined, { json }: { json?: boolean }): Promise<void> {
  const settings = await withEngine((engine) => engine.call('settings.get', {}));
  if (key !== undefined && !Object.hasOwn(settings, key)) throw new ProblemError(unknownSetting(key));
  const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  if (json) printJson(key ? settings[key as SettingKey] : settings);
  else if (key) print(shown(settings[key as SettingKey]));
  else for (const [name, value] of Object.entries(settings)) print(`${name} = ${shown(value)}`);
}

async function setSetting(key: string, typed: string): Promise<void> {
  const value = typed === '-' ? await (await import('./prompt.ts')).askSecret(text(`${key}:`, `${key}:`)) : typed;
  await withEngine((engine) => engine.call('settings.set', { key, value }));
}

export function addEngineCommands(program: Command): void {
  program.commandsGroup('Engine:');
  program
    .command('run')
    .description('run the engine in the foreground until Ctrl-C')
    .addOption(new Option('--for-app').hideHelp())
    .action(({ forApp }) => (forApp ? runForApp() : run()));
  program.command('stop').description('end the running engine').action(stop);
  program
    .command('log')
    .description('show what SYNCBOX did')
    .option('-n, --lines <count>', 'how many of the newest lines', lineCount, 200)
    .option('-f, --follow', 'keep showing new lines')
    .action(log);
  const config = program
    .command('config')
    .description('show or change settings; a running engine applies them at once');
  config
    .command('get [key]')
    .description('show one setting, or all')
    .option('--json', 'print JSON')
    .action(getSettings);
  config
    .command('set <key> <value>')
    .description('change a setting; the value - reads it from stdin, which suits secrets')
    .addHelpText(
      'after',
      '\nExamples:\n  syncbox config set sync.deletions mirror\n  syncbox config set sync.exclude Videos,Photos/2020',
    )
    .action(setSetting);
}
