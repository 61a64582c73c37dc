import { expect, test } from 'vitest';
import { checkCases, js, py, run, sh } from '../support/cases.js';
import { cli, codes, json, pythonOf, scratch } from '../support/run.js';
import { markedPlace, nodeServer } from '../support/servers.js';

const write = (expression) => ({ send: `process.stdout.write(${expression});` });
const onCall = (statement) => ({
  send: `const text = JSON.stringify(message); if (message.result?.content) { ${statement} } else console.log(text);`,
});

checkCases('healthy', [
  ['CRLF line ends', js(write('JSON.stringify(message) + "\\r\\n"'))],
  ['spaces before a reply', js(write('"  " + JSON.stringify(message) + "\\n"'))],
  [
    'a reply written in slow pieces',
    js(onCall('process.stdout.write(text.slice(0, 20)); setTimeout(() => console.log(text.slice(20)), 300);')),
  ],
  [
    'a newline that comes a moment late',
    js(onCall('process.stdout.write(text); setTimeout(() => console.log(), 150);')),
  ],
  ['a result that quotes a message', js({ call: 'result.content[0].text = "x " + line;' })],
  ['errors on stderr', py({ top: 'import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc()' })],
  [
    'a request of its own',
    js({
      top: 'let answered;',
      each: 'if (id === "s1") answered();',
      call: 'send({ jsonrpc: "2.0", id: "s1", method: "roots/list" }); await new Promise((r) => { answered = r; });',
    }),
  ],
  [
    'a request of its own with the same id',
    js({
      top: 'let answered;',
      each: 'if (!method) answered();',
      call: 'send({ jsonrpc: "2.0", id, method: "ping" }); await new Promise((r) => { answered = r; });',
    }),
  ],
  ['a print that waits in the buffer', py({ top: 'print("starting up")  # HERE' }), 'late-output', 'starting up'],
  ['no exit on EOF', js({ top: 'setInterval(() => {}, 1000);' }), 'ignores-eof'],
  ['no answer to the probe', js({ each: 'if (!result) return;' }), 'probe-ignored'],
  [
    'a declared list that fails',
    js({ each: 'if (method === "initialize") result.capabilities.prompts = {};' }),
    'list-refused',
  ],
]);

checkCases('stray-output', [
  [
    'a banner',
    py({ top: 'print("=" * 30 + "\\n  Weather server\\n" + "=" * 30, flush=True)  # HERE' }),
    'stray-line',
    'Weather server',
  ],
  ['an empty line', js({ call: 'console.log(); // HERE' }), 'blank-line'],
  [
    'logging to stdout',
    py({
      top: 'import logging\nlogging.basicConfig(stream=sys.stdout, level="INFO")  # HERE\nlogging.info("cache warm")',
    }),
    'log-line',
    'stream=sys.stderr',
  ],
  [
    'a JSON log with an id',
    js({ top: 'console.log(JSON.stringify({ id: 0, level: "info", msg: "up" })); // HERE' }),
    'json-log',
    '"msg":"up"',
  ],
  [
    'an indented JSON log',
    js({ top: 'console.log(JSON.stringify({ event: "configured", port: 1 }, null, 2)); // HERE' }),
    'json-log',
    'configured',
  ],
  [
    'an inspected object',
    js({ top: 'console.log({ jsonrpc: "2.0", settings: { depth: 1 } }); // HERE' }),
    'stray-line',
    'settings',
  ],
  [
    'a log line before each reply that quotes it',
    js({ send: 'console.log("sending: " + JSON.stringify(message)); // HERE\nconsole.log(JSON.stringify(message));' }),
    'quoted-message',
    'sending',
  ],
  [
    'a log line after each reply that quotes it',
    js({ send: 'console.log(JSON.stringify(message));\nconsole.log("done " + JSON.stringify(message)); // HERE' }),
    'quoted-message',
    'done',
  ],
  [
    'a reply nested in a JSON log',
    js({
      send: 'console.log(JSON.stringify({ level: 20, out: message })); // HERE\nconsole.log(JSON.stringify(message));',
    }),
    'quoted-message',
  ],
  [
    'a write to the descriptor',
    js({ top: 'require("node:fs").writeSync(1, "raw hello\\n"); // HERE' }),
    'stray-line',
    'raw hello',
  ],
  [
    'a print that another line flushes',
    py({ call: 'print("step", 1, "done")  # HERE\n        sys.stdout.flush()' }),
    'stray-line',
    'Add file=sys.stderr',
  ],
  ['requests echoed as they are', js({ each: 'console.log(line); // HERE' }), 'quoted-message'],
  [
    "another protocol's reply, logged",
    js({
      call: 'console.log("node said:", JSON.stringify({ jsonrpc: "2.0", id, result: "0x1" })); await new Promise((r) => setTimeout(r, 300));',
    }),
    'quoted-message',
  ],
  [
    'a logged reply that is sent later',
    js(onCall('console.log("DEBUG queued", text); setTimeout(() => console.log(text), 200);')),
    'quoted-message',
  ],
  ['os.write', py({ top: 'os.write(1, b"raw hello\\n")  # HERE' }), 'stray-line', 'raw hello'],
  [
    'a dependency',
    js(
      { top: 'require("chatty").start(); // HERE' },
      { 'node_modules/chatty/index.js': 'exports.start = () => console.log("chatty v1");' },
    ),
    'stray-line',
    'package chatty',
  ],
  [
    'dotenv',
    js(
      { top: 'require("dotenv").config(); // HERE' },
      {
        'node_modules/dotenv/index.js':
          'exports.config = () => console.log("[dotenv@17.2.0] injecting env (1) from .env");',
      },
    ),
    'dotenv-banner',
    'quiet',
  ],
  [
    'a child that inherits stdout',
    js({
      call: 'require("node:child_process").execSync("date", { stdio: ["ignore", "inherit", "inherit"] }); // HERE',
    }),
    'stray-line',
    'child process',
  ],
  ['os.system', py({ call: 'os.system("date < /dev/null")  # HERE' }), 'stray-line', 'child process'],
  ['a shell launcher', sh('echo "Activating environment" # HERE\nexec node server.js'), 'stray-line', 'Activating'],
  [
    'a print behind a launcher',
    sh('node server.js', { 'server.js': nodeServer({ top: 'console.info("up", 1); // HERE' }) }),
    'stray-line',
    'console.error',
  ],
  [
    'npm run',
    run(['npm', 'run', 'serve'], {
      'package.json': '{"name":"demo","version":"1.0.0","scripts":{"serve":"node server.js"}}',
      'server.js': nodeServer(),
    }),
    'launcher-output',
    '--silent',
  ],
  ['bytes that are not UTF-8', py({ top: 'os.write(1, b"caf\\xe9 ready\\n")' }), 'stray-not-utf8', 'caf\\xe9'],
  ['a line just after the last reply', js(onCall('console.log(text + "\\nall done");')), 'stray-line', 'all done'],
]);

checkCases('line-merge', [
  ['text before', py({ top: 'print("Loading...", end="", flush=True)  # HERE' }), 'merged-line', 'Loading...'],
  ['a label before', js({ call: 'process.stdout.write("result: "); // HERE' }), 'merged-line', 'result: '],
  ['a single dot', js({ call: 'process.stdout.write("."); // HERE' }), 'merged-line'],
  ['braces before', js({ call: 'process.stdout.write(\'state {"a":1} {\'); // HERE' }), 'merged-line', 'state'],
  [
    'a JSON log before',
    js({ call: 'process.stdout.write(\'{"level":30,"msg":"hi"}\'); // HERE' }),
    'merged-line',
    '"msg":"hi"',
  ],
  ['an invisible escape', js({ top: 'process.stdout.write("\\x1b[?25l"); // HERE' }), 'merged-line'],
  [
    'text after',
    js(onCall('process.stdout.write(text);\nconsole.log("finished"); // HERE\n')),
    'merged-line',
    'finished',
  ],
  ['text after, and no newline', js(onCall('process.stdout.write(text + "finished");')), 'merged-line', 'finished'],
  [
    'a line within',
    js(
      onCall(
        'process.stdout.write(text.slice(0, 34));\nconsole.log("heartbeat ok"); // HERE\nconsole.log(text.slice(34));',
      ),
    ),
    'split-message',
    'heartbeat ok',
  ],
  [
    'a line within a string',
    js(
      onCall(
        'process.stdout.write(text.slice(0, -10));\nconsole.log("heartbeat ok"); // HERE\nconsole.log(text.slice(-10));',
      ),
    ),
    'split-message',
    'heartbeat ok',
  ],
  ['a print longer than the buffer', py({ call: 'print("cell " * 2000)  # HERE' }), 'merged-line', 'full buffer'],
  [
    'a block buffer that cuts a line',
    py({
      top: 'import ctypes',
      call: 'for n in range(400): ctypes.CDLL(None).puts(b"solver: pass %d converged" % n)  # HERE',
    }),
    'merged-line',
    'converged',
  ],
  [
    'a child with no newline',
    py({ call: 'subprocess.run(["printf", "%s", "v" + "1.2"], stdin=subprocess.DEVNULL)  # HERE' }),
    'merged-line',
    'v1.2',
  ],
]);

checkCases('bad-framing', [
  ['pretty-printed JSON', js(write('JSON.stringify(message, null, 2) + "\\n"')), 'multi-line-json'],
  [
    'Content-Length',
    js(write('`Content-Length: ${JSON.stringify(message).length}\\r\\n\\r\\n${JSON.stringify(message)}`')),
    'content-length-framing',
    'Content-Length',
  ],
  ['a BOM', js({ top: 'process.stdout.write("\\ufeff");' }), 'byte-order-mark', 'BOM'],
  ['UTF-16 with a BOM', py({ send: 'os.write(1, (json.dumps(message) + "\\n").encode("utf-16"))' }), 'utf16-output'],
  ['big-endian UTF-16', py({ send: 'os.write(1, (json.dumps(message) + "\\n").encode("utf-16-be"))' }), 'utf16-output'],
  [
    'a code page',
    py({
      call: 'result["content"][0]["text"] = "caf\\u00e9"',
      send: 'os.write(1, (json.dumps(message, ensure_ascii=False) + "\\n").encode("cp1252"))',
    }),
    'not-utf8',
    '\\xe9',
  ],
  ['Infinity', py({ call: 'result["ratio"] = float("-inf")' }), 'non-finite-number', '-Infinity'],
  ['no newline', js(write('JSON.stringify(message)')), 'missing-newline'],
  ['a carriage return for a newline', js(write('JSON.stringify(message) + "\\r"')), 'missing-newline'],
  ['a backslash and an n for a newline', js(write('JSON.stringify(message) + "\\\\n"')), 'missing-newline'],
  [
    'two messages on a line',
    js({
      call: 'process.stdout.write(JSON.stringify({ jsonrpc: "2.0", method: "notifications/message", params: {} }));',
    }),
    'glued-messages',
  ],
  ['JSON in a string', js(write('JSON.stringify(JSON.stringify(message)) + "\\n"')), 'double-encoded'],
  ['server-sent events', js(write('`event: message\\ndata: ${JSON.stringify(message)}\\n\\n`')), 'sse-framing'],
  ['a printed dict', py({ send: 'print(message, flush=True)' }), 'invalid-json'],
]);

checkCases('protocol-error', [
  ['a wrong id', js(write('JSON.stringify({ ...message, id: 77 }) + "\\n"')), 'unknown-id', '77'],
  ['no id', js(write('JSON.stringify({ ...message, id: undefined }) + "\\n"')), 'unknown-id'],
  ['an id as a string', js(write('JSON.stringify({ ...message, id: String(message.id) }) + "\\n"')), 'changed-id'],
  ['two replies', js(onCall('console.log(text); console.log(text);')), 'repeated-id'],
  [
    'a reply to a notification',
    js({ each: 'if (id === undefined) send({ jsonrpc: "2.0", id: null, error: { code: -32601, message: "no" } });' }),
    'reply-to-notification',
  ],
  ['error: null', js(write('JSON.stringify({ error: null, ...message }) + "\\n"')), 'malformed-message', 'both'],
  ['an extra member', js(write('JSON.stringify({ ...message, took: 1 }) + "\\n"')), 'malformed-message', 'took'],
  ['a reply in an array', js(write('JSON.stringify([message]) + "\\n"')), 'batch-reply'],
  ['no serverInfo', js({ each: 'delete result?.serverInfo;' }), 'malformed-result', 'serverInfo'],
  ['a tool with no schema', js({ each: 'delete result?.tools?.[0].inputSchema;' }), 'malformed-result', 'inputSchema'],
  ['content as a string', js({ call: 'result.content = "5";' }), 'malformed-result', 'content'],
  [
    'an unknown version',
    js({ each: 'if (method === "initialize") result.protocolVersion = "1.0";' }),
    'unsupported-version',
    '1.0',
  ],
  [
    'a refused initialize',
    js({ each: 'if (method === "initialize") result = undefined;' }),
    'request-refused',
    '-32601',
  ],
  [
    'a refused tools/list',
    js({ each: 'if (method === "tools/list") result = undefined;' }),
    'request-refused',
    'tools/list',
  ],
  ['pages without end', js({ each: 'if (method === "tools/list") result.nextCursor = "again";' }), 'endless-pages'],
]);

checkCases('message-too-large', [
  ['11 MB', js({ call: 'result.content[0].text = "x".repeat(11e6);' }), 'oversized-message', '10.5 MiB'],
  [
    'past what is inspected',
    js({ call: 'result.content[0].text = "x".repeat(51e6);' }),
    'oversized-message',
    'over 48 MiB',
  ],
]);

checkCases(
  'protocol-error',
  [
    [
      'always the first id',
      js({ top: 'let first;', send: 'first ??= message.id; console.log(JSON.stringify({ ...message, id: first }));' }),
      'unknown-id',
    ],
  ],
  ['--timeout', '4s'],
);

test.concurrent.for([
  ['merged-line', 'API key: '],
  ['first-request-lost', 'API key:\\n'],
])('a prompt is not taken for a print: %s', async ([code, prompt], context) => {
  const { files } = py({ top: `key = input("${prompt}")  # HERE` });
  const { status, stdout } = await cli(['check', '--', pythonOf(context), 'server.py'], { cwd: scratch(files) });
  const server = await json(['check', '--', pythonOf(context), 'server.py'], { cwd: scratch(files) });
  expect([status, codes(server)]).toEqual([1, [code]]);
  expect(server.findings[0].location).toMatchObject(markedPlace(files));
  expect(server.fix).toContain('takes a request as the answer');
  expect(stdout).not.toContain('--repair');
});

checkCases('line-merge', [
  [
    'a prompt that is answered from another stream is only a print',
    py({ top: 'import io\nsys.stdin = io.StringIO("y")\ninput("Go? ")  # HERE\nsys.stdin = sys.__stdin__' }),
    'merged-line',
    'stderr',
  ],
]);
