import { type Command, CommanderError } from 'commander';
import { createMask, maskCommand } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { ForgottenDashes } from '../text/usage-error.js';

const MISSING_DASHES = "the server's command goes after --.";

/** Explains a usage error, with the corrected command line where that can be inferred. */
export function explainWrongCall(
  error: unknown,
  program: Command,
  words: string[],
  server: string[] | undefined,
): string | undefined {
  const [name = '', ...args] = words;
  const command = program.commands.find((candidate) => candidate.name() === name);
  const tail = server ? ['--', ...server] : [];
  if (error instanceof ForgottenDashes) return suggest(MISSING_DASHES, [name, ...withDashes(command, args), ...tail]);
  if (!(error instanceof CommanderError)) return undefined;

  const problem = `${error.message
    .replace(/^error: /, '')
    .split('\n')[0]
    ?.replace(/\.$/, '')}.`;
  const [, typo, meant] = /'([^'=]+)[^']*'\n\(Did you mean (?:one of )?([\w-]+)/.exec(error.message) ?? [];
  const takesServer = ['proxy', 'check', 'fix'].includes(name);
  const serverStart = takesServer && !server ? firstOperand(command, args) : undefined;
  if (serverStart !== undefined && error.code !== 'commander.invalidArgument') {
    return suggest(MISSING_DASHES, [name, ...withDashes(command, args)]);
  }
  if (typo && meant) return suggest(problem, [...words.map((word) => corrected(word, typo, meant)), ...tail]);
  if (error.code === 'commander.unknownCommand' && !server) {
    return `${suggest(`${problem} If that is a server, test it with:`, ['check', '--', ...words], '')}\n${suggest("In a client's config, put the proxy before it:", ['--', ...words], '')}`;
  }
  return `${problem} See: mcp-doctor ${command ? `${name} ` : ''}--help`;
}

function corrected(word: string, typo: string, meant: string): string {
  return word === typo || word.startsWith(`${typo}=`) ? meant + word.slice(typo.length) : word;
}

function suggest(problem: string, words: string[], lead = ' Did you mean:'): string {
  return `${problem}${lead}\n  ${shellLine(['mcp-doctor', ...maskCommand(words, createMask(process.env, words))])}`;
}

function withDashes(command: Command | undefined, args: string[]): string[] {
  return args.toSpliced(firstOperand(command, args) ?? args.length, 0, '--');
}

/** The first word that is neither an option of ours nor its value, unless an unknown option comes before it. */
function firstOperand(command: Command | undefined, args: string[]): number | undefined {
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    if (!word.startsWith('-')) return at;
    const option = command?.options.find(({ long, short }) => [long, short].includes(word.split('=')[0]));
    if (!option) return undefined;
    if (option.required && !word.includes('=')) at++;
  }
  return undefined;
}
