import { once } from 'node:events';
import { homedir } from 'node:os';
import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import chalk from 'chalk';
import wrapAnsi from 'wrap-ansi';
import yoctoSpinner from 'yocto-spinner';
import { PATIENCE, POLL } from '../model/timing.js';
import { wrapText } from '../render/layout.js';
import type { View } from '../render/report.js';
import { clip } from '../text/format.js';
import { visible } from '../text/visible.js';
import { parseJson } from '../wire/message.js';

const DEFAULT_COLUMNS = 80;
const WIDEST_COLUMNS = 110;
const NARROWEST_COLUMNS = 40;

export interface Progress {
  show(text: string): void;
  /** Writes lines that stay, above the spinner. */
  print(lines: string[]): void;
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
    print(lines) {
      spinner.stop();
      printLines(lines);
      spinner.start();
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
    print: printLines,
    stop: () => clearInterval(timer),
  };
}

function printLines(lines: string[]): void {
  process.stderr.write(`${lines.join('\n')}\n`);
}

const stop = new AbortController();

/** Runs work that winds down by itself on Ctrl-C, or when the terminal closes. A second Ctrl-C ends the program. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const abort = (): void => stop.abort();
  process.once('SIGINT', abort).once('SIGTERM', abort).on('SIGHUP', abort);
  try {
    return await work(stop.signal);
  } finally {
    process.off('SIGINT', abort).off('SIGTERM', abort).off('SIGHUP', abort);
  }
}

/** For a wait that the user may end with Enter. Gives the step that stops listening. */
export function onEnter(listener: () => void): () => void {
  const reader = canAsk() ? createInterface({ input: process.stdin, terminal: false }) : undefined;
  reader?.on('line', listener).on('error', () => {});
  return () => reader?.close();
}

export function canAsk(): boolean {
  return process.stdin.isTTY === true && process.stderr.isTTY === true;
}

/** Anything but a yes is a no. */
export async function ask(question: string): Promise<boolean> {
  return /^y(?:es)?$/i.test(await readAnswer(`${question} [y/N] `, false));
}

/** The number is not echoed, since a key is easily pasted at the wrong question. */
export async function askChoice(question: string, choices: string[]): Promise<string | undefined> {
  const list = choices.map((choice, at) => `    ${at + 1}  ${visible(choice)}\n`).join('');
  process.stderr.write(`${wrapText(`${question.trim()}:`, currentView().width, 2).join('\n')}\n${list}`);
  return choices[Number(await readAnswer('  Its number (Enter skips): ', true)) - 1];
}

/** A value of several lines is taken whole if it is a key file or JSON. Any other is refused, and asked for again. */
export async function askValue(question: string, isSecret: boolean): Promise<string> {
  const answer = await readAnswer(question, isSecret);
  if (!answer.includes('\n') || answer.startsWith('-----BEGIN') || parseJson(answer)) return answer;
  process.stderr.write('  That paste had several lines, and none was taken. Paste the value as one line.\n');
  return askValue(question, isSecret);
}

/** Ctrl-C, Ctrl-D and a closed terminal end the whole run. From then on, every answer is empty. */
async function readAnswer(question: string, isSecret: boolean): Promise<string> {
  if (stop.signal.aborted) return '';
  const rows = wrapAnsi(question.trimEnd(), currentView().width - 4, { trim: false }).split('\n');
  const prompt = `${rows.map((row, at) => (at === 0 ? row : `  ${row.trim()}`)).join('\n')} `;
  // Readline turns the terminal's own echo off, and echoes to its output, which for a secret goes nowhere.
  const output = isSecret ? new Writable({ write: (_chunk, _encoding, done) => done() }) : process.stderr;
  const reader = createInterface({
    input: process.stdin,
    output,
    prompt,
    terminal: true,
    historySize: 0,
    signal: stop.signal,
  });
  const lines: string[] = [];
  const interrupt = (): void => stop.abort();
  reader
    .on('line', (line) => lines.push(line))
    .on('close', interrupt)
    .on('error', interrupt);
  if (isSecret) process.stderr.write(prompt);
  else reader.prompt();

  await once(reader, 'line', { signal: stop.signal }).catch(() => {});
  // The rest of a paste follows its first line at once, and must not answer the next question.
  for (let seen = 0; seen < lines.length; await sleep(PATIENCE.paste)) seen = lines.length;
  const answer = [...lines, reader.line].join('\n').trim();
  reader.off('close', interrupt).close();
  if (isSecret || stop.signal.aborted) process.stderr.write('\n');
  return stop.signal.aborted ? '' : answer;
}
