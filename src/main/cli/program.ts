import { Command } from 'commander';
import { version } from '../../../package.json';
import { addEngineCommands } from './engine-commands.ts';
import { addHarvestCommands } from './harvest-commands.ts';
import { addRecorderCommands } from './recorder-commands.ts';
import { addSyncCommands } from './sync-commands.ts';
import { addSystemCommands } from './system-commands.ts';

const GUIDE = `
Start here:
  syncbox init me@myserver    pair ~/SYNCBOX with ~/SYNCBOX on a server that you can ssh to
  syncbox run                 keep them in sync (the tray app does this for you)

Settings and state live in $SYNCBOX_HOME (default ~/.syncbox).
Exit codes: 0 done, 1 failed, 2 wrong usage or bad input, 3 finished with items left.`;

export function createProgram(): Command {
  const program = new Command('syncbox')
    .description('Dropbox on a server you already have.')
    .version(version)
    .addHelpText('after', GUIDE)
    .showHelpAfterError('Add --help to see how it is used.')
    // Otherwise `restore --version V` would print ours.
    .enablePositionalOptions()
    .exitOverride();
  addSyncCommands(program);
  addRecorderCommands(program);
  addHarvestCommands(program);
  addEngineCommands(program);
  addSystemCommands(program);
  return program;
}
