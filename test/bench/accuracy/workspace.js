import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { CONFIG_FAULTS } from './config-faults.js';
import { copyCode } from './copy.js';
import { OPENAPI } from './stubs.js';

/** What an entry finds in `{data}`. An empty file is a valid SQLite database. */
const DATA = {
  'app.db': '',
  'openapi.json': JSON.stringify(OPENAPI),
  'schema.graphql': 'type Query { orders: [String] }\n',
  '.obsidian/app.json': '{}',
};

/**
 * Lays out a home and a project with one config entry, for as long as `use` runs. A change may replace the entry's
 * fields. One with `insertions` runs a copy of the code. No name on the disk tells what was changed.
 */
export async function withWorkspace(server, change, use) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'user-')));
  const [home, project, temporary, data] = ['home', 'project', 'tmp', 'documents'].map((name) => join(root, name));
  try {
    for (const folder of [home, project, temporary, join(data, '.obsidian')]) mkdirSync(folder, { recursive: true });
    for (const [name, text] of Object.entries(DATA)) writeFileSync(join(data, name), text);
    const usual = () => (server.isLaunched ? throughLauncher(server, home, project) : [server.command]);
    const [command, ...script] = change.insertions ? copyCode(server, project) : (change.launch ?? usual());
    insert(project, change.insertions ?? []);
    const { args = [], env = {} } = { ...server, ...change };
    const entry = { command, args: [...script, ...args], env };
    const config = join(project, 'mcp.json');
    const text = JSON.stringify({ mcpServers: { app: entry } }, null, 2).replaceAll('{data}', data);
    writeFileSync(config, CONFIG_FAULTS[change.damage]?.(text) ?? text);
    return await use({ home, project, temporary, config, service: change.service });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}

/** There is no network, so the launcher is given the package where it looks first. */
function throughLauncher({ registry, name, version, folder, command }, home, project) {
  if (registry === 'npm') {
    symlinkSync(join(folder, 'node_modules'), join(project, 'node_modules'));
    return ['npx', '-y', '--offline', `--package=${name}@${version}`, '--', basename(command)];
  }
  mkdirSync(join(home, '.local/share/uv/tools'), { recursive: true });
  symlinkSync(folder, join(home, '.local/share/uv/tools', name));
  return ['uvx', '--offline', '--from', name, basename(command)];
}

/** Puts each insertion's lines before its line, with that line's indentation. */
function insert(project, insertions) {
  for (const file of new Set(insertions.map((insertion) => insertion.file))) {
    const lines = readFileSync(join(project, file), 'utf8').split('\n');
    for (const { line, text } of insertions.filter((insertion) => insertion.file === file)) {
      const [indentation] = /^\s*/.exec(lines[line - 1]);
      lines[line - 1] = text.map((added) => `${indentation}${added}\n`).join('') + lines[line - 1];
    }
    writeFileSync(join(project, file), lines.join('\n'));
  }
}
