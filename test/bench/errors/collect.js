// Makes real clients fail on loopback, and prints what they wrote, for test/fixtures/real-errors.json.
// Usage: node collect.js FOLDER. FOLDER has the clients in node_modules and in the virtual environment v,
// and PostgreSQL and Redis are on the PATH.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, STATUS_CODES } from 'node:http';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CLIENTS } from './clients.js';

const folder = resolve(process.argv[2]);
const scratch = mkdtempSync(join(tmpdir(), 'errors-'));
const [POSTGRES, REDIS] = ['postgresql://shop@127.0.0.1:15432', 'redis://127.0.0.1:16379'];

// PostgreSQL refuses to run as root.
const owner = process.getuid() === 0 ? { uid: 65534, gid: 65534, cwd: scratch } : {};
chmodSync(scratch, 0o777);

const web = createServer(({ url }, response) => {
  const status = Number(url.split('/')[1]);
  response
    .writeHead(status, { 'content-type': 'application/json' })
    .end(JSON.stringify({ message: STATUS_CODES[status], error: { message: STATUS_CODES[status] } }));
});
await once(web.listen(18080, '127.0.0.1'), 'listening');
execFileSync(
  'initdb',
  ['-D', join(scratch, 'data'), '-U', 'owner', '--auth-local=trust', '--auth-host=scram-sha-256'],
  owner,
);
const databases = [
  spawn('postgres', ['-D', join(scratch, 'data'), '-p', '15432', '-k', scratch], owner),
  spawn('redis-server', ['--port', '16379', '--requirepass', 'right', '--save', '']),
];
await sleep(3000);
execFileSync('psql', [
  '-h',
  scratch,
  '-p',
  '15432',
  '-U',
  'owner',
  'postgres',
  '-c',
  "create user shop password 'right'; create table users ()",
]);

/** What is wrong in each situation is known, since it was made so. */
const SITUATIONS = {
  http: {
    'nothing listens': { URL: 'http://127.0.0.1:18081' },
    'a refused key': { URL: 'http://127.0.0.1:18080/401' },
    'a missing right': { URL: 'http://127.0.0.1:18080/403' },
    'a missing item': { URL: 'http://127.0.0.1:18080/404' },
    "the service's own error": { URL: 'http://127.0.0.1:18080/500' },
  },
  postgres: {
    'nothing listens': { URL: 'postgresql://shop@127.0.0.1:1/postgres' },
    'a refused key': { URL: `${POSTGRES}/postgres`, KEY: 'wrong' },
    'a missing right': { URL: `${POSTGRES}/postgres`, QUERY: 'select * from users' },
    'a missing item': { URL: `${POSTGRES}/nowhere` },
    'a wrong query': { URL: `${POSTGRES}/postgres`, QUERY: 'select * from orders' },
  },
  redis: {
    'nothing listens': { URL: 'redis://127.0.0.1:1' },
    'a refused key': { URL: REDIS, KEY: 'wrong' },
    'a wrong query': { URL: REDIS, QUERY: 'FETCH a' },
  },
  other: { 'nothing listens': {} },
};

function failure({ runtime, code }, values) {
  const constants = Object.entries({ URL: '', KEY: 'right', QUERY: 'PING', ...values }).map(
    ([name, value]) => `${runtime === 'node' ? 'const ' : ''}${name} = ${JSON.stringify(value)};`,
  );
  const file = join(folder, runtime === 'node' ? 'server.mjs' : 'server.py');
  writeFileSync(file, `${constants.join(' ')}\n${code}\n`);
  const program = runtime === 'node' ? process.execPath : join(folder, 'v/bin/python');
  return new Promise((done) =>
    execFile(program, [file], { timeout: 60_000 }, (_error, _stdout, stderr) => done(stderr)),
  );
}

/** Keeps the messages, and drops the libraries' source lines, most frames, dumps of objects and this machine's paths. */
function reduced(stderr) {
  const lines = stderr
    .replaceAll(folder, '/project')
    .replace(/File "(?!\/project)[^"]*\/lib\/python/g, 'File "/usr/lib/python')
    .split('\n');
  const isFrame = (at) => /^ {2}File "|^ {4}at /.test(lines[at] ?? '');
  const isCaret = (at) => /^\s*[~^]+$/.test(lines[at] ?? '');
  const isPython = stderr.includes('Traceback (');
  const nextIsFrame = (at) =>
    isPython
      ? lines
          .slice(at + 1)
          .find((line) => !line.startsWith('    '))
          ?.startsWith('  File')
      : isFrame(at + 1) && isFrame(at - 1);
  return lines
    .flatMap((line, at) => {
      if (isFrame(at)) return nextIsFrame(at) && !line.includes('/server.') ? [] : line;
      if (!isPython && isCaret(at + 1)) return '…';
      if (!isPython && isCaret(at)) return '^';
      return line.startsWith(' ') && !/^ +(?:code|status|statusCode|errno|\[?cause\]?):/.test(line) ? [] : line;
    })
    .join('\n')
    .trim();
}

const samples = [];
for (const [kind, clients] of Object.entries(CLIENTS))
  for (const [client, how] of Object.entries(clients))
    for (const [situation, values] of Object.entries(SITUATIONS[kind]))
      samples.push({ client, runtime: how.runtime, situation, stderr: reduced(await failure(how, values)) });
process.stdout.write(`${JSON.stringify(samples, null, 2)}\n`);

web.close();
await Promise.all(databases.map((child) => child.kill() && once(child, 'exit')));
rmSync(scratch, { recursive: true });
