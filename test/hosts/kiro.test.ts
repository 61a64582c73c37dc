import { expect, test } from 'vitest';
import { findEntries } from '../../src/hosts/config/discover.js';
import { statesOf } from '../../src/hosts/config/entry-state.js';
import { scratch } from '../support/run.js';

test("a project's entry hides the user's, and disabled switches one off", () => {
  const servers = (entries) => JSON.stringify({ mcpServers: entries });
  const cwd = scratch({
    '.kiro/settings/mcp.json': servers({ notes: { command: 'a' } }),
    'home/.kiro/settings/mcp.json': servers({ notes: { command: 'b' }, old: { command: 'c', disabled: true } }),
  });
  const place = { cwd, home: `${cwd}/home`, platform: 'linux', env: {} };
  const { entries, files } = findEntries({ withUserFiles: true }, place);
  const found = statesOf(entries, files, place).map(({ entry, reason }) => `${entry.file.host.id} ${reason}`);
  expect(found).toEqual(['kiro undefined', 'kiro overridden', 'kiro disabled']);
});
