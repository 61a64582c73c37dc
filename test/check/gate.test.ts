import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scan } from '../../src/diagnose/locate/scan.js';
import { closed, opened, withSource } from '../diagnose/runs.js';
import { cli, codes, json, NODE, read, scratch, startCli } from '../support/run.js';
import { markedPlace, nodeServer } from '../support/servers.js';

const SERVER = ['--', NODE, 'server.js'];
const project = (parts, more) => scratch({ 'package.json': '{}', 'server.js': nodeServer(parts), ...more });
const check = (parts, ...flags) => json(['check', ...flags, ...SERVER], { cwd: project(parts) });
const scanned = (source) =>
  withSource(closed(opened({ command: ['python', 'server.py'] })), { 'server.py': source }, (locator) =>
    scan(opened().history, locator),
  );

test.for([
  [
    'a return from main',
    'def main():\n    if broken:\n        print("No shelf")\n        return\n    mcp.run()\nmain()',
    [],
  ],
  ['a return from a tool', '@mcp.tool()\ndef add():\n    print("No shelf")\n    return\nmcp.run()', [3]],
  [
    'another action',
    'def main():\n    if action == "export":\n        print("id,name")\n    else:\n        mcp.run()\nmain()',
    [],
  ],
  [
    'HTTP mode',
    'if mode == "web":\n    print("Open the page")\n    mcp.run(transport="sse")\nelse:\n    print("On the pipe")\n    mcp.run()',
    [5],
  ],
  [
    'a choice in a tool',
    '@mcp.tool()\ndef add(dry):\n    if dry:\n        print("Not run")\n    else:\n        run(stdin=None)\nmcp.run()',
    [4],
  ],
])('the scan and %s', async ([, source, lines]) => {
  expect((await scanned(source)).findings.map(({ location }) => location.line)).toEqual(lines);
});

test('a scan that is cut short says so, and keeps the writer that most code uses', async () => {
  const prints = Array.from({ length: 60 }, (_, at) => `    print("step ${at}")\n`).join('');
  const { findings, findingsNotShown } = await scanned(
    `@mcp.tool()\ndef brew():\n${prints}    log(1), log(2)\ndef log(text):\n    print(text)\nmcp.run()`,
  );
  expect([findings[0].location.source, findingsNotShown]).toEqual(['print(text)', 11]);
});

describe.concurrent('the gate', () => {
  test('waives a warning, and never a failure', async () => {
    const dotted = { each: "if (method === 'tools/list') result.tools[0].name = 'sum.add';" };
    expect((await check(dotted, '--strict')).status).toBe(1);
    expect(await check(dotted, '--strict', '--ignore', 'tool-name-characters')).toMatchObject({
      status: 0,
      findings: [{ waived: true }],
    });
    expect((await check({ top: "throw new Error('no');" }, '--ignore', 'fatal-error')).status).toBe(1);
    expect((await cli(['check', '--ignore', 'no-such-code', ...SERVER])).status).toBe(2);
  });

  test('says what it covered, and reads resource templates', async () => {
    const each = `if (method === 'initialize') result.capabilities.resources = {};
      result ??= { 'resources/list': { resources: [] }, 'resources/templates/list': { resourceTemplates: [{ name: 'jar', uriTemplate: 'jar://shelf{/id}{?all}' }] }, 'resources/read': { contents: [] } }[method];`;
    const { summary, calls } = await check({ each }, '--exercise');
    expect([summary, calls.map(({ name }) => name)]).toEqual([
      expect.stringContaining('called 0 of 1 tool'),
      ['jar://shelf/1'],
    ]);
  });

  test('does not blame a tool for what its own client lacks', async () => {
    const call =
      "result = { isError: true, content: [{ type: 'text', text: 'Client does not support form elicitation.' }] };";
    expect(await check({ call }, '--strict', '--call', 'add')).toMatchObject({ status: 0, findings: [] });
  });

  test('names each tool with a schema fault, at its line', async () => {
    const top =
      "const inputSchema = { type: 'object', properties: { all: { type: 'array' } } };\nconst tools = [{ name: 'pick', inputSchema },\n{ name: 'peel', inputSchema }];";
    const { findings, clientSees } = await check(
      { top, each: "if (method === 'tools/list') result = { tools };" },
      '--host',
      'vscode',
    );
    expect([clientSees, findings.map(({ tool, location }) => `${tool}:${location.line}`)]).toEqual([
      null,
      ['pick:2', 'peel:3'],
    ]);
  });
});

describe('an author', () => {
  test('sees what a call wrote and logged, and the tools', async () => {
    const call =
      "console.error('weighing'); send({ jsonrpc: '2.0', method: 'notifications/message', params: { level: 'info', data: '41 g' } }); await new Promise((end) => setTimeout(end, 200));";
    const { calls, tools } = await check({ call }, '--call', 'add');
    expect([calls[0].said, tools]).toEqual([
      ['weighing', 'info: 41 g'],
      [{ name: 'add', inputSchema: { type: 'object' } }],
    ]);
  });

  test('gets the print behind a crash on the probe, and may keep that edit alone', async () => {
    const parts = {
      each: "if (method === 'server/discover') throw new Error('unknown');",
      call: "console.log('adding'); // HERE",
    };
    const cwd = project(parts);
    const server = await json(['check', '--call', 'add', ...SERVER], { cwd });
    expect([codes(server)[0], server.findings[1].location]).toMatchObject([
      'dies-on-probe',
      markedPlace({ 'server.js': nodeServer(parts) }),
    ]);
    const fix = async (...flags) => [
      (await cli(['fix', '--yes', '--call', 'add', ...flags, ...SERVER], { cwd })).status,
      read(cwd, 'server.js').includes("error('adding')"),
    ];
    expect([await fix(), await fix('--keep-partial')]).toEqual([
      [1, false],
      [1, true],
    ]);
  });

  test('has both branches of a logger mended, whatever a module that nothing loads does with it', async () => {
    const cwd = project(
      { top: "require('./log.js').log('info', 'up');" },
      {
        'log.js':
          "function log(level, text) {\n  if (level === 'info') console.log(text);\n  else console.info(text);\n}\nmodule.exports = { log };\n",
        'retry.js':
          "const { log } = require('./log.js');\nexports.retry = function retry() { log('info', 'again'); };\n",
      },
    );
    await cli(['fix', '--yes', ...SERVER], { cwd });
    expect(read(cwd, 'log.js').match(/console\.\w+/g)).toEqual(['console.error', 'console.error']);
  });

  test('has a watch that survives a renamed tool, and follows a data file', async () => {
    const top = "const name = require('node:fs').readFileSync('name.txt', 'utf8');";
    const cwd = project(
      { top, each: "if (method === 'tools/list') result.tools[0].name = name;" },
      { 'name.txt': 'add' },
    );
    const run = startCli(['check', '--watch', '--call', 'add', ...SERVER], { cwd });
    // The watch of a new file begins a moment after the report, so the save is repeated until it is seen.
    const saveUntil = (name, isSeen) =>
      expect.poll(() => isSeen() || writeFileSync(join(cwd, 'name.txt'), name), { interval: 2000 }).toBe(true);
    await expect.poll(run.stderr).toContain('Waiting');
    await saveUntil('sum', () => run.stderr().includes('has no tool "add"'));
    await saveUntil('add', () => run.stdout().split('add returned').length > 2);
    run.child.kill('SIGINT');
    await run.done;
  });
});
