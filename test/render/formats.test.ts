import { Ajv } from 'ajv';
import chalk from 'chalk';
import stringWidth from 'string-width';
import { beforeAll, expect, test } from 'vitest';
import { table } from '../../src/render/layout.js';
import { render } from '../../src/render/render.js';
import { FORMATS } from '../../src/render/report.js';
import { answer, listen } from '../support/http-servers.js';
import { pipeline } from '../support/pipeline.js';
import { cli, json, NODE, pythonOf, read, scratch, start } from '../support/run.js';
import { CALL, INITIALIZE, nodeServer } from '../support/servers.js';

const VIEW = { width: 80, isTerminal: true, home: '/home/me' };
const HOSTILE =
  '</pre><script>alert(1)</script> ]]> ``` [x](http://e.example) @all \x1b]0;title\x07\x9b\u202e\0 hunter2hunter2';
const SETTINGS = {
  name: '<b>&"demo',
  command: ['/home/me/my server', '$(reboot)'],
  env: { API_TOKEN: 'hunter2hunter2' },
};

function show(run, format) {
  return render({ runs: [{ diagnosis: run.diagnosis(), events: run.events }] }, format, VIEW);
}

const begun = () => pipeline(SETTINGS).client(INITIALIZE);
const HOSTILE_RUNS = {
  merge: () =>
    begun()
      .stderr(`${HOSTILE}\n`)
      .server(HOSTILE)
      .server(Buffer.from([0xff]))
      .server({ id: 0, result: {} })
      .hangUp()
      .exit(),
  crash: () => begun().server(`${HOSTILE}\n`).stderr(`Error: ${HOSTILE}\n    at main (/home/me/<i>.js:1:1)\n`).exit(1),
  refusal: () =>
    begun()
      .server({ method: HOSTILE })
      .server({ id: 0, error: { code: 1, message: HOSTILE } })
      .hangUp()
      .exit(),
};

beforeAll(() => {
  chalk.level = 0;
});

test.for(FORMATS.flatMap((format) => Object.keys(HOSTILE_RUNS).map((name) => [format, name])))(
  "in %s, a server's text stays text and secrets stay masked: %s",
  ([format, name]) => {
    const output = show(HOSTILE_RUNS[name](), format);
    expect(output).toContain('alert(1)');
    expect(output).not.toMatch(/hunter2|[^\P{Cc}\n\t]|\u202e/u);
    if (format === 'html' || format === 'junit') expect(output).not.toMatch(/<script|<b>&|<i>|\]\]>/);
    if (format === 'markdown')
      expect(output.replace(/^(`{3,})\w+\n.*?\n\1$/gms, '')).not.toMatch(/(?<!\\)(?:<script|\]\(|``)|@all/);
  },
);

test('JUnit parses as XML, with one failed case', async (context) => {
  const parse =
    'import sys, xml.etree.ElementTree as E; s = E.parse(sys.stdin.buffer).getroot()[0]; print(s.get("failures"), s[0].get("name"), s[0][0].get("type"))';
  const { stdout } = await start([pythonOf(context), '-c', parse]).end(show(HOSTILE_RUNS.merge(), 'junit'));
  expect(stdout).toBe('1 <b>&"demo line-merge\n');
});

test('Markdown has versions and a command that reproduces it, with the home folder as ~', () => {
  const output = show(HOSTILE_RUNS.crash(), 'markdown');
  expect(output).toMatch(/mcp-doctor check -- ~\/'my server' '\$\(reboot\)'\n```.*Versions:\*\* mcp-doctor \d/s);
  expect(output).not.toContain('/home/me');
});

test('the page loads nothing, and marks the lost reply', () => {
  const page = show(begun().server('oops').server({ id: 0, result: {} }), 'html');
  expect(page).toMatch(/class="row lost".*the reply to initialize.*<mark>oops<\/mark>/);
  expect(page).not.toMatch(/<script|src=|url\(|@import|href="(?!#|data:)/);
});

test.for(['서버를 시작합니다', '서버를 시작합니다 '.repeat(20), '🚀 e\u0301'])(
  'carets line up under %s, within 80 columns',
  (text) => {
    const lines = show(pipeline().client(CALL).server(text).server({ id: 1, result: {} }), 'text').split('\n');
    const at = lines.findIndex((row) => row.includes('^^'));
    expect(lines[at].lastIndexOf('^') + 1).toBe(stringWidth(lines[at - 1].split('{"jsonrpc"')[0]));
    // A terminal gives the cross one column, and string-width takes it for an emoji.
    expect(Math.max(...lines.map((row) => stringWidth(row.replace('✖', 'x'))))).toBeLessThanOrEqual(80);
    expect(lines[0]).toMatch(/^✖ server: a print destroyed the reply to tools\/call +line-merge$/);
  },
);

test('real reports match the published schema', async () => {
  const validate = new Ajv({ allowUnionTypes: true }).compile(JSON.parse(read('docs/report.schema.json')));
  const server = (name) => ({ command: NODE, args: [name] });
  const servers = {
    good: server('good.js'),
    merge: server('merge.js'),
    crash: server('gone.js'),
    lost: { command: 'gone' },
    far: { type: 'http', url: (await listen(answer(503))).url },
  };
  const cwd = scratch({
    '.mcp.json': JSON.stringify({ mcpServers: servers }),
    '.cursor/mcp.json': '{',
    'good.js': nodeServer(),
    'merge.js': nodeServer({ top: 'process.stdout.write("hi");' }),
  });
  await cli(['--', NODE, 'gone.js'], { cwd });
  for (const args of [['check', '--yes'], ['check', 'good', '--call', 'add'], ['report']]) {
    const { report } = await json(args, { cwd });
    expect(validate(report), JSON.stringify(validate.errors)).toBe(true);
  }
  expect(validate({ schemaVersion: 1, servers: [{}] })).toBe(false);
});

test('the rows of a table line up, whatever their marks', () => {
  expect(
    table(
      [
        ['', 'Server'],
        ['✔', 'tides'],
        ['·', 'wind'],
      ],
      80,
    ).slice(1),
  ).toEqual(['✔  tides', '·  wind']);
});
