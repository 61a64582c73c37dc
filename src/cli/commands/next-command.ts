import { resolve } from 'node:path';
import { projectAround } from '../../check/facts/survey.js';
import type { CheckTarget } from '../../check/target.js';
import type { DiagnosedRun } from '../../render/report.js';
import { isBuiltFirst } from '../../runtimes/index.js';
import { createMask, MASKED, maskCommand, secretsUnderKeys } from '../../text/secrets.js';
import { shellLine } from '../../text/shell.js';
import type { CallOptions } from './calls.js';
import type { CheckFlags } from './selection.js';

// The commands that a report suggests, with the options of the check that made it.

/** A command with a masked word would not work as it is shown. */
export function withFixCommand(run: DiagnosedRun, words: string[], root: string): DiagnosedRun {
  const canFix = run.diagnosis.findings.some(({ role, fix }) => role === 'cause' && fix.changes.length > 0);
  if (!canFix) return run;
  const isWhole = !words.some((word) => word.includes(MASKED));
  return {
    ...run,
    fixCommand: isWhole
      ? shellLine(['mcp-doctor', 'fix', ...buildFlags(run, root), ...words])
      : 'this command again, with fix in place of check',
  };
}

/** `fix` edits no compiled server unless it knows how to build it. */
function buildFlags({ diagnosis: { findings, command } }: DiagnosedRun, root: string): string[] {
  const edit = findings
    .flatMap(({ role, fix }) => (role === 'cause' ? fix.changes : []))
    .find((change) => change.kind === 'source');
  if (!edit || !isBuiltFirst(edit.file, command)) return [];
  const build = projectAround(resolve(root, edit.file))?.build;
  return ['--build', build ? shellLine(build) : 'YOUR BUILD COMMAND'];
}

export function flagsOf(options: CheckFlags, { secrets }: Pick<CheckTarget, 'secrets'>): string[] {
  const { host, env = {}, cwd, timeout } = options;
  const flags = [
    ...(host ? ['--host', host.id] : []),
    ...Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]),
    ...(cwd === undefined ? [] : ['--cwd', cwd]),
    ...(timeout === undefined ? [] : ['--timeout', timeout % 1000 === 0 ? `${timeout / 1000}s` : `${timeout}ms`]),
    ...callFlags(options),
  ];
  return maskCommand(flags, createMask({ ...secrets, ...env }, [], secretsUnderKeys(options.call)));
}

function callFlags({ call = [], calls, exercise, scan }: CallOptions): string[] {
  return [
    ...call.flatMap(({ name, arguments: values }) => [
      '--call',
      name,
      ...(values ? ['--args', JSON.stringify(values)] : []),
    ]),
    ...(calls === undefined ? [] : ['--calls', calls]),
    ...(exercise ? ['--exercise'] : []),
    ...(scan ? ['--scan'] : []),
  ];
}
