import { type Command, InvalidArgumentError, Option } from 'commander';
import { HARVEST_DEFAULTS, HARVEST_FORMATS, HARVEST_LIMITS, wholeNumberIn } from '../../shared/harvest.ts';
import type { HarvestOptions } from './harvest-run.ts';

const GUIDE = `
Addresses:
  redis://[user@]host[:port][/database]    a server, or any node of a cluster; rediss:// for TLS
  redis+sentinel://host[,host...]/master[/database]
  unix:///path/to/redis.sock[?db=N]
The password comes from SYNCBOX_REDIS_PASSWORD or REDISCLI_AUTH, unless the address holds one.

Examples:
  syncbox harvest keys.txt --redis redis://cache.example.com --out results
  syncbox harvest --match 'user:*' --redis redis://localhost/2 --out users --all-types --format jsonl
  syncbox harvest --match '*' --redis redis://old --format resp --out - | redis-cli -h new --pipe

The values end up in DIR/final.res. Exit code 3 means that keys are left; the same command resumes.`;

function wholeNumber(most: number): (typed: string) => number {
  return (typed) => {
    const count = wholeNumberIn(typed, most);
    if (count) return count;
    throw new InvalidArgumentError(`Give a whole number from 1 to ${most}.`);
  };
}

function seconds(typed: string): number {
  const value = Number(typed.normalize('NFKC'));
  if (value > 0 && value <= HARVEST_LIMITS.seconds) return value;
  throw new InvalidArgumentError(`Give a number of seconds above 0, up to ${HARVEST_LIMITS.seconds}.`);
}

function notEmpty(typed: string): string {
  if (typed) return typed;
  throw new InvalidArgumentError('It is empty.');
}

export function addHarvestCommands(program: Command): void {
  const { batch, parallel, timeoutSeconds, patienceSeconds } = HARVEST_DEFAULTS;
  program.commandsGroup('Harvest:');
  program
    .command('harvest')
    .description('read many keys from a flaky Redis, in rounds, until each is accounted for')
    .argument('[keys]', 'a file with one key per line; - is stdin', notEmpty)
    .requiredOption('--redis <url>', 'the server')
    .requiredOption('--out <dir>', 'the folder for results and progress; - writes the values to stdout', notEmpty)
    .option('--match <pattern>', 'read the keys that match, in place of a file', notEmpty)
    .addOption(new Option('--format <format>', 'how values are written (default: tsv)').choices(HARVEST_FORMATS))
    .option('--all-types', 'read hashes, lists, sets, sorted sets and streams too, with expiry times; resp always does')
    .option('--no-all-types', 'with --fresh: go back to strings only')
    .option('--fresh', 'read a finished job again; the old results stay until the new are whole')
    .option('--rounds <count>', 'stop after this many rounds', wholeNumber(HARVEST_LIMITS.rounds))
    .option('--patience <seconds>', `stop after this long without progress (default: ${patienceSeconds})`, seconds)
    .option('--batch <keys>', 'keys in one request', wholeNumber(HARVEST_LIMITS.batch), batch)
    .option('--parallel <count>', 'requests in flight', wholeNumber(HARVEST_LIMITS.parallel), parallel)
    .option('--timeout <seconds>', 'how long a request may take', seconds, timeoutSeconds)
    .option('--rate <keys>', 'ask for at most this many keys a second', wholeNumber(HARVEST_LIMITS.rate))
    .option('--confirm', 'ask before each round')
    .option('--ca <file>', 'TLS: the authority to trust')
    .option('--cert <file>', 'TLS: a client certificate')
    .option('--key <file>', "TLS: the client certificate's private key")
    .option('--quiet', 'print only what needs attention')
    .option('--json', 'print the counts as JSON')
    .addHelpText('after', GUIDE)
    .action(async (keys: string | undefined, options: HarvestOptions) =>
      (await import('./harvest-run.ts')).harvest(keys, options),
    );
}
