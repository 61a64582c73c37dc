import { expect, test } from 'vitest';
import { json, NODE, pythonOf, scratch } from './run.js';
import { markedPlace, nodeServer, pythonServer } from './servers.js';

export const js = (parts, files = {}) => ({
  command: [NODE, 'server.js'],
  files: { 'server.js': typeof parts === 'string' ? parts : nodeServer(parts), ...files },
});
export const py = (parts, files = {}) => ({
  command: ['PYTHON', 'server.py'],
  files: { 'server.py': typeof parts === 'string' ? parts : pythonServer(parts), ...files },
});
export const sh = (script, files = {}) => ({
  command: ['sh', 'start.sh'],
  files: { 'start.sh': script, 'server.js': nodeServer(), ...files },
});
export const run = (command, files = {}) => ({ command, files });

/** Each case is a title, a server, the code of the first finding, and text that the report must quote. */
export function checkCases(verdict, cases, flags = []) {
  test.concurrent.for(cases)(`${verdict}: %s`, async ([, { command, files, env = {} }, code, quote], context) => {
    const words = command.map((word) => (word === 'PYTHON' ? pythonOf(context) : word));
    const variables = Object.entries(env).flatMap(([name, value]) => ['--env', `${name}=${value}`]);
    const server = await json(['check', '--call', 'add', ...flags, ...variables, '--', ...words], {
      cwd: scratch(files),
    });
    const [first] = server.findings;
    expect([server.verdict, first?.code, server.status], server.summary).toEqual([
      verdict,
      code,
      verdict === 'healthy' ? 0 : 1,
    ]);
    if (quote) expect([server.summary, server.fix, first?.message, first?.evidence].join('\n')).toContain(quote);
    const place = markedPlace(files);
    if (place) expect(first.location).toMatchObject(place);
  });
}
