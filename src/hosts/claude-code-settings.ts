import { basename, join, resolve } from 'node:path';
import { literally } from '../text/format.js';
import type { Environment } from '../text/secrets.js';
import { shellLine } from '../text/shell.js';
import { entriesIn, textAt, valueAt } from '../wire/message.js';
import type { GateQuestion, Host, HostSettings, Place, Plugin } from './client.js';
import { isWithin, listAt } from './common.js';
import { serverFilesOf } from './plugin-format.js';

// What Claude Code's settings files say of its servers: approvals, lists, variables and plugins.

const MANIFEST = '.claude-plugin/plugin.json';

export function stateFile({ env, home }: Place): string {
  return join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json');
}

export function managedFolder({ platform }: Place): string {
  return (
    { darwin: '/Library/Application Support/ClaudeCode', win32: 'C:\\Program Files\\ClaudeCode' }[platform as string] ??
    '/etc/claude-code'
  );
}

function ownFolder({ env, home }: Place): string {
  return env.CLAUDE_CONFIG_DIR ?? join(home, '.claude');
}

/** A project's own files only count once the user trusts the project. */
function layersOf({ folder, repository, checkout, place, read }: HostSettings): {
  state: unknown;
  project: unknown;
  user: unknown;
  own: unknown[];
  managed: unknown;
  isTrusted: boolean;
} {
  const state = read(stateFile(place));
  const project = [checkout, repository, folder]
    .map((path) => valueAt(state, 'projects', path.replaceAll('\\', '/')))
    .find(Boolean);
  return {
    state,
    project,
    user: read(join(ownFolder(place), 'settings.json')),
    own: ['settings.json', 'settings.local.json'].map((file) => read(join(repository, '.claude', file))),
    managed: read(join(managedFolder(place), 'managed-settings.json')),
    isTrusted: valueAt(project, 'hasTrustDialogAccepted') === true,
  };
}

export function claudeGate(question: GateQuestion): ReturnType<NonNullable<Host['gate']>> {
  const { name, scope } = question;
  const { state, project, user, own, managed, isTrusted } = layersOf(question);
  const lists = (key: string, settings: unknown[]): boolean => settings.some((one) => listAt(one, key).includes(name));
  const counted = isTrusted ? [user, project, ...own] : [user];
  const isApproved =
    lists('enabledMcpjsonServers', counted) ||
    counted.some((one) => valueAt(one, 'enableAllProjectMcpServers') === true);
  const policies = [managed, user, ...own];
  const names = (key: string): boolean =>
    policies.some((one) => listAt(one, key).some((rule) => matchesRule(rule, question)));
  const switches: [boolean, string][] = [
    [names('deniedMcpServers'), "deniedMcpServers in Claude Code's settings"],
    [
      policies.some((one) => Array.isArray(valueAt(one, 'allowedMcpServers'))) && !names('allowedMcpServers'),
      "allowedMcpServers in Claude Code's settings, which does not list it",
    ],
    [lists('disabledMcpServers', [project]), 'disabledMcpServers in .claude.json'],
    [
      scope === 'project' && lists('disabledMcpjsonServers', [user, project, ...own]),
      "disabledMcpjsonServers in Claude Code's settings",
    ],
  ];
  return {
    isApproved,
    offBy: switches.find(([isOff]) => isOff)?.[1],
    waitsFor:
      state && scope === 'project' && !isApproved
        ? { problem: 'not yet approved', fix: 'start claude in this folder, and approve it' }
        : undefined,
  };
}

function matchesRule(rule: unknown, { name, fields }: GateQuestion): boolean {
  const url = textAt(rule, 'serverUrl');
  if (url) return new RegExp(`^${url.split('*').map(literally).join('.*')}$`).test(textAt(fields, 'url') ?? '');
  const command = JSON.stringify([fields.command, ...listAt(fields, 'args')]);
  return valueAt(rule, 'serverName') === name || JSON.stringify(valueAt(rule, 'serverCommand')) === command;
}

export function claudeVariables(settings: HostSettings): { own: Environment; servers: Environment } {
  const { user, own, managed, isTrusted } = layersOf(settings);
  const variablesIn = (files: unknown[]): Environment =>
    Object.fromEntries(
      files.flatMap((one) => entriesIn(valueAt(one, 'env')).map(([name, value]) => [name, String(value)])),
    );
  return { own: variablesIn([user, managed]), servers: variablesIn(isTrusted ? own : []) };
}

export function claudePlugins(settings: HostSettings): Plugin[] {
  return [...installedPlugins(settings), ...pluginsAmongSkills(settings)];
}

/** `claude plugin init` makes a plugin in the folder of skills, which loads in place. */
function pluginsAmongSkills(settings: HostSettings): Plugin[] {
  const folder = join(ownFolder(settings.place), 'skills');
  return settings.list(folder).flatMap((id) => {
    const name = textAt(settings.read(join(folder, id, MANIFEST)), 'name');
    return name ? { ...claudePlugin(join(folder, id), settings), prefix: `plugin:${name}:` } : [];
  });
}

function installedPlugins(settings: HostSettings): Plugin[] {
  const { place, read, folder } = settings;
  const home = place.env.CLAUDE_CODE_PLUGIN_CACHE_DIR ?? join(ownFolder(place), 'plugins');
  const installed = entriesIn(valueAt(read(join(home, 'installed_plugins.json')), 'plugins'));
  if (installed.length === 0) return [];
  const { user, own, managed } = layersOf(settings);
  return installed.flatMap(([id, copies]) => {
    const [name = '', market = ''] = id.split('@');
    const copy = [copies].flat().find((one) => isWithin(folder, textAt(one, 'projectPath') ?? folder));
    const marketplace = valueAt(read(join(home, 'known_marketplaces.json')), market);
    const root = inLocalMarketplace(name, marketplace, settings) ?? textAt(copy, 'installPath');
    if (!root || !marketplace) return [];
    const isOn =
      [user, ...own, managed].map((one) => valueAt(one, 'enabledPlugins', id)).findLast((one) => one !== undefined) ===
      true;
    const options = entriesIn(valueAt(user, 'pluginConfigs', id, 'options')).map(([key, value]) => [
      `user_config.${key}`,
      String(value),
    ]);
    const plugin = claudePlugin(root, settings, join(home, 'data', id.replace(/[^\w-]/g, '-')));
    const label = `the plugin ${id}`;
    const advice = {
      label,
      update: `Update it with \`${shellLine(['claude', 'plugin', 'update', id])}\`, or switch it off in /plugin.`,
      setVariable: 'under "env" in ~/.claude/settings.json',
    };
    return {
      ...plugin,
      label,
      prefix: `plugin:${name}:`,
      values: { ...plugin.values, ...Object.fromEntries(options) },
      offBy: isOn ? undefined : "enabledPlugins in Claude Code's settings",
      advice,
    };
  });
}

export function claudePlugin(
  root: string,
  settings: HostSettings,
  data = join(ownFolder(settings.place), 'plugins/data', basename(root)),
): Plugin {
  const values = { CLAUDE_PLUGIN_ROOT: root, CLAUDE_PLUGIN_DATA: data, CLAUDE_PROJECT_DIR: settings.folder };
  const defaults = entriesIn(valueAt(settings.read(join(root, MANIFEST)), 'userConfig')).flatMap(([key, option]) =>
    valueAt(option, 'default') === undefined ? [] : [[`user_config.${key}`, String(valueAt(option, 'default'))]],
  );
  return {
    label: `the plugin in ${root}`,
    root,
    files: serverFilesOf(root, settings),
    values: { ...values, ...Object.fromEntries(defaults) },
    exported: Object.keys(values),
  };
}

/** A plugin from a marketplace in a local folder runs from that folder, and not from the cache. */
function inLocalMarketplace(name: string, marketplace: unknown, { read }: HostSettings): string | undefined {
  const folder =
    valueAt(marketplace, 'source', 'source') === 'directory' ? textAt(marketplace, 'source', 'path') : undefined;
  const listed =
    folder &&
    listAt(read(join(folder, '.claude-plugin/marketplace.json')), 'plugins').find(
      (one) => textAt(one, 'name') === name,
    );
  const source = textAt(listed, 'source');
  return folder && source ? resolve(folder, source) : undefined;
}
