import { isatty } from 'node:tty';
import { setFlagsFromString } from 'node:v8';
import { CommanderError } from 'commander';
import { useUsersShell } from '../platform/index.js';
import { createMask } from '../text/secrets.js';
import { messageOf } from '../text/usage-error.js';
import { visibleLines } from '../text/visible.js';
import { explainWrongCall } from './corrections.js';
import { createProgram } from './program.js';

const ROOT_FLAGS = ['-h', '--help', '-V', '--version'];

/** Runs one call. `server` holds the words after `--`, which are never ours to parse. */
export async function main(own: string[], server: string[] | undefined): Promise<void> {
  useUsersShell();
  // A command parses a few files and ends, so optimising a grammar would cost more than it saves.
  setFlagsFromString('--no-wasm-tier-up');
  setFlagsFromString('--no-wasm-dynamic-tiering');
  // A reader such as `head` may leave early, and a terminal may close.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  if (isatty(0)) process.stdin.on('error', () => {});
  const [first] = own;
  const meansProxy = first === undefined ? server !== undefined : first.startsWith('-') && !ROOT_FLAGS.includes(first);
  const words = meansProxy ? ['proxy', ...own] : own;
  const program = createProgram(server);
  try {
    if (words.length === 0 && process.stdin.isTTY && process.stdout.isTTY && process.stderr.isTTY) {
      process.exitCode = await (await import('./commands/guided.js')).guided();
      return;
    }
    await program.parseAsync(words.length > 0 ? words : ['--help'], { from: 'user' });
  } catch (error) {
    if (error instanceof CommanderError && error.exitCode === 0) return;
    const message = explainWrongCall(error, program, words, server) ?? messageOf(error);
    const mask = createMask(process.env, [...own, ...(server ?? [])]);
    process.stderr.write(`mcp-doctor: ${visibleLines(mask(message))}\n`);
    process.exitCode = 2;
  }
}
