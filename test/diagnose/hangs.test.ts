import { expect, test } from 'vitest';
import { js, py } from '../support/cases.js';
import { codes, json, pythonOf, scratch } from '../support/run.js';
import { markedPlace } from '../support/servers.js';

/** The wait must outlast a slow start on a busy machine, and only a server that hangs uses it all. */
async function checked({ command, files }, context) {
  const words = command.map((word) => (word === 'PYTHON' ? pythonOf(context) : word));
  return json(['check', '--call', 'add', '--timeout', '5s', '--', ...words], { cwd: scratch(files) });
}

const WORKER = `import threading
def fetch():
    threading.Event().wait()  # HERE`;
const TASK = `import asyncio
async def fetch():
    await asyncio.Event().wait()  # HERE`;
const BLOCKED = `require('node:child_process').execSync('sleep 60', { stdio: 'ignore' }); // HERE`;

test.concurrent.for([
  ['a Python thread', py({ top: WORKER, call: 'threading.Thread(target=fetch, daemon=True).start(); continue' })],
  ['an asyncio task', py({ top: TASK, call: 'asyncio.run(fetch())' })],
  ['a busy Node loop', js({ call: 'for (;;); // HERE' })],
  ['execSync', js({ call: BLOCKED })],
])('a hang in %s is shown on its line', async ([, server], context) => {
  const { findings } = await checked(server, context);
  expect(findings[0]).toMatchObject({ code: 'no-reply', location: markedPlace(server.files) });
});

test.concurrent('an idle Node server is said to wait on what it has open', async (context) => {
  const { findings } = await checked(js({ call: 'await new Promise((done) => setTimeout(done, 1e6));' }), context);
  expect(findings[0]).toMatchObject({ code: 'no-reply', location: null, message: expect.stringContaining('a timer') });
});

const PYTHON_TOOL = `def total():
    raise ValueError("the till is empty")  # HERE
def guarded():
    try:
        total()
    except ValueError as error:
        return {"isError": True, "content": [{"type": "text", "text": f"add failed: {error}"}]}`;
const NODE_TOOL = `function total() {
  throw new Error('the till is empty'); // HERE
}
function guarded() {
  try {
    total();
  } catch (error) {
    return { isError: true, content: [{ type: 'text', text: 'add failed: ' + error.message }] };
  }
}`;

test.concurrent.for([
  ['Python', py({ top: PYTHON_TOOL, call: 'result = guarded()' })],
  ['Node', js({ top: NODE_TOOL, call: 'result = guarded();' })],
])("a tool's error in %s is shown on the line that raised it", async ([, server], context) => {
  expect(await checked(server, context)).toMatchObject({
    verdict: 'healthy',
    findings: [{ code: 'tool-error', location: { ...markedPlace(server.files), certainty: 'exact' } }],
  });
});

test.concurrent.for([
  ['stdin-paused', js({ top: 'process.nextTick(() => process.stdin.pause()); setInterval(() => {}, 1000);' })],
  ['first-request-lost', js({ top: 'let seen = 0;', each: 'if (seen++ === 0) return;' })],
  ['id-zero-ignored', js({ each: 'if (!id) return;' })],
])('%s is found in a real server', async ([code, server], context) => {
  const report = await checked(server, context);
  expect([report.verdict, codes(report)[0]]).toEqual(['no-response', code]);
});

test.concurrent('a first start that fails for another reason is not blamed on the probe', async (context) => {
  const top = `const fs = require('node:fs');
if (!fs.existsSync('settings')) {
  fs.writeFileSync('settings', '');
  throw new Error('wrote fresh settings');
}`;
  const report = await checked(js({ top }), context);
  expect([codes(report), report.fix]).toEqual([['fatal-error'], expect.stringContaining('first start')]);
});
