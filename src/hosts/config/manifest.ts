import { basename, dirname, join, sep } from 'node:path';
import { REAL_DISK } from '../../platform/disk.js';
import { entriesIn, isObject, type JsonObject, parseJson, textAt, valueAt } from '../../wire/message.js';
import type { Place } from '../client.js';
import type { ConfigFile, Entry } from './entries.js';
import { type Member, nodeAt, plainValue } from './tree.js';

/**
 * The one server of a Claude Desktop extension's manifest, with its variables filled in.
 * It can be checked, and not edited.
 */
export function manifestEntry(file: ConfigFile, { home, platform }: Place): Entry | undefined {
  const { root, path } = file.document;
  const given = nodeAt(root, ['server', 'mcp_config']);
  const launchNode =
    given ?? (plainValue(nodeAt(root, ['server', 'type'])) === 'uv' ? nodeAt(root, ['server']) : undefined);
  const manifest = launchNode && plainValue(root);
  // For the type uv, the host makes the command from the entry point.
  const config = given
    ? plainValue(given)
    : { command: 'uv', args: ['run', '--directory', '${__dirname}', textAt(manifest, 'server', 'entry_point') ?? ''] };
  if (!launchNode || !isObject(config)) return undefined;
  const folder = dirname(path);
  const folders = ['Desktop', 'Documents', 'Downloads'].map((name) => [name.toUpperCase(), join(home, name)]);
  const values: JsonObject = {
    __dirname: folder,
    HOME: home,
    '/': sep,
    pathSeparator: sep,
    ...Object.fromEntries(folders),
  };
  const settings = parseJson(
    REAL_DISK.read(join(folder, '../../Claude Extensions Settings', `${basename(folder)}.json`)) ?? '',
  );
  const expand = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.flatMap(expand);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, String(expand(part))]));
    if (typeof value !== 'string') return value;
    const lookUp = (name: string): unknown => {
      const [, key] = /^user_config\.(.+)/.exec(name) ?? [];
      return key
        ? (valueAt(settings, 'userConfig', key) ?? valueAt(manifest, 'user_config', key, 'default'))
        : values[name];
    };
    const fill = (text: string, again: boolean): string =>
      text.replace(/\$\{([^{}]+)\}/g, (written, name) =>
        lookUp(name) === undefined ? written : again ? fill(String(lookUp(name)), false) : String(lookUp(name)),
      );
    const whole = lookUp(/^\$\{([^{}]+)\}$/.exec(value)?.[1] ?? '');
    return Array.isArray(whole) ? whole.map((item) => fill(String(item), false)) : fill(value, true);
  };
  const chosen = (key: string): unknown => expand(valueAt(config, 'platform_overrides', platform, key) ?? config[key]);
  const isBlank = (value: unknown): boolean => [value].flat().every((one) => one === undefined || one === '');
  const lacking = entriesIn(valueAt(manifest, 'user_config')).flatMap(([key, option]) =>
    valueAt(option, 'required') === true && isBlank(valueAt(settings, 'userConfig', key) ?? valueAt(option, 'default'))
      ? [key]
      : [],
  );
  // Claude Desktop brings its own Node, and ours is the nearest to that.
  const hasOwnNode = chosen('command') === 'node' && valueAt(manifest, 'server', 'type') === 'node';
  const fields = {
    command: hasOwnNode ? process.execPath : chosen('command'),
    args: chosen('args') ?? [],
    env: chosen('env') ?? {},
  };
  const { start, end } = launchNode;
  const member = (key: 'command' | 'args'): Member => ({
    key,
    value: { kind: 'scalar', value: fields[key], start, end },
    start,
    keyStart: start,
    endsWithLine: false,
  });
  const name = textAt(manifest, 'name') ?? basename(folder);
  const line = file.document.lineOf(start);
  return {
    name,
    file,
    path: ['server'],
    line,
    project: folder,
    launchNode,
    program: member('command'),
    args: member('args'),
    fields,
    isManifest: true,
    lackingSettings: settings === undefined ? [] : lacking,
    logName: textAt(manifest, 'display_name'),
  };
}
