import { Argument, type Command } from 'commander';
import { print } from './terminal.ts';

const SERVICE_HELP = `
The service runs \`syncbox run\` from login on, and restarts it if it fails: a systemd user unit on Linux,
a launchd agent on macOS. The tray app does not need it.`;

const COMPLETION_HELP = `
Add one of these to your shell's start-up file:
  eval "$(syncbox completion bash)"
  eval "$(syncbox completion zsh)"       after compinit
  syncbox completion fish | source`;

export function addSystemCommands(program: Command): void {
  program.commandsGroup('This computer:');
  const service = program
    .command('service')
    .description('keep the engine running on a machine with no desktop')
    .addHelpText('after', SERVICE_HELP);
  service
    .command('install')
    .description('set the service up and start it')
    .action(async () => (await import('./service.ts')).installService());
  service
    .command('uninstall')
    .description('stop the service and remove it')
    .action(async () => (await import('./service.ts')).uninstallService());

  program
    .command('completion')
    .description('print a script that makes Tab complete commands, options and settings')
    .addArgument(new Argument('<shell>').choices(['bash', 'zsh', 'fish']))
    .addHelpText('after', COMPLETION_HELP)
    .action(async (shell: 'bash' | 'zsh' | 'fish') => print((await import('./completion.ts')).SCRIPTS[shell]));
  program.command('__complete <words...>', { hidden: true }).action(async (words: string[]) => {
    for (const candidate of await (await import('./completion.ts')).complete(program, words)) print(candidate);
  });
}
