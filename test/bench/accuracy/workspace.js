import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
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
    const [command, ...script] = change.insertions ? copyCode(server, project) : (change.launch ?? [server.command]);
    insert(project, change.insertions ?? []);
    const { args = [], env = {} } = { ...server, ...change };
    const entry = { command, args: [...script, ...args], env };
    const config = join(project, 'mcp.json');
    writeFileSync(config, JSON.stringify({ mcpServers: { app: entry } }, null, 2).replaceAll('{data}', data));
    return await use({ home, project, temporary, config });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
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
