import { describe, expect, test } from 'vitest';
import { CALL } from '../support/servers.js';
import { ANSWER, asked, called, closed, crashed, gaveUp, nodeError, placeOf, withSource } from './runs.js';

const NODE = ['node', 'server.js'];
const PYTHON = ['python', 'server.py'];

/** The findings for some text on stdout, with what the hooks recorded of it. */
async function strays(command, files, text, ...origins) {
  const run = called({ command });
  for (const { file = command[1], ...origin } of origins)
    run.event({ type: 'origin', via: 'write', runtime: command[0], file: `/project/${file}`, ...origin });
  return (await withSource(closed(run.server(text).server(ANSWER)), files)).findings;
}

const crashIn = async (command, files, ...places) =>
  (await withSource(crashed(nodeError('Error: jammed', ...places), { command }), files)).findings[0];

describe('writers', () => {
  const sixOn = (texts, isHooked) =>
    strays(
      NODE,
      { 'server.js': texts.map((text) => `console.log('${text}');\n`).join('') },
      `${texts.join('\n')}\n`,
      ...(isHooked ? texts.map((text, at) => ({ text: `${text}\n`, line: at + 1 })) : []),
    );
  const SIX = ['apples', 'bread', 'cheese', 'dates', 'eggs', 'flour'].map((item) => `${item} on the shelf`);

  test.for([
    ['that a hook saw', SIX, true],
    ['that only the source shows', SIX, false],
    ['that start alike', SIX.map((text) => `[shop] now stocking ${text}`), true],
    ['that differ only in a number', SIX.map((_, at) => `step ${at + 1}`), true],
  ])('six prints %s are six findings', async ([, texts, isHooked]) => {
    expect((await sixOn(texts, isHooked)).map(placeOf)).toEqual(texts.map((_, at) => `server.js:${at + 1}`));
  });

  test('text sent through the function that carries the protocol is placed on its caller', async () => {
    const files = { 'server.js': "const out = (text) => console.log(text);\nout('shop is open');\n" };
    const write = { text: 'shop is open\n', line: 1, caller: { file: '/project/server.js', line: 2 } };
    const [shared] = await strays(NODE, files, write.text, write, { via: 'message', text: '', line: 1 });
    const [apart] = await strays(NODE, files, write.text, write);
    expect([placeOf(shared), shared.fix.changes, placeOf(apart)]).toEqual(['server.js:2', [], 'server.js:1']);
  });

  test.for([
    ['Array\n', 3],
    ['int(3)\n', 4],
  ])("PHP's dump %j is known by its shape", async ([text, line]) => {
    const files = { 'server.php': '<?php\necho $a;\nprint_r($b);\nvar_dump($c);\n' };
    expect((await strays(['php', 'server.php'], files, text)).map(placeOf)).toEqual([`server.php:${line}`]);
  });

  test('a logger with no set-up gets one, and a file that nothing loads is not blamed', async () => {
    const logs = 'import structlog\nlog = structlog.get_logger()\nlog.info(word)\n';
    const files = {
      'server.py': `${logs}import shelf\n`,
      'shelf.py': logs,
      'other/tool.py': 'import logging, sys\nlogging.basicConfig(stream=sys.stdout)\n',
    };
    const origins = [
      { text: 'open\n', line: 3 },
      { text: 'stocked\n', line: 3, file: 'shelf.py' },
    ];
    expect((await strays(PYTHON, files, 'open\nstocked\n', ...origins)).map(placeOf)).toEqual(['server.py:2']);
  });

  test('a call that the compiler put on one line is traced to its source with no map', async () => {
    const files = {
      'src/index.ts': 'const a = 1;\nconsole.log(\n  `shop is open`,\n);\n',
      'build/index.js': 'console.log(`shop is open`);\n',
      'package.json': '{}',
    };
    const findings = await strays(['node', 'build/index.js'], files, 'shop is open\n', {
      text: 'shop is open\n',
      line: 1,
    });
    expect(findings.map(placeOf)).toEqual(['src/index.ts:2']);
  });

  test('a print in a loop is one finding', async () => {
    const origins = [1, 2, 3].map((step) => ({ text: `step ${step}\n`, line: 1 }));
    const files = { 'server.js': 'for (const step of steps) console.log(step);\n' };
    expect(await strays(NODE, files, 'step 1\nstep 2\nstep 3\n', ...origins)).toMatchObject([{ count: 3 }]);
  });

  test('the lines of one write are one finding', async () => {
    const text = '======\nThe Shop\n\nINFO open until six\n';
    const findings = await strays(NODE, { 'server.js': 'console.log(banner);\n' }, text, { text, line: 1 });
    expect(findings).toMatchObject([{ role: 'cause', count: 4, location: { line: 1 } }]);
  });

  test('pprint is given stream=, since it takes no file=', async () => {
    const files = { 'server.py': 'import sys\nfrom pprint import pprint\npprint(stock)\n' };
    const [{ fix }] = await strays(PYTHON, files, '[1, 2]\n', { text: '[1, 2]\n', line: 3 });
    expect(fix.text).toContain('stream=sys.stderr');
    expect(JSON.stringify(fix.changes)).toContain('stream=sys.stderr');
  });

  test.for([
    ['by its name', 'const motto = "fresh every morning";\nconsole.log(total);\nconsole.log(motto);\n', 3],
    ['as the only write', 'const motto = load();\nconsole.error(motto);\nconsole.log(motto);\n', 3],
  ])('a printed variable is found %s', async ([, source, line]) => {
    const [finding] = await strays(NODE, { 'server.js': source }, 'fresh every morning\n');
    expect(finding.location).toMatchObject({ line, certainty: 'likely' });
  });

  test('a launcher is not told to take its child, the server, off stdout', async () => {
    const files = { 'server.js': "require('child_process').spawn('./shop', { stdio: 'inherit' });\n" };
    const child = { via: 'child process', line: 1, sharesStdin: true, sharesStdout: true, pid: 7 };
    const [{ fix, location }] = await strays(NODE, files, 'doors are open\n', child);
    expect([location, fix.text.includes('stdio'), fix.changes]).toEqual([undefined, false, []]);
  });

  test('a server is told to take its helper off stdout', async () => {
    const files = { 'server.js': "require('child_process').spawn('./sync', { stdio: 'inherit' });\n" };
    const child = { via: 'child process', line: 1, sharesStdin: true, sharesStdout: true, pid: 7, hasSdk: true };
    const [finding] = await strays(NODE, files, 'doors are open\n', child);
    expect([placeOf(finding), finding.fix.text]).toEqual(['server.js:1', expect.stringContaining('stdio')]);
  });
});

describe('a logger is placed where it was set up', () => {
  const LOGGING = 'import logging, sys\nlogging.basicConfig(stream=sys.stdout)\nlogging.info("doors are open")\n';
  const text = 'INFO doors are open\n';

  test.for([
    [
      'logging, by the hook',
      PYTHON,
      LOGGING,
      [{ text, via: 'logging', line: 3, setUp: { file: 'server.py', line: 2 } }],
      'sys.stderr',
    ],
    ['logging, by the source', PYTHON, LOGGING, [], 'sys.stderr'],
    [
      'pino',
      NODE,
      "const pino = require('pino');\nconst log = pino();\nlog.info('doors are open');\n",
      [{ text, line: 3, package: 'sonic-boom' }],
      'pino.destination(2)',
    ],
    [
      'winston',
      NODE,
      "const { transports } = require('winston');\nlog.add(new transports.Console());\nlog.info('doors are open');\n",
      [],
      'stderrLevels',
    ],
  ])('%s', async ([, command, source, origins, advice]) => {
    const [{ location, fix }] = await strays(command, { [command[1]]: source }, text, ...origins);
    expect([location.line, fix.text]).toEqual([2, expect.stringContaining(advice)]);
  });
});

describe('frames', () => {
  const THROW = "throw new Error('jammed');\n";
  // The first compiled line comes from the third of the source.
  const MAP = JSON.stringify({ version: 3, sources: ['../src/till.ts'], names: [], mappings: 'AAEA' });
  const compiled = (files) =>
    crashIn(
      ['node', 'dist/till.js'],
      { 'package.json': '{}', 'src/till.ts': `type Coin = 1;\n\n${THROW}`, ...files },
      '/project/dist/till.js:1:7',
    );

  test.for([
    [
      'a map beside it',
      { 'dist/till.js': `${THROW}//# sourceMappingURL=till.js.map`, 'dist/till.js.map': MAP },
      'exact',
    ],
    [
      'an inline map',
      { 'dist/till.js': `${THROW}//# sourceMappingURL=data:application/json;base64,${btoa(MAP)}` },
      'exact',
    ],
    [
      'an escaped name for its map',
      { 'dist/till.js': `${THROW}//# sourceMappingURL=my%20till.map`, 'dist/my till.map': MAP },
      'exact',
    ],
    ['a damaged map', { 'dist/till.js': THROW, 'dist/till.js.map': '{"version' }, 'likely'],
    ['no map', { 'dist/till.js': THROW }, 'likely'],
  ])('compiled TypeScript with %s gets its .ts line', async ([, files, certainty]) => {
    expect((await compiled(files)).location).toMatchObject({ file: 'src/till.ts', line: 3, certainty });
  });

  test("a Node project's own src/runtime/ is not taken for Go's", async () => {
    const files = { 'server.js': 'boot();\n', 'src/runtime/boot.js': THROW };
    const { location } = await crashIn(NODE, files, '/project/src/runtime/boot.js:1:7', '/project/server.js:1:1');
    expect(location).toMatchObject({ file: 'src/runtime/boot.js', certainty: 'exact' });
  });

  test("the user's own line wins over a package's and the runtime's", async () => {
    const places = ['node:fs:9:1', '/project/node_modules/carts/index.js:4:1', '/project/server.js:1:1'];
    const { location } = await crashIn(NODE, { 'server.js': 'boot();\n' }, ...places);
    expect(location).toMatchObject({ file: 'server.js', certainty: 'exact', package: 'carts' });
  });

  test.for([
    ['a minified bundle', 'bundle.js', `${'a();'.repeat(1000)}${THROW}`],
    ["npm's shim", 'node_modules/.bin/shop', `#!/usr/bin/env node\n${THROW}`],
  ])('%s is never shown', async ([, file, text]) => {
    const { location, fix } = await crashIn(['node', file], { [file]: text }, `/project/${file}:1:1`);
    expect([location, fix.text]).toEqual([undefined, expect.stringContaining("the entry's arguments")]);
  });

  test('short lines just above a long one are no bundle', async () => {
    const files = { 'server.js': `${THROW}const logo = '${'x'.repeat(3000)}';\n` };
    expect(placeOf(await crashIn(NODE, files, '/project/server.js:1:7'))).toBe('server.js:1');
  });
});

describe('what only the source shows', () => {
  test('a logger that a settings file points at stdout', async () => {
    const files = { 'server.py': 'fileConfig(path)\n', 'logging.ini': '[handler_c]\nargs=(sys.stdout,)\n' };
    const [finding] = await strays(PYTHON, files, 'adding\n', { via: 'logging', text: 'adding\n', line: 1 });
    expect(placeOf(finding)).toBe('logging.ini:2');
  });

  test.for([
    ['server.php', 'php', '<?php\nvar_dump($limit);\n'],
    ['server.rb', 'ruby', 'x = 1\nsystem("git pull --rebase")\n'],
  ])('output that shares no text with %s', async ([file, program, source]) => {
    expect((await strays([program, file], { [file]: source }, 'int(3)\n')).map(placeOf)).toEqual([`${file}:2`]);
  });

  test('a PHP warning names its line', async () => {
    const warning = 'Warning: Undefined variable $x in /project/server.php on line 2\n';
    const findings = await strays(['php', 'server.php'], { 'server.php': '<?php\n$y = $x;\n' }, warning);
    expect(findings.map(placeOf)).toEqual(['server.php:2']);
  });

  test.for([
    ['System.out', 'A.java:3'],
    ['System.out, true', undefined],
  ])('a silent server with a PrintWriter(%s)', async ([stream, place]) => {
    const source = `class A {\n  PrintWriter out = new PrintWriter(${stream});\n  void send(String m) { out.println(m); }\n}\n`;
    const { findings } = await withSource(gaveUp(asked({ command: ['java', 'A.java'] })), { 'A.java': source });
    expect(placeOf(findings[0])).toBe(place);
  });
});

test('a format whose words are short is found by all of them', async () => {
  const files = { 'server.rb': 'printf("got %d of %d\\n", a, b)\nprintf("lost %d\\n", a)\n' };
  expect((await strays(['ruby', 'server.rb'], files, 'got 2 of 3\n')).map(placeOf)).toEqual(['server.rb:1']);
});

describe('of several stacks in a hang', () => {
  const files = { 'server.py': 'time.sleep(1)\nlock.acquire()\nsubprocess.run(["sync"])\nmcp.run()\n' };
  const stackOf = ([line, name]) => [{ file: '/project/server.py', line, name }];

  test.for([
    [
      "the tool's own function is the one",
      [
        [2, 'poll'],
        [1, CALL.params.name],
      ],
      1,
      'exact',
    ],
    [
      'one that sleeps comes last, and the choice is a guess',
      [
        [1, 'poll'],
        [2, 'save'],
      ],
      2,
      'likely',
    ],
    [
      'running a child is not serving',
      [
        [4, 'main'],
        [3, 'save'],
      ],
      3,
      'exact',
    ],
  ])('%s', async ([, frames, line, certainty]) => {
    const run = called({ command: PYTHON }).event({ type: 'stacks', runtime: 'python', stacks: frames.map(stackOf) });
    expect((await withSource(gaveUp(run), files)).findings[0].location).toMatchObject({ line, certainty });
  });
});

test.for(['a();', 'a=e=>e,'])('a write in a bundle of %s is no place to send the reader', async (code) => {
  const files = { 'server.js': `${code.repeat(600)}console.log("doors are open");\n` };
  const [{ location, fix }] = await strays(NODE, files, 'doors are open\n');
  expect([location, fix.changes]).toEqual([undefined, [{ kind: 'repair' }]]);
});

describe('no line is better than a wrong one', () => {
  test.for([
    ["Error: name 'till' is not defined", 'text = "a name that it does not define"\n'],
    ["ERROR:shop:Server failed: No module named 'till'", 'log.error(f"Server failed: {error}")\n'],
  ])('for %s', async ([stderr, source]) => {
    const { findings } = await withSource(crashed(stderr, { command: PYTHON }), { 'server.py': source });
    expect(findings[0].location).toBeUndefined();
  });

  test("a task that is blocked in a call is placed on its thread's innermost line", async () => {
    const at = (line) => ({ file: '/project/server.py', line });
    const run = asked({ command: PYTHON }).event({
      type: 'stacks',
      runtime: 'python',
      stacks: [[at(2)], [at(1), at(2)]],
    });
    const { findings } = await withSource(gaveUp(run), { 'server.py': 'lock.acquire()\nopen_shop()\n' });
    expect(findings[0].location).toMatchObject({ line: 1, certainty: 'exact' });
  });
});

test("a namesake in another language does not make a print another program's output", async () => {
  const files = {
    'server.py': 'def say(text):\n    print(text)\nsay("open")\n',
    'web/page.js': "import './index.js';\nsay('hello');\n",
    'web/index.js': 'export {};\n',
  };
  const [{ fix }] = await strays(PYTHON, files, 'open\n', { text: 'open\n', line: 2 });
  expect(fix.text).toBe('Add file=sys.stderr to this print.');
});
