import type { Host } from '../../hosts/client.js';
import { currentPlace } from '../../hosts/config/discover.js';
import { currentView } from '../../platform/terminal.js';
import { toJson } from '../../render/json.js';
import { isFailing, renderStatus } from '../../render/status.js';
import { statusOf } from '../status/status.js';

export function status({ host, config, format }: { host?: Host; config?: string; format: string }): number {
  const result = statusOf(currentPlace(), { host, config });
  process.stdout.write(
    format === 'json' ? toJson({ schemaVersion: 1, ...result }) : renderStatus(result, currentView()),
  );
  return result.problems.length > 0 || result.servers.some(isFailing) ? 1 : 0;
}
