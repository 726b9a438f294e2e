import type { Command } from 'commander';

/** Each script hands the words so far to `syncbox __complete`, and offers files when that has nothing to say. */
export const SCRIPTS = {
  bash: `_syncbox() {
  local IFS=$'\\n'
  COMPREPLY=($(syncbox __complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _syncbox syncbox`,
  zsh: `_syncbox() {
  local -a found=(\${(f)"$(syncbox __complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _syncbox syncbox`,
  fish: `function __syncbox_complete
    set -l typed (commandline -ct)
    set -g __syncbox_found (syncbox __complete -- (commandline -opc)[2..] "$typed" 2>/dev/null)
    set -q __syncbox_found[1]
end
complete -c syncbox -f -n __syncbox_complete -a '$__syncbox_found'`,
};

async function settingWords([key, ...rest]: string[]): Promise<readonly string[]> {
  const { settingsSchema } = await import('../../shared/settings/index.ts');
  if (key === undefined) return Object.keys(settingsSchema.shape);
  const [, setting] = Object.entries(settingsSchema.shape).find(([name]) => name === key) ?? [];
  if (!setting || rest.length > 0) return [];
  const { enum: choices = [], type } = setting.toJSONSchema({ io: 'input', unrepresentable: 'any' });
  return type === 'boolean' ? ['true', 'false'] : choices.map(String);
}

async function candidates(program: Command, before: string[], typed: string): Promise<readonly string[]> {
  let command = program;
  const operands: string[] = [];
  for (let index = 0; index < before.length; index++) {
    const word = before[index]!;
    const option = command.options.find(({ long, short }) => word === long || word === short);
    const subcommand = command.commands.find((candidate) => candidate.name() === word);
    if (option?.required && ++index === before.length) return option.argChoices ?? [];
    if (subcommand) command = subcommand;
    else if (!word.startsWith('-')) operands.push(word);
  }
  const help = command.createHelp();
  if (typed.startsWith('-')) return help.visibleOptions(command).flatMap(({ long }) => long ?? []);
  if (command.commands.length > 0) return help.visibleCommands(command).map((subcommand) => subcommand.name());
  if (command.parent?.name() === 'config') return settingWords(operands);
  return command.registeredArguments[operands.length]?.argChoices ?? [];
}

/** What the last of `words`, which may be empty, could become. */
export async function complete(program: Command, words: string[]): Promise<string[]> {
  const typed = words.at(-1) ?? '';
  return (await candidates(program, words.slice(0, -1), typed)).filter((word) => word.startsWith(typed));
}
