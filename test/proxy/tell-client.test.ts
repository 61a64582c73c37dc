import { expect, test } from 'vitest';
import { cli, line, NODE, scratch, startCli } from '../support/run.js';
import { CALL, INITIALIZE, nodeServer } from '../support/servers.js';

function told(parts, { flags = [], env = {} } = {}) {
  return startCli(['--tell-client', ...flags, '--', NODE, 'server.js'], {
    cwd: scratch({ 'server.js': nodeServer(parts) }),
    env,
  });
}

async function replyTo(proxy, request) {
  const find = () => proxy.messages().find(({ id }) => id === request.id);
  proxy.send(request);
  await expect.poll(find).toBeDefined();
  return find();
}

test('a dead server waits for a request, stays after the probe, and then ends as it did', async () => {
  const proxy = told(
    { top: 'throw new Error("bad " + process.env.API_TOKEN + "\\t" + "x".repeat(900));' },
    { env: { API_TOKEN: 'hunter2hunter2' } },
  );
  await expect.poll(proxy.stderr).toContain('server-exited');
  await replyTo(proxy, { id: 'probe', method: 'server/discover' });
  const { error } = await replyTo(proxy, INITIALIZE);
  expect(error).toMatchObject({
    code: -32603,
    data: { verdict: 'server-exited', code: 'fatal-error', location: { line: 1 } },
  });
  expect(error.message).toMatch(
    /^mcp-doctor: the server exited \(1\): Error: bad \*\*\*\\tx+… \(server.js:1\)\. More: /,
  );
  expect(error.message.length).toBeLessThanOrEqual(450);
  const { status, stdout } = await proxy.done;
  expect([status, proxy.messages().length, stdout.includes('hunter2')]).toEqual([1, 2, false]);
});

test('a command that never started is explained', async () => {
  const proxy = startCli(['--tell-client', '--', 'no-such-server']);
  expect((await replyTo(proxy, INITIALIZE)).error.message).toContain('no-such-server is not on the PATH');
  expect((await proxy.done).status).toBe(127);
});

test('an answer never lands on the line that a dying server left open', async () => {
  const proxy = told({ call: 'process.stdout.write("half a li"); process.exit(2);' });
  proxy.send(CALL);
  const [first, ...rest] = (await proxy.done).stdout.split('\n');
  expect(JSON.parse(first).error.message).toContain('The tool may have run');
  expect(rest).toEqual(['half a li']);
});

test.for([
  ['pretty-printed JSON', 'console.log(JSON.stringify(message, null, 1));', 'spread over several lines'],
  ['no newline', 'process.stdout.write(JSON.stringify(message));', 'no newline'],
  ['NaN', 'console.log(JSON.stringify(message).replace(\'"5"\', "NaN"));', 'NaN'],
])('a reply lost to %s is answered once', async ([, send, cause]) => {
  const proxy = told({ send });
  expect((await replyTo(proxy, CALL)).error.message).toContain(cause);
  await proxy.end();
  expect(proxy.messages()).toHaveLength(1);
});

test.for([
  ['a result', 'did run', ''],
  ['an error', 'may have run', 'result = undefined;'],
  ['a failed result', 'may have run', 'result.isError = true;'],
])('when the lost reply to a call is %s, the tool %s', async ([, ran, call]) => {
  const proxy = told({ call: `${call} process.stdout.write("adding");` });
  expect((await replyTo(proxy, CALL)).error.message).toContain(`The tool ${ran},`);
  await proxy.end();
});

test('a malformed error does not show that the tool ran', async () => {
  const proxy = told({ call: 'return send({ jsonrpc: "2.0", id, error: "no such tool" });' });
  expect((await replyTo(proxy, CALL)).error.message).toContain('The tool may have run,');
  await proxy.end();
});

test.for([
  ['a modern server is delivered, since an error would send the client to initialize', 'result'],
  ['an older server is answered with the diagnosis', 'error'],
])('the merged reply to the probe of %s', async ([, member]) => {
  const proxy = told({
    top: 'process.stdout.write("boot");',
    each: member === 'result' ? 'result = { supportedVersions: [] };' : '',
  });
  expect(await replyTo(proxy, { id: 'probe', method: 'server/discover' })).toHaveProperty(member);
  await proxy.end();
  expect(proxy.messages()).toHaveLength(1);
});

test('a reply that comes after our answer is dropped', async () => {
  const proxy = told({
    send: 'const text = JSON.stringify(message); console.log("x" + text); process.on("exit", () => console.log(text));',
  });
  await replyTo(proxy, CALL);
  await proxy.end();
  expect(proxy.messages()).toHaveLength(1);
});

test('an id too large for a double comes back digit for digit', async () => {
  const proxy = told({ call: 'process.exit(1);' });
  proxy.child.stdin.write('{"jsonrpc":"2.0","id":12345678901234567891,"method":"tools/call","params":{}}\n');
  expect((await proxy.done).stdout).toContain('"id":12345678901234567891,');
});

test.for([
  ['gemini-cli-mcp-client', 'error'],
  ['claude-code', 'result'],
  ['unknown', 'result'],
])('an 11 MB reply to %s arrives as its %s', async ([name, member]) => {
  const proxy = told({ call: 'result.content[0].text = "x".repeat(11e6);' });
  await proxy.end(
    line({ ...INITIALIZE, params: { ...INITIALIZE.params, clientInfo: { name, version: '1' } } }) + line(CALL),
  );
  expect(Object.keys(proxy.messages()[1])).toEqual(['jsonrpc', 'id', member]);
});

test('a slow server with stray lines is passed on byte for byte', async () => {
  const server = nodeServer({
    top: 'console.log("hello\\r");',
    send: 'const text = JSON.stringify(message); process.stdout.write(" " + text.slice(0, 30)); setTimeout(() => console.log(text.slice(30) + "\\r"), 2500);',
  });
  const options = { cwd: scratch({ 'server.js': server }), input: line(CALL) };
  const [plain, flagged] = await Promise.all(
    [[], ['--tell-client']].map((flags) => cli([...flags, '--', NODE, 'server.js'], options)),
  );
  expect(flagged.stdout).toBe(plain.stdout);
  expect(plain.stdout).toContain('"result"');
});

test('a reply of many chunks is passed on whole, and once', async () => {
  const proxy = told({ call: "result.content = [{ type: 'text', text: 'tide \\\"x\\\"\\n'.repeat(200_000) }];" });
  await replyTo(proxy, INITIALIZE);
  const { result } = await replyTo(proxy, CALL);
  proxy.child.stdin.end();
  await proxy.done;
  expect([result.content[0].text === 'tide "x"\n'.repeat(200_000), proxy.messages().length]).toEqual([true, 2]);
});
