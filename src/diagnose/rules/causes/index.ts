import type { Evidence } from '../../../model/evidence.js';
import type { Site } from '../../../model/finding.js';
import type { History } from '../../../record/history.js';
import { evidenceOfKind, knownMessageOf, showsSign } from '../../../runtimes/error-kind.js';
import { isBug } from '../../../runtimes/fatal-error.js';
import { siteOfOrigin, writerOf } from '../origins.js';
import type { Candidate, Details } from '../rule.js';
import { raise } from '../rule.js';
import { ARGUMENT_CAUSES } from './arguments.js';
import type { Cause, Failure } from './cause.js';
import { nearbyText } from './cause.js';
import { refusedCredentials } from './credentials.js';
import { LAUNCH_CAUSES } from './launch.js';
import { LOADING_CAUSES } from './loading.js';
import { MAC_CAUSES } from './mac.js';
import { NETWORK_CAUSES } from './network.js';
import { placeholder } from './placeholder.js';
import { RESOURCE_CAUSES } from './resources.js';
import { STATUS_CAUSES } from './service-status.js';
import { VARIABLE_CAUSES } from './variables.js';
import { WINDOWS_CAUSES } from './windows.js';

/** The order is only that of docs/codes.md. */
export const CAUSES: Cause[] = [
  ...WINDOWS_CAUSES,
  ...MAC_CAUSES,
  placeholder,
  ...LAUNCH_CAUSES,
  ...LOADING_CAUSES,
  ...VARIABLE_CAUSES,
  ...ARGUMENT_CAUSES,
  ...NETWORK_CAUSES,
  refusedCredentials,
  ...STATUS_CAUSES,
  ...RESOURCE_CAUSES,
];

/** Every cause for which this failure has evidence. */
export function proposeCauses(failure: Failure, details: Details, causes = CAUSES): Candidate[] {
  return causes.flatMap((rule) => {
    const direct = evidenceFor(rule, failure);
    const evidence = direct ?? nearbyWords(rule, failure);
    const likely = typeof evidence === 'object' && rule.isInferred?.(failure);
    const { stage, explains } = rule;
    return evidence
      ? raise(rule, failure.run, failure, evidence, { stage, explains, likely, isNearby: !direct, ...details })
      : [];
  });
}

function evidenceFor(rule: Cause, failure: Failure): Evidence | undefined {
  const { error, run } = failure;
  if (!mayBeServers(rule, run)) return undefined;
  const isAllowed = rule.requires?.(failure) ?? true;
  const ofKind = isAllowed ? evidenceOfKind(rule.code, error, run.start.command) : undefined;
  if (typeof ofKind === 'object') return ofKind;
  // The language has said what kind of error a mistake in the code is, and words in its message do not overrule that.
  const isSuggested = isAllowed && error.line !== '' && !isBug(error) && rule.suggestedBy?.(failure);
  return rule.shownBy?.(failure) || ofKind || (isSuggested ? error.line : undefined);
}

function nearbyWords(rule: Cause, failure: Failure): string | undefined {
  const { error, run } = failure;
  if (error.line === '' || isBug(error) || !mayBeServers(rule, run)) return undefined;
  const nearby = { ...failure, error: { ...error, message: nearbyText(failure) } };
  const isSuggested =
    knownMessageOf(rule.code, nearby.error, run.start.command) ||
    (!error.type && showsSign(rule.code, nearby.error, run.start.command)) ||
    rule.suggestedBy?.(nearby);
  return isSuggested && (rule.requires?.(nearby) ?? true) ? nearby.error.message : undefined;
}

/** A host's own log lines mention refused connections, locks and paths too, so only the server's lines count. */
function mayBeServers({ stage, code }: Cause, { start }: History): boolean {
  return !start.isSpeakerUnknown || stage !== 'resources' || code === 'address-in-use';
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
  // Neither a launcher's error nor that of a missing script is written in the server's source.
  const isLaunchers =
    (error.runtime?.launcher && !error.runtime.language) || error.message.startsWith("Cannot find module '/");
  // A line that logs a failed import is not the line that imports.
  const isPassedOn = error.message.includes('No module named');
  return {
    stacks: [error.frames],
    runtime: error.runtime?.id,
    ...printed,
    clue: name ?? file ?? (isLaunchers || isPassedOn ? undefined : error.line),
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
