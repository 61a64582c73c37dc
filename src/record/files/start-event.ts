import { type EventOf, LOG_FORMAT, type RunStart, type SpawnProblem } from '../../model/events.js';
import type { Launch } from '../../platform/child.js';
import { ownVersion } from '../../platform/installation.js';
import { findSpawnProblem } from '../../platform/spawn-problem.js';
import { type Mask, maskCommand } from '../../text/secrets.js';
import { serverNameOf } from './server-name.js';

export type RunSettings = Pick<RunStart, 'client' | 'startedAt'> &
  Partial<
    Pick<
      RunStart,
      | 'name'
      | 'repair'
      | 'tellClient'
      | 'isSecondEra'
      | 'host'
      | 'plugin'
      | 'isFromEntry'
      | 'isEntryRepaired'
      | 'givenFix'
    >
  >;

export function startEvent(launch: Launch, settings: RunSettings, mask: Mask): EventOf<'start'> {
  const command = maskCommand(launch.command, mask);
  return {
    type: 'start',
    t: 0,
    format: LOG_FORMAT,
    name: settings.name ?? (launch.remote && URL.parse(launch.remote.url)?.host) ?? serverNameOf(command),
    command,
    cwd: launch.cwd,
    client: settings.client,
    startedAt: Math.round(settings.startedAt),
    isSecondEra: settings.isSecondEra,
    host: settings.host,
    remote: launch.remote?.transport,
    plugin: settings.plugin,
    isFromEntry: settings.isFromEntry,
    isEntryRepaired: settings.isEntryRepaired,
    variables: Object.keys(launch.env).filter((name) => launch.env[name]),
    givenFix: settings.givenFix,
    path: settings.client === 'proxy' && launch.env.PATH ? mask(launch.env.PATH) : undefined,
    pid: process.pid,
    versions: { mcpDoctor: ownVersion(), node: process.version, platform: `${process.platform} ${process.arch}` },
    repair: settings.repair ?? false,
    tellClient: settings.tellClient ?? false,
  };
}

export function spawnErrorEvent(launch: Launch, errno: string, mask: Mask): EventOf<'spawn-error'> {
  const fields = Object.entries(findSpawnProblem(launch, errno)).map(([key, value]) => [
    key,
    typeof value === 'string' && key !== 'kind' ? mask(value) : value,
  ]);
  return { type: 'spawn-error', t: 0, errno, problem: Object.fromEntries(fields) as SpawnProblem };
}
