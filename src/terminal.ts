import { homedir } from 'node:os';
import { createInterface } from 'node:readline/promises';
import { Writable } from 'node:stream';
import chalk from 'chalk';
import yoctoSpinner from 'yocto-spinner';
import { POLL } from './model/timing.js';
import type { View } from './render/report.js';
import { clip } from './text/format.js';
import { visible } from './text/visible.js';

const DEFAULT_COLUMNS = 80;
const WIDEST_COLUMNS = 110;
const NARROWEST_COLUMNS = 40;

export interface Progress {
  show(text: string): void;
  stop(): void;
}

/** Describes stdout to the renderers. */
export function currentView(): View {
  // chalk knows FORCE_COLOR, but not NO_COLOR.
  if (process.env.NO_COLOR && !process.env.FORCE_COLOR) chalk.level = 0;
  const width = Math.max(NARROWEST_COLUMNS, Math.min(process.stdout.columns || DEFAULT_COLUMNS, WIDEST_COLUMNS));
  return { width, isTerminal: process.stdout.isTTY === true, home: homedir() };
}

/** A spinner on stderr. Where that is no terminal, a long run gets a line now and then. */
export function startProgress(): Progress {
  if (!process.stderr.isTTY || process.env.TERM === 'dumb') return startPlainProgress();
  const spinner = yoctoSpinner({ handleSignals: false }).start();
  return {
    show(text) {
      spinner.text = clip(visible(text), (process.stderr.columns || DEFAULT_COLUMNS) - 3);
    },
    stop: () => void spinner.stop(),
  };
}

function startPlainProgress(): Progress {
  let latest = '';
  const timer = setInterval(
    () => latest && process.stderr.write(`mcp-doctor: ${clip(visible(latest), 200)}\n`),
    POLL.plainProgress,
  ).unref();
  return {
    show(text) {
      latest = text;
    },
    stop: () => clearInterval(timer),
  };
}

/** Runs work that winds down by itself on Ctrl-C. A second Ctrl-C ends the program. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.once(signal, abort);
  try {
    return await work(controller.signal);
  } finally {
    for (const signal of signals) process.off(signal, abort);
  }
}

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Anything but a yes is a no, Ctrl-C and Ctrl-D too. */
export async function ask(question: string): Promise<boolean> {
  return /^y(?:es)?$/i.test(await askValue(`${question} [y/N] `, false));
}

/** Ctrl-C and Ctrl-D give an empty answer. */
export async function askValue(question: string, isSecret: boolean): Promise<string> {
  // Readline turns the terminal's own echo off, and echoes to its output, which for a secret goes nowhere.
  const output = isSecret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const prompt = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  if (isSecret) process.stderr.write(question);
  const closed = new Promise<string>((resolve) => prompt.once('close', () => resolve('')));
  const answer = await Promise.race([prompt.question(question).catch(() => ''), closed]);
  prompt.close();
  if (isSecret) process.stderr.write('\n');
  return answer.trim();
}
