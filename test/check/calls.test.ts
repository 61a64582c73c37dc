import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { cli, codes, json, NODE, read, scratch, startCli } from '../support/run.js';
import { CALL, INITIALIZE, markedPlace, nodeServer } from '../support/servers.js';

const SERVER = ['--', NODE, 'server.js'];
const READ_ONLY = { annotations: { readOnlyHint: true } };
const TAKES_A = {
  inputSchema: { type: 'object', properties: { a: { type: 'integer', minimum: 7 } }, required: ['a'] },
};

/** A server with these tools, which writes each call that it gets to a file. */
function offering(tools, { call = '', each = '' } = {}) {
  const list = Object.entries(tools).map(([name, more]) => ({ name, inputSchema: { type: 'object' }, ...more }));
  return nodeServer({
    each: `if (method === 'tools/list') result.tools = ${JSON.stringify(list)};\n${each}`,
    call: `const { name, arguments: values } = request.params;
require('node:fs').appendFileSync('calls', name + ' ' + JSON.stringify(values) + '\\n');
${call}`,
  });
}

const project = (source, files = {}) => scratch({ 'server.js': source, ...files });
const callsIn = (cwd) => (existsSync(join(cwd, 'calls')) ? read(cwd, 'calls').trim().split('\n') : []);
const check = (cwd, ...flags) => json(['check', ...flags, ...SERVER], { cwd });

describe.concurrent('calls', () => {
  test('are made in order, those of --call before those of --calls', async () => {
    const cwd = project(offering({ add: TAKES_A, undo: {}, idle: {} }), {
      'list.json': '[{"name": "add", "arguments": {"a": 9}}, /* again */ {"name": "undo"},]',
    });
    const result = await check(cwd, '--calls', 'list.json', '--call', 'undo', '--call', 'add', '--args', '{"a":8}');
    expect(result).toMatchObject({ status: 0, exercised: { tools: ['undo', 'add'], toolsNotCalled: ['idle'] } });
    expect(callsIn(cwd)).toEqual(['undo {}', 'add {"a":8}', 'add {"a":9}', 'undo {}']);
  });

  test('are read from a file that PowerShell wrote', async () => {
    const list = Buffer.from('\ufeff[{"name": "undo", "arguments": null}]', 'utf16le');
    const cwd = project(offering({ undo: {} }), { 'list.json': list });
    expect([(await check(cwd, '--calls', 'list.json')).status, callsIn(cwd)]).toEqual([0, ['undo {}']]);
  });

  test.for([
    [['--call', 'adds'], 'The nearest is add'],
    [['--call', 'undo', '--call', 'add'], "required property 'a'"],
    [['--call', 'add', '--args', '{"a":"8"}'], 'arguments.a must be integer'],
    [['--calls', 'list.json'], 'item 2 of list.json is not a call'],
    [['--calls', 'server.js'], 'not valid JSON'],
  ])('%j is a wrong call, and nothing is called', async ([flags, complaint]) => {
    const cwd = project(offering({ add: TAKES_A, undo: {} }), { 'list.json': '[{"name": "undo"}, {"tool": "add"}]' });
    const { status, stderr } = await cli(['check', ...flags, ...SERVER], { cwd });
    expect(stderr).toContain(complaint);
    expect([status, callsIn(cwd)]).toEqual([2, []]);
  });
});

describe.concurrent('--exercise', () => {
  test('calls only read-only tools, with arguments that fit', async () => {
    const tools = { erase: {}, store: { annotations: { readOnlyHint: false } }, look: { ...READ_ONLY, ...TAKES_A } };
    const cwd = project(offering(tools));
    expect(await check(cwd, '--exercise')).toMatchObject({
      status: 0,
      exercised: { toolsNotCalled: ['erase', 'store'] },
    });
    expect(callsIn(cwd)).toEqual(['look {"a":7}']);
  });

  test('goes on after a crash, and gives each fault its tool', async () => {
    const call = `if (name === 'fall') throw new Error('fell'); if (name === 'mumble') result.content = 'um';`;
    const cwd = project(offering({ fall: READ_ONLY, mumble: READ_ONLY, look: READ_ONLY }, { call }));
    const { status, findings } = await check(cwd, '--exercise');
    expect(findings.map(({ tool }) => tool)).toEqual(['fall', 'mumble']);
    expect([status, callsIn(cwd)]).toEqual([1, ['fall {}', 'mumble {}', 'look {}']]);
  });

  test('names each resource that is at fault', async () => {
    const each = `if (method === 'initialize') result.capabilities = { resources: {} };
if (method === 'resources/list') result = { resources: ['a', 'b'].map((name) => ({ name, uri: 'note://' + name })) };
if (method === 'resources/read') result = { contents: 'um' };
if (method === 'tools/list') result = undefined;`;
    const { findings } = await check(project(nodeServer({ each })), '--exercise');
    expect(findings.map(({ tool }) => tool)).toEqual(['note://a', 'note://b']);
  });
});

describe.concurrent('--rerun', () => {
  async function recorded(source, ...flags) {
    const cwd = project(source);
    const proxy = startCli(['proxy', '--log-dir', 'logs', ...flags, ...SERVER], { cwd });
    proxy.send(INITIALIZE);
    await expect.poll(proxy.stdout).toContain('serverInfo');
    proxy.send(CALL);
    await expect.poll(proxy.stdout).toContain('content');
    await proxy.end();
    return cwd;
  }
  const RERUN = ['check', '--log-dir', 'logs', '--rerun'];
  const SENT = 'add {"a":2,"b":3}';

  test('asks first, then sends the recorded call and finds the line', async () => {
    const source = offering({ add: {} }, { call: 'if (values.b === 3) process.stdout.write("three"); // HERE' });
    const cwd = await recorded(source, '--log-payloads');
    const { status, stderr } = await cli(RERUN, { cwd });
    expect(stderr).toContain(`tools/call ${SENT}`);
    expect([status, callsIn(cwd)]).toEqual([2, [SENT]]);
    const { findings } = await json([...RERUN, '--yes'], { cwd });
    expect(findings[0]).toMatchObject({ code: 'merged-line', location: markedPlace({ 'server.js': source }) });
    expect(callsIn(cwd)).toEqual([SENT, SENT]);
  });

  test("takes the run's name before the flag too", async () => {
    const cwd = await recorded(offering({ add: {} }), '--log-payloads', '--name', 'sums');
    const { status } = await cli(['check', 'sums', '--yes', '--log-dir', 'logs', '--rerun'], { cwd });
    expect([status, callsIn(cwd)]).toEqual([0, [SENT, SENT]]);
  });

  test('says so when the log has no payloads', async () => {
    const { status, stderr } = await cli([...RERUN, '--yes'], { cwd: await recorded(nodeServer()) });
    expect([status, stderr]).toEqual([2, expect.stringContaining('--log-payloads')]);
  });
});

describe.concurrent('a write that the run does not reach', () => {
  const FILES = {
    'my lib/rare.js':
      'exports.rare = () => {\n  console.log("a rare day"); // HERE\n};\nif (require.main === module) console.log("by hand");\n',
    'release.js': 'console.log("never imported");\n',
  };
  const unreached = () => project(nodeServer({ top: 'require("./my lib/rare");' }), FILES);

  test('is a warning under --scan, in what the server imports', async () => {
    expect(await check(unreached(), '--scan')).toMatchObject({
      status: 0,
      verdict: 'healthy',
      findings: [{ code: 'unreached-write', location: markedPlace(FILES) }],
    });
  });

  test('fails --strict, which passes without a warning', async () => {
    expect(await check(unreached(), '--strict')).toMatchObject({ status: 0, findings: [] });
    expect(await check(unreached(), '--strict', '--scan')).toMatchObject({ status: 1, verdict: 'healthy' });
  });

  test('is marked in SARIF, by its path in the repository', async () => {
    const files = {
      '.git/HEAD': '',
      'my app/server.js': nodeServer({ top: 'const rare = () => console.log("a rare day");' }),
    };
    const cwd = join(scratch(files), 'my app');
    const { stdout } = await cli(['check', '--scan', '--format', 'sarif', ...SERVER], { cwd });
    const physicalLocation = { artifactLocation: { uri: 'my%20app/server.js' }, region: { startLine: 1 } };
    expect(JSON.parse(stdout)).toMatchObject({
      version: '2.1.0',
      runs: [
        {
          tool: { driver: { name: 'mcp-doctor', rules: [{ id: 'unreached-write' }] } },
          results: [{ ruleId: 'unreached-write', ruleIndex: 0, level: 'note', locations: [{ physicalLocation }] }],
        },
      ],
    });
  });
});

describe.concurrent('who can connect', () => {
  const modern = (legacy = '') =>
    project(
      nodeServer({
        each: `require('node:fs').appendFileSync('calls', method + '\\n');
if (method === 'server/discover') result = { supportedVersions: ['2026-07-28'], capabilities: { tools: {} } };
if (request.params?._meta?.['io.modelcontextprotocol/protocolVersion'])
  result = { ...result, resultType: 'complete', ttlMs: 0, cacheScope: 'private' };
else { ${legacy} }`,
      }),
    );

  test('a server of both eras is opened and listed in each', async () => {
    const cwd = modern();
    expect(await check(cwd)).toMatchObject({ status: 0, findings: [] });
    const asked = callsIn(cwd).filter((method) => !/^(?:ping|notifications)/.test(method));
    expect(asked).toEqual(['server/discover', 'tools/list', 'initialize', 'tools/list']);
  });

  test('a fault in only the earlier era is found', async () => {
    const result = await check(modern(`if (method === 'tools/list') result.tools = {};`));
    expect([result.status, result.verdict, codes(result)]).toEqual([1, 'protocol-error', ['malformed-result']]);
  });

  test('a modern-only server is a warning, and a failure for a host that cannot open it', async () => {
    const cwd = modern('result = undefined;');
    expect(await check(cwd)).toMatchObject({ status: 0, findings: [{ code: 'modern-only' }] });
    expect(await check(cwd, '--host', 'cursor')).toMatchObject({ status: 1, findings: [{ code: 'modern-only' }] });
  });

  test('a legal reply fails only under the host that refuses it', async () => {
    const cwd = project(
      offering({ add: { inputSchema: { type: 'object', properties: { terms: { type: 'array' } } } } }),
    );
    const findings = [{ code: 'array-without-items' }];
    expect(await check(cwd, '--host', 'zed')).toMatchObject({ status: 0, verdict: 'healthy', findings });
    expect(await check(cwd, '--host', 'vscode')).toMatchObject({ status: 1, verdict: 'protocol-error', findings });
  });
});
