// A client and a server that work together directly work the same through the proxy, with the flags that wrap gives.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { describe, expect, test } from 'vitest';
import { connect } from '../support/clients.js';
import {
  bareEnvironment,
  CLI,
  cli,
  codes,
  isAlive,
  json,
  line,
  NODE,
  pythonOf,
  read,
  scratch,
  start,
  startCli,
} from '../support/run.js';
import { CALL, INITIALIZE, nodeServer, pythonServer } from '../support/servers.js';

const PROXY = [NODE, CLI, '--tell-client', '--'];
const onLinux = test.runIf(process.platform === 'linux');
const named = (name) => ({ ...INITIALIZE, params: { ...INITIALIZE.params, clientInfo: { name, version: '1' } } });
const told = (files, ...command) => start([...PROXY, ...command], { cwd: scratch(files) });
/** Runs a script in which "$@" is the proxy. */
const inShell = (script, files) => start(['sh', '-c', script, 'sh', ...PROXY], { cwd: scratch(files) }).end();

describe.concurrent('descriptors', () => {
  onLinux.for([
    ['pipes', `: | "$@" sh kinds.sh 2>&1 | cat`, 'pipe pipe pipe'],
    ['sockets', `"$@" sh kinds.sh 2>&1`, 'socket socket socket'],
    ['a file for stderr', `"$@" sh kinds.sh 2>log; cat log`, 'socket socket pipe'],
  ])('the server gets the kind that the host gave: %s', async ([, script, kinds]) => {
    const files = { 'kinds.sh': 'echo $(for n in 0 1 2; do readlink /proc/$$/fd/$n | cut -d: -f1; done) >&2' };
    expect((await inShell(script, files)).stdout.split('\n')[0]).toBe(kinds);
  });

  onLinux('all three can be opened by name, even after the client has closed its side', async () => {
    const files = { 's.sh': 'sleep 0.3; echo up >/dev/stderr; cat /dev/stdin >/dev/stdout' };
    expect((await inShell('echo hi | "$@" sh s.sh 2>&1 | cat', files)).stdout).toMatch(/^up\nhi\n/);
  });

  test.for(['pipe', 'socket'])('a shared stderr that is a %s stays blocking', async (kind, context) => {
    const host = `import os, socket, subprocess, sys
reader, shared = os.pipe() if sys.argv[1] == "pipe" else [end.detach() for end in socket.socketpair()]
child = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=shared)
os.read(reader, 5)
during = os.get_blocking(shared)
child.communicate()
print(during, os.get_blocking(shared))`;
    const command = [pythonOf(context), '-c', host, kind, ...PROXY, 'sh', '-c', 'echo ready >&2; cat'];
    expect((await start(command).done).stdout).toBe('True True\n');
  });

  test('a slow reader of stderr gets every byte of a burst', async () => {
    const proxy = start([...PROXY, 'sh', '-c', 'head -c 6000000 /dev/zero >&2'], { unread: ['stderr'] });
    let zeros = 0;
    for await (const chunk of proxy.child.stderr) {
      zeros += chunk.filter((byte) => byte === 0).length;
      await new Promise((resolve) => setTimeout(resolve, 5));
      if (zeros === 6e6) proxy.child.stdin.end();
    }
    expect(zeros).toBe(6e6);
  });

  test.for(['pipe', 'socket'])(
    'a host that reads its %s only after our exit gets each line once',
    async (kind, context) => {
      const host = `import os, socket, subprocess, sys
reader, shared = os.pipe() if sys.argv[1] == "pipe" else [end.detach() for end in socket.socketpair()]
subprocess.run(sys.argv[2:], stdin=subprocess.DEVNULL, stderr=shared)
os.close(shared)
# Our warning about the unread stderr may split a line.
print("".join(text.strip() for text in open(reader) if text[0].isdigit()) == "".join(map(str, range(1, 200001))))`;
      const command = [pythonOf(context), '-c', host, kind, ...PROXY, 'sh', '-c', 'seq 200000 >&2'];
      expect((await start(command).done).stdout).toBe('True\n');
    },
  );
});

describe.concurrent('processes', () => {
  const COUNTS = `const worker = require("node:child_process").spawn("sleep", ["60"], { stdio: "ignore" });
process.on("SIGTERM", () => console.error("term"));
process.on("SIGUSR2", () => console.error("mark"));
setInterval(() => {}, 1000);
console.error(process.pid, worker.pid);`;

  async function inOwnGroup() {
    const cwd = scratch();
    const child = spawn(NODE, [...PROXY.slice(1), NODE, '-e', COUNTS], {
      cwd,
      env: bareEnvironment(cwd),
      detached: true,
    });
    const [server, worker] = String((await once(child.stderr, 'data'))[0])
      .split(' ')
      .map(Number);
    let stderr = '';
    child.stderr.on('data', (chunk) => {
      stderr += chunk;
    });
    return { child, server, worker, stderr: () => stderr };
  }

  test('a signal to us reaches the server alone, and SIGKILL takes only the server with us', async () => {
    const { child, server, worker, stderr } = await inOwnGroup();
    child.kill('SIGTERM');
    await expect.poll(stderr).toBe('term\n');
    child.kill('SIGKILL');
    await expect.poll(() => isAlive(server)).toBe(false);
    expect(isAlive(worker)).toBe(true);
    process.kill(worker);
  });

  test("a signal to the host's group reaches the server once", async () => {
    const { child, worker, stderr } = await inOwnGroup();
    process.kill(-child.pid, 'SIGTERM');
    await expect.poll(() => isAlive(worker)).toBe(false);
    // Two signals that wait together arrive in any order, so the mark is sent only once the first was handled.
    await expect.poll(stderr).toContain('term');
    child.kill('SIGUSR2');
    await expect.poll(stderr).toContain('mark');
    expect(stderr()).toBe('term\nmark\n');
    child.kill('SIGKILL');
  });

  test("a helper outlives the server, and can still write to the host's stderr", async () => {
    const helper = '(while [ ! -e go ]; do sleep 0.05; done; echo still here >&2) >/dev/null </dev/null & cat';
    const proxy = told({}, 'sh', '-c', helper);
    proxy.child.stdin.end();
    await once(proxy.child, 'exit');
    await start(['touch', 'go'], proxy).done;
    expect((await proxy.done).stderr).toContain('still here');
  });

  test('a launcher that exits with 0 hands over to its child', async () => {
    const proxy = told({ 'server.js': nodeServer() }, 'sh', '-c', 'exec 3<&0; (sleep 1; exec node server.js) <&3 &');
    proxy.send(INITIALIZE);
    await expect.poll(proxy.messages).toHaveLength(1);
    proxy.send(CALL);
    await expect.poll(() => proxy.messages()[1]).toHaveProperty('result');
    expect((await proxy.end()).status).toBe(0);
    expect((await json(['report'], proxy)).verdict).toBe('healthy');
  });

  test("a launcher's child may answer long after the client has closed its side", async () => {
    const files = { 'server.js': nodeServer({ call: 'await new Promise((done) => setTimeout(done, 3500));' }) };
    const proxy = told(files, 'sh', '-c', 'exec 3<&0; (sleep 0.5; exec node server.js) <&3 &');
    proxy.send(INITIALIZE);
    await expect.poll(proxy.messages).toHaveLength(1);
    await proxy.end(line(CALL));
    expect(proxy.messages()[1]).toHaveProperty('result');
  });

  test('a server may hand over to a successor on SIGHUP', async () => {
    const script = `exec 3<&0; trap '(sleep 1; echo next >&2; exec node server.js) <&3 & exit 0' HUP
echo up >&2; while :; do sleep 0.05; done`;
    const proxy = told({ 'server.js': nodeServer() }, 'sh', '-c', script);
    await expect.poll(proxy.stderr).toContain('up');
    proxy.child.kill('SIGHUP');
    await expect.poll(proxy.stderr).toContain('next');
    proxy.send(CALL);
    await expect.poll(() => proxy.messages()[0]).toHaveProperty('result');
    await proxy.end();
  });

  test.for([
    ['its stdin closes', 'process.stdin.on("end", clean);'],
    ['SIGTERM', 'process.on("SIGTERM", clean);'],
  ])('after a fault, check lets a server clean up when %s', async ([, hook]) => {
    const top = `const fs = require("node:fs"); fs.writeFileSync("lock", ""); setInterval(() => {}, 1000);
const clean = () => setTimeout(() => { fs.rmSync("lock"); process.exit(); }, 700); ${hook} process.stdout.write("x");`;
    const cwd = scratch({ 'server.js': nodeServer({ top }) });
    expect((await json(['check', '--', NODE, 'server.js'], { cwd })).verdict).toBe('line-merge');
    expect(existsSync(join(cwd, 'lock'))).toBe(false);
  });
});

describe.concurrent('environment', () => {
  const LOADS =
    'require("node:fs").appendFileSync("loads", process.argv[1].split("/").pop() + " " + process.env.NODE_OPTIONS);';

  test("an entry's NODE_OPTIONS acts on the server alone, and unwrap restores it", async () => {
    const entry = { command: NODE, args: ['server.js'], env: { NODE_OPTIONS: '-r ./preload.js' } };
    const before = JSON.stringify({ mcpServers: { demo: entry } });
    const cwd = scratch({ '.mcp.json': before, 'server.js': nodeServer(), 'preload.js': LOADS });
    await cli(['wrap'], { cwd });
    const { command, args, env } = JSON.parse(read(cwd, '.mcp.json')).mcpServers.demo;
    const client = await connect([command, ...args], cwd, env);
    expect((await client.callTool({ name: 'add' })).content[0].text).toBe('5');
    await client.close();
    expect(read(cwd, 'loads')).toBe('server.js -r ./preload.js');
    await cli(['unwrap'], { cwd });
    expect(read(cwd, '.mcp.json')).toBe(before);
  });

  test('an entry that c3fecb8 wrapped still starts, and wrapping again only parks its NODE_OPTIONS', async () => {
    const stored = read('test/fixtures/wrapped-c3fecb8.json');
    const cwd = scratch({ '.mcp.json': stored, 'server.js': nodeServer() });
    const { args, env } = JSON.parse(stored).mcpServers.demo;
    expect(JSON.parse((await cli(args, { cwd, env, input: line(CALL) })).stdout)).toHaveProperty('result');
    await cli(['wrap'], { cwd });
    expect(read(cwd, '.mcp.json')).toBe(stored.replace('NODE_OPTIONS', 'MCP_DOCTOR_NODE_OPTIONS'));
  });

  test('a deleted working folder does not stop the relay or the log', async () => {
    const { stdout, stderr, cwd } = await inShell(
      `mkdir gone; cd gone; rmdir ../gone; echo '${line(CALL).trim()}' | "$@" sed s/method/ping/ 2>&1 >/dev/null; echo $?`,
    );
    expect([stdout + stderr]).toEqual([expect.not.stringMatching(/inspection stopped|cannot write|ENOENT/)]);
    expect((await json(['report', '--list'], { cwd })).report.runs).toHaveLength(1);
  });

  test('a log folder inside a deleted one costs a warning, and no stall', async () => {
    const script = `mkdir gone; cd gone; rmdir ../gone; echo hi | "$1" "$2" --log-dir ./a/logs -- cat`;
    expect(await inShell(script)).toMatchObject({ stdout: 'hi\n', stderr: expect.stringContaining('cannot write') });
  });

  test('behind a linked node_modules, a signal while the analysis loads costs no log', async () => {
    const cwd = scratch({ 'package.json': read('package.json') });
    cpSync('dist', join(cwd, 'dist'), { recursive: true });
    symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
    const args = ['dist/cli.js', '--', 'sh', '-c', 'trap : USR2; read x; echo; kill -USR2 0'];
    const proxy = spawn(NODE, args, { cwd, env: bareEnvironment(cwd), detached: true });
    proxy.stdin.end(line(INITIALIZE));
    await once(proxy, 'exit');
    expect((await json(['report'], { cwd })).exit).toMatchObject({ code: 0 });
  });

  test('the hooks spare a Node that a nested launcher puts in its sandbox', async () => {
    const flag = process.allowedNodeEnvironmentFlags.has('--permission') ? '--permission' : '--experimental-permission';
    const cwd = scratch({
      'start.sh': '#!/bin/sh\nexec sh inner.sh',
      'inner.sh': `exec node ${flag} --allow-fs-read="$PWD/*" server.js`,
      'server.js': nodeServer(),
    });
    const { stdout } = await cli(['--locate', '--', './start.sh'], { cwd, input: line(CALL) });
    expect(JSON.parse(stdout)).toHaveProperty('result');
  });
});

describe.concurrent('replies that this client accepts', () => {
  test.for([
    ['Content-Length headers', (json) => `Content-Length: ${json.length}\r\n\r\n${json}`],
    ['indented JSON', (json) => `${JSON.stringify(JSON.parse(json), null, 2)}\n`],
    ['no newlines', (json) => json],
    ['messages without "jsonrpc"', (json) => `${json.replace('"jsonrpc":"2.0",', '')}\n`],
  ])('a client that itself sends %s gets them at once', async ([, frame]) => {
    const reply = frame('{"jsonrpc":"2.0","id":1,"result":{}}');
    const server = `process.stdin.on("data", () => process.stdout.write(${JSON.stringify(reply)}))`;
    const proxy = told({}, NODE, '-e', server);
    proxy.child.stdin.write(frame(line(CALL).trim()));
    await expect.poll(proxy.stdout).toBe(reply);
    expect((await proxy.end()).stdout).toBe(reply);
  });

  test('headers pass also when the server speaks first', async () => {
    const frame = (json) => `Content-Length: ${json.length}\r\n\r\n${json}`;
    const [hello, reply] = [{ method: 'notifications/message' }, { id: 1, result: {} }].map((m) =>
      frame(line(m).trim()),
    );
    const write = (text) => `process.stdout.write(${JSON.stringify(text)})`;
    const proxy = told({}, NODE, '-e', `${write(hello)}; process.stdin.on("data", () => ${write(reply)})`);
    await expect.poll(proxy.stdout).toContain('Content-Length');
    proxy.child.stdin.write(frame(line(CALL).trim()));
    await expect.poll(proxy.stdout).toBe(hello + reply);
    await proxy.end();
  });

  test('a client that indents only a later message gets indented replies from then on', async () => {
    const indent = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message }, null, 2)}\n`;
    const reply = indent({ id: 1, result: {} });
    const server = `process.stdin.resume().on("end", () => process.stdout.write(${JSON.stringify(reply)}))`;
    const input = line({ method: 'notifications/initialized' }) + indent(CALL);
    expect((await told({}, NODE, '-e', server).end(input)).stdout).toBe(reply);
  });

  test('the Python SDK gets a reply with NaN', async (context) => {
    const proxy = told({ 's.py': pythonServer({ call: 'result["mean"] = float("nan")' }) }, pythonOf(context), 's.py');
    expect((await proxy.end(line(named('mcp')) + line(CALL))).stdout).toContain('"mean": NaN');
  });

  test('a log line that quotes a reply long before it is not answered as a merge', async () => {
    const send =
      'const text = JSON.stringify(message); console.log("DEBUG queued: " + text); setTimeout(() => console.log(text), 1500);';
    const { stdout } = await told({ 'server.js': nodeServer({ send }) }, NODE, 'server.js').end(line(CALL));
    expect(JSON.parse(stdout.split('\n')[1])).toHaveProperty('result');
  });

  test('a client that starts the server again when its probe kills it is left to do so', async () => {
    const proxy = told({ 'server.js': nodeServer({ each: 'process.exit(1);' }) }, NODE, 'server.js');
    const _meta = { 'io.modelcontextprotocol/clientInfo': { name: 'claude-code' } };
    proxy.send({ id: 0, method: 'server/discover', params: { _meta } });
    expect(await proxy.done).toMatchObject({ status: 1, stdout: '' });
  });

  test('--repair delivers both replies when a cancelled id is used again', async () => {
    const cwd = scratch({ 'server.js': nodeServer({ top: 'console.log("hi");' }) });
    const proxy = startCli(['--repair', '--tell-client', '--', NODE, 'server.js'], { cwd });
    await proxy.end(line(CALL) + line({ method: 'notifications/cancelled', params: { requestId: 1 } }) + line(CALL));
    expect(proxy.messages().map(({ id }) => id)).toEqual([1, 1]);
    expect(codes(await json(['report'], proxy))).toEqual(['stray-line']);
  });
});
