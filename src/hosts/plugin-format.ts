import { dirname, join } from 'node:path';
import { isObject, valueAt } from '../wire/message.js';
import type { HostSettings } from './client.js';

// The plugin format of Claude Code, which Codex and Copilot CLI read too.

const MANIFESTS = ['.claude-plugin/plugin.json', '.codex-plugin/plugin.json', 'plugin.json'];

/** The files of a plugin that list servers: its `.mcp.json`, its manifest, or those that the manifest names. */
export function serverFilesOf(root: string, { read }: HostSettings): string[] {
  const named = MANIFESTS.flatMap((name) => {
    const servers = valueAt(read(join(root, name)), 'mcpServers');
    return isObject(servers)
      ? [join(root, name)]
      : [servers]
          .flat()
          .flatMap((path) => (typeof path === 'string' && path.endsWith('.json') ? [join(root, path)] : []));
  });
  return [...new Set([join(root, '.mcp.json'), ...named])];
}

/** The root of the plugin that a file belongs to. */
export function pluginRootOf(file: string, manifest: string, { read }: HostSettings): string | undefined {
  return [dirname(file), dirname(dirname(file))].find(
    (folder) =>
      read(join(folder, manifest)) !== undefined && (folder === dirname(file) || file === join(folder, manifest)),
  );
}
