import { hostWithId } from '../../hosts/index.js';
import type { History } from '../../record/history.js';
import { nameWord, shellLine } from '../../text/shell.js';
import { Attempts } from './causes/attempts.js';
import { isLocalNetwork, isMac, isProtected, localNetwork, protectedFolder } from './causes/mac.js';
import type { Candidate, Rule, RuleGroup } from './rule.js';
import { raise } from './rule.js';

// Faults that only show under a host that starts its servers in a way of its own.

const FIRST_FREE_PORT = 32_768;

const stderrBlocks: Rule<string | undefined> = {
  code: 'stderr-blocks',
  meaning: 'The server writes more to stderr before it answers than a pipe holds, and its host does not read stderr.',
  remedy: 'Make the server log less, or put the proxy before it, which reads stderr: mcp-doctor wrap.',
  word: (size, { run }) => ({
    headline: `it writes ${size} to stderr before it answers, and blocks there, as ${hostWithId(run.start.host)?.label} does not read stderr`,
  }),
  fix: (_size, { run }) =>
    `Make the server log less. Or put the proxy before it, which reads stderr: ${shellLine(['mcp-doctor', 'wrap', nameWord(run.start.name)])}`,
};

const secondCopy: Rule<string> = {
  code: 'second-copy',
  meaning: 'The server holds a port or a lock, and its host is reported to start a second copy of each server.',
  remedy:
    'If it works in chat and fails in Cowork or Code sessions, let it choose a free port, or turn that feature of it off.',
  word: (held, { run }) => ({
    headline: `it holds ${held}, so the second copy that ${hostWithId(run.start.host)?.label} is reported to start would likely fail`,
  }),
};

/** A check has the terminal's macOS permissions, so it can only warn from the entry's own paths and addresses. */
function macGrantWarnings(run: History): Candidate[] {
  const host = hostWithId(run.start.host);
  if (!isMac(run) || run.start.client !== 'check' || !host?.quirks?.includes('lacks-mac-grants')) return [];
  const values = [...run.start.command, ...(run.latest('settings')?.settings ?? []).map(({ value }) => value)];
  const warn = ({ code, meaning, remedy }: Rule<never>, value: string | undefined, what: string): Candidate[] => {
    const headline = `it uses ${value}, and macOS may deny the servers of ${host.label} ${what}, which this terminal has`;
    return value
      ? [raise({ code, meaning, remedy, word: () => ({ headline }) }, run, value, value, { isLooseEnd: true })]
      : [];
  };
  return [
    ...warn(protectedFolder, values.find(isProtected), 'that protected folder'),
    ...warn(localNetwork, values.find(isLocalNetwork), 'the local network'),
  ];
}

export const hostHabits: RuleGroup = {
  title: 'Host',
  rules: [stderrBlocks, secondCopy],
  detect(run) {
    const blocked = run.remark('stderr-blocks');
    const port = new Attempts(run).ports.find((one) => (one.port ?? Infinity) < FIRST_FREE_PORT)?.port;
    const held = port
      ? `port ${port}`
      : run.all('attempt').findLast(({ kind }) => kind === 'lock')?.outcome === 'held'
        ? 'a lock'
        : undefined;
    const startsTwo = hostWithId(run.start.host)?.quirks?.includes('starts-two-copies');
    return [
      ...(blocked
        ? [
            raise(stderrBlocks, run, blocked.detail, blocked, {
              verdict: 'no-response',
              effect: 'timeout',
              stops: true,
              at: blocked.t,
            }),
          ]
        : []),
      ...macGrantWarnings(run),
      ...(held && startsTwo ? [raise(secondCopy, run, held, run.start, { likely: true, isLooseEnd: true })] : []),
    ];
  },
};
