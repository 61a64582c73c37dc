import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import which from 'which';
import type { CheckTarget } from '../../check/target.js';
import { isWholeCommandLine } from '../../hosts/common.js';
import { languageOfFile } from '../../runtimes/index.js';

/** Why a start would fail, as far as the disk shows without trying it. */
export function whyUnstartable(target: CheckTarget): { problem: string; fix: string | undefined } | undefined {
  const problem = missingPart(target);
  return problem === undefined ? undefined : { problem, fix: adviceFor(target) };
}

function missingPart({ launch: { command, cwd, env } }: CheckTarget): string | undefined {
  const [program = '', script = ''] = command;
  if (!existsSync(cwd)) return `its folder ${cwd} does not exist`;
  if (/\$\{/.test(program + script)) return undefined;
  const isFound = which.sync(/[/\\]/.test(program) ? resolve(cwd, program) : program, {
    path: env.PATH,
    nothrow: true,
  });
  if (!isFound) return `its program ${program} is missing, cannot be run, or is not on the host's PATH`;
  const isScript =
    languageOfFile(script) && (isAbsolute(script) || /[/\\]/.test(script)) && !/^[@-]|:\/\//.test(script);
  return isScript && !existsSync(resolve(cwd, script))
    ? `its script ${script} does not exist, seen from ${cwd}`
    : undefined;
}

function adviceFor({ launch }: CheckTarget): string | undefined {
  const [program = '', script = ''] = launch.command;
  if (isWholeCommandLine(program)) return 'Keep only the program in "command", and move the rest to "args".';
  return [program, script].some((word) => /^[~$%]/.test(word))
    ? 'No shell is there to expand ~ or a variable: write the path out in full.'
    : undefined;
}
