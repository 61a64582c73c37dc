import { isAbsolute } from 'node:path';
import type { Code } from '../../model/codes.js';
import type { SpawnProblem } from '../../model/events.js';
import type { Fix } from '../../model/finding.js';
import { languageOfFile, runtimesOf } from '../../runtimes/index.js';
import { NODE_INSTALL } from '../../runtimes/npm.js';
import { SHELL_WORDS } from '../../runtimes/shell.js';
import { baseName, clip, listed } from '../../text/format.js';
import { MASKED } from '../../text/secrets.js';
import { shellLine, shellWord, splitWords } from '../../text/shell.js';
import { mendPath } from './bad-paths.js';
import { askFor } from './causes/entry-values.js';
import { fixMissingScript } from './causes/loading.js';
import { wrongProcessor } from './causes/mac.js';
import { type FindingContext, fixWith, type Rule, type RuleGroup, raise } from './rule.js';

type Problem<Kind> = SpawnProblem & { kind: Kind; program: string; errno: string };

const ASSIGNMENT = /^([A-Za-z_]\w*)=(.*)$/s;

function spawnRule<Kind extends SpawnProblem['kind'] & Code>(
  code: Kind,
  rule: Pick<Rule<Problem<Kind>>, 'meaning' | 'remedy' | 'fix'> & {
    says(problem: Problem<Kind>, context: FindingContext<unknown>): [headline: string, evidence: string];
  },
): Rule<Problem<Kind>> {
  const word: Rule<Problem<Kind>>['word'] = (problem, context) => {
    const [headline, found] = rule.says(problem, context);
    // A log's or a paste's own error is quoted as it was given.
    const evidence = (!found.startsWith('PATH=') && context.run.latest('spawn-error')?.quote) || found;
    const effectNote = `spawn ${problem.program} ${problem.errno}, or -32000 Connection closed through a wrapper.`;
    return { headline, evidence, effectNote, summary: `The command could not be started: ${headline}.` };
  };
  return { ...rule, code, word, liesWithMachine: code === 'command-not-found' };
}

const RULES = [
  spawnRule('command-not-found', {
    meaning: 'The program is not on the PATH that the client uses.',
    remedy:
      "Install it as the server's README says, since its package may have another name. If it is installed, put its full path in the command.",
    says: ({ program, path }) => [
      `${program || 'the program'} is not on the PATH`,
      path ? `PATH=${clip(path, 600)}` : `spawn ${program} ENOENT`,
    ],
    fix: ({ nearby, program }, context) =>
      nearby
        ? fixWith(`There is one at ${nearby}. If that is the one, put its full path in the command.`, {
            kind: 'words',
            at: 0,
            remove: 1,
            insert: [nearby],
          })
        : (moveAssignments(context.command) ??
          mendPath(context) ??
          notAProgram(program, context) ??
          installing(program, context)),
  }),
  spawnRule('program-missing', {
    meaning: 'There is no file at the path that the command gives.',
    remedy: 'Correct the path, and make it absolute. No shell expands ~ or variables in it.',
    says: ({ program, resolved }) => [`${program} does not exist`, `No file at ${resolved}`],
    fix: ({ program, successor }, context) =>
      (successor
        ? fixWith(`That version is no longer installed. Put the one that replaced it in "command": ${successor}`, {
            kind: 'words',
            at: 0,
            remove: 1,
            insert: [successor],
          })
        : undefined) ??
      moveAssignments(context.command) ??
      mendPath(context) ??
      (isAbsolute(program)
        ? askFor(`Put the place where ${baseName(program)} is in "command", in place of ${program}.`, [
            { field: { at: 0 } },
          ])
        : undefined),
  }),
  spawnRule('command-has-arguments', {
    meaning: "A whole command line was given as the program's name.",
    remedy: 'Put only the program in "command", and each argument as its own string in "args".',
    says: ({ program }) => [
      `"${program}" is a whole command line, not a program`,
      `No program is named ${shellWord(program)}`,
    ],
    fix({ program }) {
      const insert = splitWords(program.replaceAll(MASKED, `'${MASKED}'`));
      const text = 'Put only the program in "command", and each argument as its own string in "args".';
      const more = ASSIGNMENT.test(program) ? ' Each NAME=VALUE before the program goes under "env".' : '';
      return fixWith(text + more, insert && { kind: 'words', at: 0, remove: 1, insert, isSplit: true });
    },
  }),
  spawnRule('not-executable', {
    meaning: 'The file may not be executed.',
    remedy: 'Run chmod +x on it, or start it through its interpreter.',
    says: ({ program, file, isFolder }) =>
      isFolder
        ? [`${program} is a folder, not a program`, file]
        : [`${program} is not executable`, `No permission to execute ${file}`],
    fix({ file, isFolder }) {
      if (isFolder) return 'Name the program or script inside it.';
      if (languageOfFile(file)?.language?.isCompiled)
        return 'That file is no program by itself. Build it and name the result, or start it through its own launcher.';
      if (/\.ps1$/i.test(file))
        return fixWith(
          'No host starts a PowerShell script by itself. Make powershell the command, with -NoLogo -NoProfile -File before the script.',
          { kind: 'words', at: 0, remove: 0, insert: ['powershell', '-NoLogo', '-NoProfile', '-File'] },
        );
      return fixWith(`Run ${shellLine(['chmod', '+x', file])}, or start it through its interpreter.`, {
        kind: 'executable',
        file,
      });
    },
  }),
  spawnRule('bad-shebang', {
    meaning: "The interpreter on the script's first line does not exist.",
    remedy: 'Correct that line. If it points into a virtual environment that has moved, create the environment again.',
    says: ({ program, shebang }) => [`${program} names an interpreter that does not exist`, shebang],
  }),
  spawnRule('crlf-shebang', {
    meaning: "The script has Windows line ends, so its interpreter's name ends in a carriage return.",
    remedy: 'Save the script with LF line ends (dos2unix FILE).',
    says: ({ program, shebang }) => [`${program} has Windows (CRLF) line ends`, shebang],
    fix: ({ file }) =>
      fixWith(`Save the script with LF line ends: ${shellLine(['dos2unix', file])}`, { kind: 'line-ends', file }),
  }),
  spawnRule('missing-cwd', {
    meaning: 'The working folder does not exist. Clients blame the program for it.',
    remedy: 'Correct the working folder, or create it.',
    says: (_problem, { run }) => [
      `the working folder ${run.start.cwd} does not exist`,
      `No folder at ${run.start.cwd}`,
    ],
  }),
  spawnRule('spawn-error', {
    meaning: 'The system refused to start the command.',
    remedy: 'Check that the program was built for this platform, and run it in a terminal.',
    says: ({ program, errno }) => [`${program} could not be started (${errno})`, `spawn ${program} ${errno}`],
    fix: ({ errno }) => (errno.endsWith('-86') ? `${wrongProcessor.meaning} ${wrongProcessor.remedy}` : undefined),
  }),
] as Rule<never>[];

const missingScript: Rule<Problem<'missing-script'>> = {
  code: 'missing-file',
  meaning: 'The script that the command names is not there.',
  remedy: 'Correct its path, and make it absolute.',
  word: ({ script }, { run }) => ({ headline: `its script ${script} does not exist, seen from ${run.start.cwd}` }),
  fix: (_problem, context) => fixMissingScript(context),
};

function notAProgram(program: string, { run }: FindingContext<unknown>): Fix | string | undefined {
  if (program.trim() !== program)
    return fixWith('Remove the space around the name in "command".', {
      kind: 'words',
      at: 0,
      remove: 1,
      insert: [program.trim()],
    });
  const isWindowsEntry = program === 'cmd' && /^(?:linux|darwin)/.test(run.start.versions.platform);
  return isWindowsEntry
    ? 'This entry is written for Windows. Take cmd and /c out, and make the next word the command.'
    : SHELL_WORDS.get(program);
}

function installing(program: string, { run }: FindingContext<unknown>): string | undefined {
  const install = /^node(?:js)?$/.test(program) ? NODE_INSTALL : runtimesOf([program])[0]?.install;
  const [system] = run.start.versions.platform.split(' ');
  const command = (system === 'darwin' || system === 'win32' ? install?.[system] : undefined) ?? install?.other;
  // A log or a paste does not show that the program is absent, only that the host did not find it.
  const where =
    run.start.client === 'text'
      ? `If it runs in your terminal, put its full path in "command". If not, install`
      : 'Install';
  return command && `${where} ${program} with \`${command}\`, and restart the host.`;
}

/** Only a shell takes NAME=VALUE before a program. */
function moveAssignments(command: string[]): Fix | undefined {
  const count = command.findIndex((word) => !ASSIGNMENT.test(word));
  if (count < 1) return undefined;
  const variables = command.slice(0, count).map((word) => {
    const [, name = '', value = ''] = ASSIGNMENT.exec(word) ?? [];
    return { kind: 'variable' as const, name, value };
  });
  const text = `Move ${listed(variables.map(({ name }) => name))} under "env" in the entry, and make ${command[count]} the command.`;
  // A secret reaches the rules masked.
  return variables.some(({ value }) => value.includes('***'))
    ? fixWith(text)
    : fixWith(text, { kind: 'words', at: 0, remove: count, insert: [] }, ...variables);
}

export const spawns: RuleGroup = {
  title: 'Spawn failed',
  rules: RULES,
  detect(run) {
    const failure = run.latest('spawn-error');
    const rule =
      failure?.problem.kind === 'missing-script'
        ? missingScript
        : RULES.find(({ code }) => code === failure?.problem.kind);
    if (!failure || !rule) return [];
    const { problem, errno, t } = failure;
    const site = 'shebang' in problem ? { line: { file: problem.file, line: 1 } } : undefined;
    const facts = { ...problem, errno, program: run.start.command[0] ?? '' } as never;
    return [
      raise(rule, run, facts, failure, { verdict: 'spawn-failed', site, at: t, effect: 'not-started', stops: true }),
    ];
  },
};
