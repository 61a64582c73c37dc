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
  /** The timeout for a tool call, where the host has a separate one. */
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
  /** The server's host was seen to send no probe. */
  opensWithInitialize?: boolean;
  /** The parts of the launch that come from a run in the host, and how that run failed. */
  seenParts?: string[];
  hostFailure?: HostFailure;
  hostRun?: LastRun;
  /** The variables that the config entry, or --env, sets. */
  entryEnv?: Environment;
  mistakes?: EntryMistake[];
  /** The entry is too broken to start. */
  isUnstartable?: boolean;
  typedSecrets?: string[];
  /** Values that the entry got from secret-looking variables. */
  secrets?: Environment;
}

export function targetMask({ launch, secrets, typedSecrets }: CheckTarget): Mask {
  return launchMask(launch, secrets, typedSecrets);
}
