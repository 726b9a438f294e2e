import type { Command } from 'commander';

export function addHarvestCommands(program: Command): void {
  program.commandsGroup('Harvest:');
}
