import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { diagnose } from '../diagnose/diagnose.js';
import { isAutomatic } from '../model/finding.js';
import { predictSpawnError } from '../platform/spawn-problem.js';
import { spawnErrorEvent, startEvent } from '../record/files/start-event.js';
import { History } from '../record/history.js';
import { languageOf, languageOfFile, launcherOf } from '../runtimes/index.js';
import type { Mask } from '../text/secrets.js';
import { badPathsIn, projectAround } from './facts/survey.js';
import type { CheckTarget } from './target.js';

/** Why a start would fail, as far as the disk shows without trying it. It is diagnosed as a real start would be. */
export function whyUnstartable(
  { launch, home, name }: CheckTarget,
  mask: Mask,
): { problem: string; fix: string | undefined; canFix: boolean } | undefined {
  const { command, cwd } = launch;
  const [program = '', script = ''] = command;
  // A variable that has no value here is a mistake of its own.
  if (/\$\{/.test(program + script) && existsSync(cwd)) return undefined;
  const errno = predictSpawnError(launch);
  const isScript =
    languageOfFile(script) !== undefined &&
    languageOfFile(script) === languageOf([program]) &&
    !/^[@-]|:\/\//.test(script);
  const isScriptMissing = isScript && !launcherOf(command) && !existsSync(resolve(cwd, script));
  if (!errno && !isScriptMissing) return undefined;
  const run = new History(startEvent(launch, { client: 'check', startedAt: 0, name }, mask));
  run.apply(
    errno
      ? spawnErrorEvent(launch, errno, mask)
      : { type: 'spawn-error', t: 0, errno: 'ENOENT', problem: { kind: 'missing-script', script: mask(script) } },
  );
  run.apply({
    type: 'installation',
    t: 0,
    badPaths: badPathsIn(launch, mask, home),
    project: errno ? undefined : projectAround(resolve(cwd, script)),
  });
  const { headline, fix, findings } = diagnose(run);
  return { problem: headline, fix, canFix: findings[0]?.fix.changes.some(isAutomatic) ?? false };
}
