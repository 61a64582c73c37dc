import type { Host } from '../hosts/client.js';
import type { EntryMistake, HostFailure, PluginAdvice } from '../model/events.js';
import type { Launch } from '../platform/child.js';
import { launchMask } from '../platform/launch-mask.js';
import type { LastRun } from '../render/status.js';
import type { Environment, Mask } from '../text/secrets.js';

/** A server to check, and how to start it. */
export interface CheckTarget {
  name?: string;
  launch: Launch;
  timeout: number;
  /** For a tool call, where a host gives that a time of its own. */
  callTimeout?: number;
  /** The host that the check imitates, and the environment that the launch would have without it. */
  host?: Host;
  terminalEnv?: Environment;
  /** The folder that the user had in mind for relative paths. */
  home?: string;
  isFromEntry?: boolean;
  isWrapped?: boolean;
  plugin?: PluginAdvice;
  isEntryRepaired?: boolean;
  givenFix?: string;
  /** Its host was seen to send no probe. */
  opensWithInitialize?: boolean;
  /** The parts of its launch that come from a run in its host, and how that run failed. */
  seenParts?: string[];
  hostFailure?: HostFailure;
  hostRun?: LastRun;
  /** What its config entry, or --env, sets. */
  entryEnv?: Environment;
  mistakes?: EntryMistake[];
  /** Its entry is too broken to start. */
  isUnstartable?: boolean;
  typedSecrets?: string[];
  /** Values that its entry got from secret-looking variables. */
  secrets?: Environment;
}

export function targetMask({ launch, secrets, typedSecrets }: CheckTarget): Mask {
  return launchMask(launch, secrets, typedSecrets);
}
