import type { Command } from 'commander';

export function addRecorderCommands(program: Command): void {
  program.commandsGroup('Recorder:');
}
