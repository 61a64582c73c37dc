import type { Command } from 'commander';
import { currentPlace, findEntries } from '../../hosts/config/discover.js';
import { loadDependency } from '../../text/dependency.js';

const tabtab: typeof import('@pnpm/tabtab') = loadDependency('@pnpm/tabtab');

export type CompletionShell = 'bash' | 'zsh' | 'fish';

/** A name comes from a config file, and the shell puts it on the command line as it is. */
const PLAIN_NAME = /^\w[\w@.:/-]*$/;

export async function printCompletionScript(shell: CompletionShell): Promise<void> {
  process.stdout.write(await tabtab.getCompletionScript({ name: 'mcp-doctor', completer: 'mcp-doctor', shell }));
}

/** Answers the shell's script: commands, options, their choices and server names, or else files. */
export function complete(program: Command): void {
  const { partial, lastPartial } = tabtab.parseEnv(process.env);
  const words = partial.split(/\s+/).slice(1, -1);
  const command = program.commands.find((one) => one.name() === words[0]);
  // The library's own `prev` is one word late in fish, whose script adds a space to the line.
  const option = command?.options.find(({ long, required }) => long === words.at(-1) && required);
  const [argument] = command?.registeredArguments ?? [];
  const offer = (choices: string[]): void => tabtab.log(choices, tabtab.getShellFromEnv(process.env));
  if (words.includes('--') || (option && !option.argChoices)) tabtab.logFiles();
  else if (option?.argChoices) offer(option.argChoices);
  else if (!command) offer(commandNames(program));
  else if (lastPartial.startsWith('-')) offer(command.options.flatMap(({ long }) => long ?? []));
  else if (argument?.name() === 'TEXT') tabtab.logFiles();
  else if (!argument?.name().startsWith('NAME')) offer(argument?.argChoices ?? []);
  else offer(serverNames());
}

function commandNames(program: Command): string[] {
  const commands = program.createHelp().visibleCommands(program);
  return commands.map((one) => one.name());
}

function serverNames(): string[] {
  const { entries } = findEntries({ withUserFiles: true }, currentPlace());
  return [...new Set(entries.map(({ name }) => name))].filter((name) => PLAIN_NAME.test(name));
}
