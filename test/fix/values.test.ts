import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { isHidden, putValue, slotOf } from '../../src/fix/put-value.js';
import { entrySubject } from '../../src/fix/subject.js';
import { findEntries } from '../../src/hosts/config/discover.js';
import { targetOfEntry } from '../../src/hosts/config/target.js';
import { projectCommands } from '../../src/runtimes/node/packages.js';
import { diskOf } from '../diagnose/runs.js';
import { configOf, json, NODE, read, scratch } from '../support/run.js';
import { nodeServer } from '../support/servers.js';
import { startInTerminal } from '../support/terminal.js';

const KEY = 'kq83hd02mx74bv19zp56';
const track = (cwd, file = '.mcp.json') => execFileSync('sh', ['-c', `git init -q && git add ${file}`], { cwd });
const saved = (cwd) => JSON.parse(read(cwd, '.mcp.json')).mcpServers.shop;

function subjectIn(cwd) {
  const place = { cwd, home: join(cwd, 'home'), platform: 'linux', env: {} };
  return entrySubject(findEntries({ withUserFiles: false }, place).entries[0], (entry) =>
    targetOfEntry(entry, place, {}),
  );
}
const projectWith = (entry, files) => scratch({ '.mcp.json': configOf({ shop: entry }), ...files });
const typing = (subject, field, typed) => putValue(subject, slotOf(subject, field), typed).subject.textOf(field);

test.for([
  ['postgresql://app:<password>@db/shop', 'p@ss', 'postgresql://app:p%40ss@db/shop', true],
  ['postgresql://app:YOUR_PASSWORD@db/shop', 'postgresql://ann:pw@other/db', 'postgresql://ann:pw@other/db', true],
  ['Authorization: Bearer YOUR_TOKEN', KEY, `Authorization: Bearer ${KEY}`, true],
  ['Authorization: Bearer YOUR_TOKEN', `Bearer ${KEY}`, `Authorization: Bearer ${KEY}`, true],
  ['https://your-company.example.net', 'acme', 'https://acme.example.net', false],
  ['https://<host>/api', 'shop.test', 'https://shop.test/api', false],
  ['<path-to-repo>/index.js', '/srv/shop', '/srv/shop/index.js', false],
  ['/path/to/notes', '/srv/notes', '/srv/notes', false],
  ['<your-api-key>', KEY, KEY, true],
  ['<anything>', KEY, KEY, true],
])('for %s, typing %s gives %s (hidden: %s)', ([written, typed, wanted, hidden]) => {
  const subject = subjectIn(projectWith({ command: 'shop', args: [written] }));
  expect([typing(subject, { at: 1 }, typed), isHidden(slotOf(subject, { at: 1 }))]).toEqual([wanted, hidden]);
});

test.for([
  [{ command: 'shop', args: ['<key>'] }, { at: 1 }, '${SHOP_KEY}'],
  [{ command: 'shop', env: { DB: 'mysql://a:<password>@db' } }, { name: 'DB' }, 'mysql://a:${SHOP_PASSWORD}@db'],
  [
    { type: 'http', url: 'http://shop.test/mcp?key=<key>' },
    { name: 'key', under: 'url' },
    'http://shop.test/mcp?key=${SHOP_KEY}',
  ],
  [
    { type: 'http', url: 'http://shop.test', headers: { Authorization: 'Bearer <token>' } },
    { name: 'Authorization', under: 'headers' },
    'Bearer ${SHOP_TOKEN}',
  ],
])('a tracked file gets only a reference: %j', ([entry, field, wanted]) => {
  const cwd = projectWith(entry);
  track(cwd);
  expect(typing(subjectIn(cwd), field, KEY)).toBe(wanted);
});

test('a link to a tracked file gets only a reference', () => {
  const [dotfiles, cwd] = [projectWith({ command: 'shop', args: ['<key>'] }), scratch()];
  track(dotfiles);
  symlinkSync(join(dotfiles, '.mcp.json'), join(cwd, '.mcp.json'));
  expect(typing(subjectIn(cwd), { at: 1 }, KEY)).toBe('${SHOP_KEY}');
});

test('an install names the packages that it would remove', () => {
  const disk = diskOf({
    'package.json': '{"dependencies":{"kept":"1","absent":"1"}}',
    'node_modules/kept/package.json': '{"dependencies":{"@its/own":"1"}}',
    'node_modules/@its/own/package.json': '{}',
    'node_modules/by-hand/package.json': '{}',
  });
  expect(projectCommands('/project', disk)).toMatchObject({ install: ['npm', 'install'], removes: ['by-hand'] });
});

describe.concurrent('in a terminal', () => {
  const NEEDS_TWO =
    "for (const name of ['A_TOKEN', 'B_TOKEN']) if (!process.env[name]) throw new Error(name + ' is required');";
  const fixing = (context, top, entry = {}, files = {}) =>
    startInTerminal(context, ['fix', 'shop'], {
      cwd: projectWith(
        { command: NODE, args: ['server.js'], ...entry },
        { 'server.js': nodeServer({ top }), ...files },
      ),
    });

  test('a typed value stays though another is still missing', async (context) => {
    const run = fixing(context, NEEDS_TWO);
    await run.answer('A_TOKEN (', KEY);
    await run.answer('Apply this change?', 'y');
    await run.answer('B_TOKEN (', '');
    expect([(await run.done).status, saved(run.cwd).env]).toEqual([1, { A_TOKEN: KEY }]);
    expect(run.screen()).not.toContain(KEY);
  });

  test('a paste of several lines is refused, and Ctrl-C restores what was changed', async (context) => {
    const run = fixing(context, NEEDS_TWO);
    await run.answer('A_TOKEN (', `${KEY}\rmore`);
    await run.answer('Paste the value as one line', KEY);
    await run.answer('Apply this change?', 'y');
    await expect.poll(run.screen).toContain('B_TOKEN (');
    const undo = join(run.cwd, 'home/.local/state/mcp-doctor/undo');
    expect(
      readdirSync(undo)
        .map((name) => read(undo, name))
        .join(),
    ).not.toContain(KEY);
    run.child.stdin.write('\x03');
    expect([(await run.done).status, saved(run.cwd).env]).toEqual([1, undefined]);
  });

  test('a value that is saved nowhere gives no tick', async (context) => {
    const run = fixing(
      context,
      "if (!/^\\w+$/.test(process.env.A_TOKEN ?? '')) throw new Error('A_TOKEN is required');",
    );
    track(run.cwd);
    await run.answer('A_TOKEN (', KEY);
    await run.answer('Apply this change?', 'y');
    await run.answer('Its number', '');
    await run.done;
    expect(run.screen()).toContain('will start once you set A_TOKEN');
    expect((await json(['status'], { cwd: run.cwd })).lastCheck).toBeNull();
  });
});

describe.concurrent('for a missing path', () => {
  async function fixFor(top, path, files = {}) {
    const cwd = scratch({ 'server.js': nodeServer({ top: `const fs = require('node:fs');\n${top}` }), ...files });
    const server = await json(['check', '--env', `SHOP_PATH=${join(cwd, 'home', path)}`, '--', NODE, 'server.js'], {
      cwd,
    });
    expect(existsSync(join(cwd, 'home', path))).toBe(false);
    return server.fix;
  }

  test('no folder is offered in place of a file that the server reads', async () => {
    expect(await fixFor('fs.readFileSync(process.env.SHOP_PATH);', '.kube/config')).not.toContain('create');
  });

  test('a folder is offered where the server writes', async () => {
    expect(await fixFor("fs.writeFileSync(process.env.SHOP_PATH + '/log', '');", 'logs')).toContain('new, empty');
  });

  test('a folder that has moved is found', async () => {
    const fix = await fixFor('fs.readdirSync(process.env.SHOP_PATH);', 'Desktop/Plans', {
      'home/Desktop/a': '',
      'home/Documents/Plans/a': '',
    });
    expect(fix).toMatch(/moved to \S+Documents\/Plans/);
  });
});
