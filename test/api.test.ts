import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as api from '../dist/api.mjs';
import { bareEnvironment, cli, json, line, NODE, scratch } from './support/run.js';
import { CALL, INITIALIZE, markedPlace, nodeServer } from './support/servers.js';

const { check, explain, readRun } = api;
const COMMAND = [NODE, 'server.js'];
const NOISY = { 'server.js': nodeServer({ top: 'console.log("doors are open"); // HERE' }) };

function checkIn(files, { env, ...options } = {}) {
  const cwd = scratch(files);
  return check(COMMAND, { cwd, env: { ...bareEnvironment(cwd), ...env }, ...options });
}

test('the library exports three functions', () => {
  expect(Object.keys(api).sort()).toEqual(['check', 'explain', 'readRun']);
});

describe.concurrent('check', () => {
  test('passes on the arguments of a call, and the environment', async () => {
    const call = 'result.content[0].text = request.params.arguments.a + process.env.UNIT;';
    const options = { calls: [{ name: 'add', arguments: { a: 2 } }], env: { UNIT: 'kg' } };
    expect(await checkIn({ 'server.js': nodeServer({ call }) }, options)).toMatchObject({
      verdict: 'healthy',
      findings: [],
      call: { tool: 'add', isError: false, text: '2kg' },
    });
  });

  test('gives the line of a fault', async () => {
    expect(await checkIn(NOISY)).toMatchObject({
      verdict: 'stray-output',
      findings: [{ code: 'stray-line', location: markedPlace(NOISY) }],
    });
  });

  test('scans the source on request', async () => {
    const files = { 'server.js': nodeServer({ call: 'console.log("adding them up"); // HERE' }) };
    const { findings } = await checkIn(files, { scan: true });
    expect(findings).toMatchObject([{ code: 'unreached-write', location: markedPlace(files) }]);
  });

  test('reports a server that crashes, and does not reject', async () => {
    expect(await checkIn({ 'server.js': 'process.exit(3);' })).toMatchObject({
      verdict: 'server-exited',
      exit: { code: 3 },
    });
  });

  test.for([['node server.js'], [[]]])('rejects %j as a command', async ([command]) => {
    await expect(check(command)).rejects.toThrow('list of words');
  });
});

describe('explain', () => {
  test('a code', () => {
    expect(explain('merged-line')).toMatchObject({ headline: 'merged-line', fix: expect.stringContaining('stderr') });
  });

  test("a client's error", () => {
    expect(explain('MCP error -32001: Request timed out')).toMatchObject({
      headline: expect.stringContaining('-32001'),
      finding: null,
    });
  });

  test("a server's own error", () => {
    const { finding, fix } = explain('Error: SHOP_KEY is not set\n    at main (/app/server.js:4:9)');
    expect([finding.code, fix]).toEqual(['missing-variable', expect.stringContaining('SHOP_KEY')]);
  });

  test('a text that shows nothing', () => {
    expect(explain('good morning')).toBeUndefined();
  });
});

describe('readRun', () => {
  test('says what the report command says', async () => {
    const cwd = scratch(NOISY);
    await cli(['--log-dir', 'logs', '--', ...COMMAND], { cwd, input: line(INITIALIZE) + line(CALL) });
    const log = join(cwd, 'logs', readdirSync(join(cwd, 'logs'))[0]);
    const report = await readRun(log);
    expect(report.findings[0]).toMatchObject({ code: 'stray-line', location: markedPlace(NOISY) });
    expect(await json(['report', log], { cwd })).toMatchObject(JSON.parse(JSON.stringify(report)));
  });

  test('rejects a file that is no run log', async () => {
    await expect(readRun(join(scratch({ 'notes.txt': 'milk\n' }), 'notes.txt'))).rejects.toThrow('notes.txt');
  });
});
