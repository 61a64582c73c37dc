import type { Site } from '../../../model/finding.js';
import type { History } from '../../../record/history.js';
import { isBug, showsSign } from '../../../runtimes/fatal-error.js';
import { siteOfOrigin, writerOf } from '../origins.js';
import type { Candidate, Details } from '../rule.js';
import { raise } from '../rule.js';
import { ARGUMENT_CAUSES } from './arguments.js';
import type { Cause, Failure } from './cause.js';
import { nearbyText } from './cause.js';
import { LAUNCH_CAUSES } from './launch.js';
import { LOADING_CAUSES } from './loading.js';
import { NETWORK_CAUSES } from './network.js';
import { placeholder } from './placeholder.js';
import { RESOURCE_CAUSES } from './resources.js';
import { VARIABLE_CAUSES } from './variables.js';
import { WINDOWS_CAUSES } from './windows.js';

/** The order is only that of docs/codes.md. */
export const CAUSES: Cause[] = [
  ...WINDOWS_CAUSES,
  placeholder,
  ...LAUNCH_CAUSES,
  ...LOADING_CAUSES,
  ...VARIABLE_CAUSES,
  ...ARGUMENT_CAUSES,
  ...NETWORK_CAUSES,
  ...RESOURCE_CAUSES,
];

/** Every cause for which this failure has evidence. */
export function proposeCauses(failure: Failure, details: Details): Candidate[] {
  return CAUSES.flatMap((rule) => {
    const evidence = evidenceFor(rule, failure);
    const likely = evidence?.basis === 'fact' && rule.isInferred?.(failure);
    return evidence
      ? raise(rule, failure.run, failure, {
          stage: rule.stage,
          explains: rule.explains,
          likely,
          ...evidence,
          ...details,
        })
      : [];
  });
}

function evidenceFor(rule: Cause, failure: Failure): Pick<Candidate, 'basis' | 'isNearby'> | undefined {
  const { error, run } = failure;
  // A host meets refused connections, locks and missing paths too, so only the server's own words count for those.
  if (run.start.isSpeakerUnknown && rule.stage === 'resources' && rule.code !== 'address-in-use') return undefined;

  if (rule.shownBy?.(failure)) return { basis: 'fact' };
  const hasSign = (one: Failure): boolean => showsSign(rule.code, one.error, run.start.command);
  const isAllowed = (one: Failure): boolean => rule.requires?.(one) ?? true;
  if (error.runtime && hasSign(failure) && isAllowed(failure)) return { basis: 'fact' };
  // The language has said what kind of error this is, and words in its message do not overrule that.
  if (error.line === '' || isBug(error)) return undefined;
  const isSuggested = (one: Failure): boolean => (hasSign(one) || rule.suggestedBy?.(one) === true) && isAllowed(one);
  if (isSuggested(failure)) return { basis: 'phrase' };
  return isSuggested({ ...failure, error: { ...error, message: nearbyText(failure) } })
    ? { basis: 'phrase', isNearby: true }
    : undefined;
}

export function siteOfFailure({ run, error, exit }: Failure): Site {
  const crash = run.all('origin').find(({ via }) => via === 'crash');
  if (crash) return siteOfOrigin(crash);
  // The last thing that a server logged need not be near where it ended.
  if (!error.isError) return siteOfExit(run, exit?.code);
  const printed =
    error.stream === 'stdout' && error.frames.length === 0 ? siteOfOrigin(writerOf(run, error.line)) : undefined;
  const [, name, file] =
    /^Cannot find (?:package ('[^']+')|module '[^']*(\/[^/']+)' imported)/.exec(error.message) ?? [];
  const isLaunchers = error.runtime?.launcher && !error.runtime.language;
  return {
    stacks: [error.frames],
    runtime: error.runtime?.id,
    ...printed,
    clue: name ?? file ?? (isLaunchers ? undefined : error.line),
    isThrown: !name && !file,
  };
}

/** A library that exits with 0 has only run to its end, which says nothing of why. */
function siteOfExit(run: History, status: number | null | undefined): Site {
  const { file, line, runtime } =
    run.all('attempt').find(({ kind, subject }) => kind === 'exit' && subject === `${status}`) ?? {};
  const isInstalled = ['site-packages', 'node_modules'].some((folder) => file?.includes(folder));
  return file && line && (status !== 0 || !isInstalled) ? { stacks: [[{ file, line }]], runtime } : {};
}
