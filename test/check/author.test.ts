import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, json, NODE, pythonOf, scratch, start, startCli } from '../support/run.js';
import { markedPlace, nodeServer, pythonServer } from '../support/servers.js';

const placesOf = ({ findings }) =>
  findings.flatMap(({ location }) => (location ? [{ file: location.file, line: location.line }] : []));
const inNode = (parts) => ({ 'package.json': '{}', 'server.js': nodeServer(parts) });

test.concurrent.for([
  [
    'a flag that the server was not given',
    "if (process.argv.includes('--help')) { console.log('Usage'); process.exit(0); }",
  ],
  [
    'another subcommand',
    "function list() { console.log('north'); }\nif (process.argv[2] === 'list') { list(); process.exit(0); }",
  ],
  ['a result before an exit', "const { logOut } = {};\nif (logOut) { console.log('{}'); process.exit(0); }"],
  ['what only a terminal gets', "if (process.stdout.isTTY) console.log('Welcome');"],
  ['a line that says to ignore it', "process.on('SIGUSR2', () => console.log('meant')); // mcp-doctor: ignore"],
])('--scan finds the print in a tool, and passes over the transport and %s', async ([, top]) => {
  const files = inNode({ top, call: "console.log('adding'); // HERE" });
  const server = await json(['check', '--scan', '--', NODE, 'server.js'], { cwd: scratch(files) });
  expect(placesOf(server)).toEqual([markedPlace(files)]);
});

test("--scan follows an import's alias, and passes over a module's own main", async (context) => {
  const files = {
    'pyproject.toml': '',
    'server.py': pythonServer({ top: 'from shelf import tidy as shelf_tidy', call: 'shelf_tidy()' }),
    'shelf.py':
      "def tidy():\n    print('tidying')  # HERE\ndef main():\n    print('3 books')\nif __name__ == '__main__':\n    main()\n",
  };
  const server = await json(['check', '--scan', '--', pythonOf(context), 'server.py'], { cwd: scratch(files) });
  expect([placesOf(server), server.findings[0].message]).toEqual([
    [markedPlace(files)],
    expect.stringContaining('It can run'),
  ]);
});

test('after fix --scan, a strict scan passes and the other command still prints', async () => {
  const top = "if (process.argv[2] === '--version') { console.log('1.0'); process.exit(0); }\nconsole.log('loading');";
  const cwd = scratch(inNode({ top, call: "console.log('adding');" }));
  expect((await cli(['fix', '--yes', '--scan', '--', NODE, 'server.js'], { cwd })).status).toBe(0);
  expect((await cli(['check', '--strict', '--scan', '--', NODE, 'server.js'], { cwd })).status).toBe(0);
  expect((await start([NODE, 'server.js', '--version'], { cwd }).end()).stdout).toBe('1.0\n');
});

test.concurrent.for([
  ['a programming error fails', 'null.length; // HERE', 1],
  ["a tool's own refusal passes", "throw new Error('The shop is closed');", 0],
])('under --strict --exercise, %s', async ([, body, status]) => {
  const files = inNode({
    each: "if (method === 'tools/list') result.tools[0].annotations = { readOnlyHint: true };",
    call: `try {\n${body}\n} catch (error) { result = { isError: true, content: [{ type: 'text', text: error.message }] }; }`,
  });
  const server = await json(['check', '--strict', '--exercise', '--', NODE, 'server.js'], { cwd: scratch(files) });
  expect([server.status, placesOf(server)[0]]).toEqual([status, markedPlace(files)]);
});

test('the JSON report holds the whole result of a call', async () => {
  const cwd = scratch(inNode({ call: "result.content[0].text = 'tide '.repeat(2000) + 'ebb';" }));
  const { calls } = await json(['check', '--call', 'add', '--', NODE, 'server.js'], { cwd });
  expect(calls[0].result.content[0].text).toBe(`${'tide '.repeat(2000)}ebb`);
});

test('--watch checks again after a save, and ends on Ctrl-C', async () => {
  const cwd = scratch(inNode({ top: "process.stdout.write('loading');" }));
  const watcher = startCli(['check', '--watch', '--', NODE, 'server.js'], { cwd });
  await expect.poll(watcher.stdout).toContain('line-merge');
  writeFileSync(join(cwd, 'server.js'), nodeServer());
  await expect.poll(watcher.stdout).toContain('healthy');
  watcher.child.kill('SIGINT');
  expect((await watcher.done).signal).toBeNull();
});

test('--scan passes over the other subcommands of a command-line library', async (context) => {
  const top = [
    'class app:\n    command = staticmethod(lambda function: function)',
    "@app.command\ndef export():\n    print('3 books')",
  ].join('\n');
  const files = { 'pyproject.toml': '', 'server.py': pythonServer({ top, call: "print('adding')  # HERE" }) };
  const server = await json(['check', '--scan', '--', pythonOf(context), 'server.py'], { cwd: scratch(files) });
  expect(placesOf(server)).toEqual([markedPlace(files)]);
});
