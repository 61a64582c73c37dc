import stripAnsi from 'strip-ansi';
import { expect } from 'vitest';
import { CLI, NODE, pythonOf, start } from './run.js';

const IN_A_TERMINAL = 'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))';

/** Runs the command in a real terminal. `answer` waits for the next question that holds the text, and types a line. */
export function startInTerminal(context, args, options) {
  const run = start([pythonOf(context), '-c', IN_A_TERMINAL, NODE, CLI, ...args], options);
  const screen = () => stripAnsi(run.stdout());
  let answered = 0;
  async function answer(question, text) {
    await expect.poll(() => screen().slice(answered)).toContain(question);
    answered = screen().length;
    run.child.stdin.write(`${text}\r`);
  }
  return { ...run, screen, answer };
}
