import type { Code } from '../../model/codes.js';
import type { EntryMistake, EnvironmentGap, HostFailure, MistakeCode, Setting } from '../../model/events.js';
import { settingLabel } from '../../model/fields.js';
import type { Change } from '../../model/finding.js';
import type { History } from '../../record/history.js';
import { withoutWatcher } from '../../runtimes/node/options.js';
import { capitalize, listed, localTime } from '../../text/format.js';
import { showsRefusedCredential } from './causes/credentials.js';
import { askFor } from './causes/entry-values.js';
import { placeholdersIn, unfilledValues } from './causes/placeholder.js';
import type { Candidate } from './rule.js';
import { fixWith, type Rule, type RuleGroup, raise } from './rule.js';
import { commandAfter } from './wording.js';

function mistake(code: MistakeCode & Code, meaning: string, remedy: string): Rule<EntryMistake> {
  const word = ({ problem }: EntryMistake) => ({ headline: problem, summary: `The entry has a mistake: ${problem}.` });
  return {
    code,
    meaning,
    remedy,
    word,
    liesWithMachine: code === 'not-approved',
    fix: ({ fix = remedy, edits }) => fixWith(fix, edits && { kind: 'entry-text', edits }),
  };
}

const MISTAKES = [
  mistake(
    'invalid-entry',
    'A field of the entry is missing, has the wrong type, or is not one that the host reads.',
    '"command" is one string, and "args" is a list of strings.',
  ),
  mistake(
    'wrong-file',
    'The entry is in a file from which its host reads no servers.',
    'Move it to a file that the host reads.',
  ),
  mistake(
    'refused-syntax',
    'The file has a comment, a trailing comma or a byte order mark, which this host refuses.',
    'Remove it.',
  ),
  mistake(
    'misspelt-field',
    'A field is nearly one that the host reads, and the host ignores it in silence.',
    'Rename it.',
  ),
  mistake(
    'duplicate-name',
    'A name stands twice in one file, and only the last counts.',
    'If they are lists of servers, merge them into one. Otherwise rename or remove one of them.',
  ),
  mistake(
    'not-approved',
    'The host waits for you to approve this server or to trust its folder.',
    'Start the host in this folder, and answer its question.',
  ),
  mistake('wrong-key', 'The servers stand under a key that this host does not read.', 'Rename the key.'),
  mistake(
    'unset-variable',
    'The entry uses a variable that has no value.',
    'Set the variable where the host starts, or write the value into the entry.',
  ),
  mistake(
    'unreadable-setting',
    'The host keeps a setting of the server encrypted, so a check cannot start it.',
    'Read its last run with `mcp-doctor report NAME`.',
  ),
  mistake(
    'helper-failed',
    "The command that should print the entry's headers failed.",
    'Run it in a terminal. It has to print one JSON object of texts, within ten seconds.',
  ),
  mistake('missing-env-file', "The entry's envFile cannot be read.", 'Create the file, or correct its path.'),
  mistake(
    'stale-wrapper',
    'The entry starts mcp-doctor or Node from a place where it is not.',
    'Run `mcp-doctor wrap` again to renew the path, or `mcp-doctor unwrap`.',
  ),
];

function mayExplainFailure({ code, fatal }: EntryMistake, run: History): boolean {
  if (code === 'helper-failed') return [401, 403].includes(run.latest('http-fault')?.status ?? 0);
  return code === 'misspelt-field' && !fatal && run.life.exit !== undefined && !run.life.hangUp;
}

const hostEnvironment: Rule<EnvironmentGap> = {
  code: 'host-environment',
  meaning: "The server starts with the terminal's environment, and fails with the host's.",
  remedy: 'Set what differs under "env" in the entry.',
  word({ host, variables, pathEntry, isUntried }) {
    if (isUntried) {
      const headline = `${host} does not pass on this terminal's ${listed(variables)}`;
      return { headline, message: `The server looked for ${listed(variables)}, and ${headline}.` };
    }
    const missing = variables
      .map((name) => (name === 'PATH' && pathEntry ? `${pathEntry} in PATH` : name))
      .join(' and ');
    return {
      headline: `it needs this terminal's ${missing}`,
      summary: `It starts once it has ${missing}, which this terminal has.`,
      message: `It starts once it has ${missing}, and fails with the environment that ${host} is expected to give it.`,
    };
  },
  fix({ variables, pathEntry }, { run, command }) {
    if (variables.length > 1 || !pathEntry)
      return askFor(
        `Set ${listed(variables)} under "env" in the entry, as in your terminal.${variables.length > 1 ? ' It may not need them all.' : ''}`,
        variables.map((name) => ({ field: { name } })),
      );
    const program = `${pathEntry}/${command[0]}`;
    if (run.latest('spawn-error'))
      return fixWith(`Put the program's full path in the command: ${program}`, {
        kind: 'words',
        at: 0,
        remove: 1,
        insert: [program],
      });
    return fixWith(`Set PATH under "env" in the entry, with ${pathEntry} first.`, {
      kind: 'path-entry',
      folder: pathEntry,
    });
  },
};

const launcherTookStdin: Rule<Change> = {
  code: 'launcher-took-stdin',
  meaning: 'The command runs the server under a watcher that reads stdin itself, and so takes the requests.',
  remedy: 'Start the server without the watcher.',
  word: () => ({ headline: 'tsx watch reads stdin itself, and restarts the server on each request' }),
  fix: (change, context) => fixWith(`Remove watch from the entry: ${commandAfter(context, change)}`, change),
};

const keyInBrackets: Rule<Setting[]> = {
  code: 'key-in-brackets',
  castsDoubt: true,
  liesInEntry: true,
  meaning: "A real key stands between a placeholder's angle brackets, which the server takes for a part of it.",
  remedy: 'Remove the brackets < and > around the key.',
  word(settings) {
    const headline = `${listed(settings.map(settingLabel))} still has the brackets < and > around its key`;
    return { headline, message: `${capitalize(headline)}.`, evidence: '' };
  },
  fix: (settings) =>
    fixWith(
      `Remove < and > around the key in ${listed(settings.map(settingLabel))}.`,
      ...settings.map(
        ({ field }): Change => ({
          kind: 'in-field',
          field,
          replacements: [
            ['<', ''],
            ['>', ''],
          ],
        }),
      ),
    ),
};

const failsInHost: Rule<HostFailure> = {
  code: 'fails-in-host',
  castsDoubt: true,
  meaning: 'The server failed in its host, and the check did not meet that failure.',
  remedy: 'Watch it fail there with `mcp-doctor record NAME`.',
  word({ host, headline, evidence, failedAt, differences }) {
    const differs = differences.length > 0 ? ` What differs: ${differences.join('; ')}.` : '';
    return {
      headline: `works here, fails in ${host}: ${headline}`,
      evidence,
      message: `It failed in ${host} at ${localTime(failedAt)}, and this check did not meet that failure.${differs}`,
    };
  },
  fix: ({ fix }) => fix,
};

function fromCommand(run: History): Candidate[] {
  const watcher = withoutWatcher(run.start.command);
  const settings = run.latest('settings')?.settings ?? [];
  const placeholders = placeholdersIn({ settings });
  const bracketed = settings.filter(({ isInBrackets }) => isInBrackets);
  const isRefused = bracketed.length > 0 && showsRefusedCredential(run);
  return [
    ...(bracketed.length > 0
      ? [raise(keyInBrackets, run, bracketed, run.start, { at: -1, explainsCause: isRefused })]
      : []),
    ...(watcher
      ? [
          raise(launcherTookStdin, run, watcher, run.start, {
            explainsCause: !run.life.exit?.code || run.life.hangUp !== undefined,
          }),
        ]
      : []),
    ...(placeholders.length > 0 ? [raise(unfilledValues, run, placeholders, run.start, { at: -1 })] : []),
  ];
}

export const entries: RuleGroup = {
  title: 'Config entry',
  rules: [...MISTAKES, hostEnvironment, launcherTookStdin, keyInBrackets, failsInHost],
  detect: (run) => [
    // A fatal mistake comes before anything that the server did.
    ...run.all('entry-mistake').map((seen, index, all) =>
      raise(MISTAKES.find(({ code }) => code === seen.code) as Rule<EntryMistake>, run, seen, seen, {
        verdict: seen.fatal ? 'spawn-failed' : seen.code === 'unreadable-setting' ? 'inconclusive' : 'healthy',
        // A host's log does not say where the entry is.
        site: seen.file ? { line: { file: seen.file, line: seen.line } } : undefined,
        at: index - all.length - 1,
        key: seen.problem,
        // A misspelt field is likely why the server then failed.
        explainsCause: mayExplainFailure(seen, run),
        effect: 'not-started',
        stops: seen.fatal,
      }),
    ),
    ...run.all('environment-gap').map((gap) =>
      raise(hostEnvironment, run, gap, gap, {
        likely: gap.isUntried,
        explainsCause: true,
      }),
    ),
    ...fromCommand(run),
    ...run
      .all('host-failure')
      .map((failure) => raise(failsInHost, run, failure, failure, { at: -Infinity, isLooseEnd: true })),
  ],
};
