import type { Site } from '../../../model/finding.js';
import { showsSign } from '../../../runtimes/fatal-error.js';
import { siteOfOrigin, writerOf } from '../origins.js';
import { ARGUMENT_CAUSES } from './arguments.js';
import type { Cause, Explained, Failure } from './failure.js';
import { LAUNCH_CAUSES } from './launch.js';
import { LOADING_CAUSES, runtimeTooOld } from './loading.js';
import { PATH_CAUSES, RESOURCE_CAUSES, refusedCredentials } from './resources.js';
import { missingVariable, refusedVariable, withheldVariable } from './variables.js';
import { WINDOWS_CAUSES } from './windows.js';

/** The first that matches wins, so the specific come before the general. */
export const CAUSES: Cause[] = [
  ...WINDOWS_CAUSES,
  ...LAUNCH_CAUSES,
  ...LOADING_CAUSES,
  missingVariable,
  withheldVariable,
  ...RESOURCE_CAUSES,
  ...ARGUMENT_CAUSES,
  refusedVariable,
  refusedCredentials,
  ...PATH_CAUSES,
];

/** The error's own message decides. Only if that shows nothing do the lines around it count. */
export function findCause(failure: Explained): Cause | undefined {
  const { error, run, installation } = failure;
  const widened = { ...failure, error: { ...error, message: error.quote.join('\n') } };
  const fits = (candidate: Cause, one: Explained): boolean =>
    (showsSign(candidate.code, one.error, run.start.command) || (candidate.matches?.(one) ?? false)) &&
    (candidate.requires?.(one) ?? true);
  const found =
    CAUSES.find((candidate) => fits(candidate, failure)) ?? CAUSES.find((candidate) => fits(candidate, widened));
  // Many packages run on an older runtime than they declare, so that only counts for an error of the language itself.
  const isLanguageError =
    /^(?:Syntax|Type|Reference|Attribute|Name|Import)Error$/.test(error.type ?? '') && error.runtime;
  return installation.tooOld && isLanguageError && (!found || /syntax|module|esm/.test(found.code))
    ? runtimeTooOld
    : found;
}

export function siteOfFailure({ run, error }: Failure): Site {
  const crash = run.all('origin').find(({ via }) => via === 'crash');
  if (crash) return siteOfOrigin(crash);
  if (!error) return {};
  const printed =
    error.stream === 'stdout' && error.frames.length === 0 ? siteOfOrigin(writerOf(run, error.line)) : undefined;
  const missingImport = /^Cannot find package ('[^']+')/.exec(error.message)?.[1];
  const isLaunchers = error.runtime?.launcher && !error.runtime.language;
  return {
    stacks: [error.frames],
    runtime: error.runtime?.id,
    ...printed,
    clue: missingImport ?? (isLaunchers ? undefined : error.line),
  };
}
