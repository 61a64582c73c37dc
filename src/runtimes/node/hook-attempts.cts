import events = require('node:events');
import fs = require('node:fs');
import net = require('node:net');
import path = require('node:path');
import url = require('node:url');
import frames = require('./hook-frames.cjs');
import requests = require('./hook-requests.cjs');

// Notes what the server tried and did not get, for a check. It records names and addresses, and never a value.

type Note = (attempt: object) => void;
type Watch = (owner: object, name: string, observe: (args: unknown[], self: unknown) => void) => void;

const RECORDS_PER_SUBJECT = 20;
const REQUESTS_PER_HOST = 200;
const SUBJECTS_PER_KIND = 200;
const READERS = ['readFile', 'open', 'stat', 'access', 'readdir', 'realpath'];
/** The module loader reads these, and reports a missing one itself. */
const CODE = /\.(?:[cm]?[jt]sx?|node|map)$|[/\\]node_modules[/\\]|(?:package|tsconfig)\.json$/;

function install(append: Note, watch: Watch): void {
  const counts = new Map<string, Map<string, number>>();
  const note = (kind: string, subject: string, more: () => object | undefined, most = 1): void => {
    const seen = counts.get(kind) ?? new Map<string, number>();
    const count = seen.get(subject) ?? 0;
    const details = count < most && seen.size < SUBJECTS_PER_KIND ? more() : undefined;
    if (!details) return;
    counts.set(kind, seen.set(subject, count + 1));
    try {
      append({ via: 'attempt', kind, subject, at: Date.now(), ...details });
    } catch {}
  };
  note('hook', process.argv[1] ?? '', () => ({}));
  watchVariables((name) => note('variable', name, () => frames.callerOutsideNode()));
  watchFiles(watch, (file, isWrite) => note('file', file, () => ({ outcome: 'ENOENT', isWrite })));
  // Only `check --watch` needs the names of the files that a server reads.
  if (Object.hasOwn(process.env, 'MCP_DOCTOR_WATCH')) watchReads(watch, (file) => note('read', file, () => ({})));
  watchSockets(watch, (kind, address, outcome) => note(kind, address, () => ({ outcome }), RECORDS_PER_SUBJECT));
  try {
    requests.install((host, details) => note('http', host, () => details, REQUESTS_PER_HOST));
  } catch {
    // An old Node has no diagnostics channels.
  }
  watch(process, 'exit', ([status]) => note('exit', String(status ?? 0), () => frames.callerOutsideNode()));
  for (const name of ['spawn', 'spawnSync', 'execSync', 'execFile', 'execFileSync'])
    watch(require('node:child_process'), name, () => note('child', '', () => ({})));
  watch(require('node:child_process').ChildProcess.prototype, 'spawn', ([options], self) => {
    const { file, stdio } = options as { file: string; stdio?: unknown };
    const child = self as events.EventEmitter & { killed: boolean };
    const isServer = stdio === 'inherit' || (Array.isArray(stdio) && stdio[0] === 'inherit');
    if (isServer)
      child.once(
        'exit',
        (_status, signal) => signal && !child.killed && note('killed-child', file, () => ({ outcome: signal })),
      );
  });
}

/** Only the read of a variable that is unset goes on to the prototype, so `process.env` itself stays as it is. */
function watchVariables(onUnset: (name: string) => void): void {
  const prototype = new Proxy(Object.getPrototypeOf(process.env), {
    get: (target, name, receiver) => {
      if (typeof name === 'string' && /^[A-Z]/.test(name)) onUnset(name);
      return Reflect.get(target, name, receiver);
    },
  });
  Object.setPrototypeOf(process.env, prototype);
}

/** The disk is asked before the call, so that the server's own error is thrown from where it would be. */
function watchFiles(watch: Watch, onMissing: (file: string, isWrite: boolean) => void): void {
  const { existsSync } = fs;
  const look = ([target, flags]: unknown[], isWrite = typeof flags === 'string' && /^[wa]x?\+?$/.test(flags)): void => {
    const file = target instanceof URL ? url.fileURLToPath(target) : target;
    if (typeof file !== 'string' || CODE.test(file)) return;
    if (!existsSync(isWrite ? path.dirname(file) : file)) onMissing(path.resolve(file), isWrite);
  };
  for (const name of ['existsSync', 'readFileSync', 'openSync', 'statSync', 'accessSync', 'readdirSync'])
    watch(fs, name, (args) => look(args));
  for (const name of READERS) watch(fs.promises, name, (args) => look(args));
  for (const name of ['writeFile', 'appendFile']) {
    watch(fs, `${name}Sync`, (args) => look(args, true));
    watch(fs.promises, name, (args) => look(args, true));
  }
}

function watchReads(watch: Watch, onRead: (file: string) => void): void {
  const look = ([target]: unknown[]): void => {
    const file = target instanceof URL ? url.fileURLToPath(target) : target;
    if (typeof file === 'string' && !CODE.test(file)) onRead(path.resolve(file));
  };
  watch(fs, 'readFileSync', look);
  watch(fs.promises, 'readFile', look);
}

function watchSockets(watch: Watch, note: (kind: string, address: string, outcome?: string) => void): void {
  watch(net.Socket.prototype, 'connect', (args, self) => {
    const [first, second] = Array.isArray(args[0]) ? args[0] : args;
    const {
      host,
      port,
      path: socketPath,
    } = typeof first === 'object'
      ? first
      : { host: typeof second === 'string' ? second : undefined, port: first, path: undefined };
    const address = socketPath || `${host ?? 'localhost'}:${port}`;
    const socket = self as events.EventEmitter;
    const onError = ({ code }: NodeJS.ErrnoException): void => note('connection', address, code);
    note('connection', address, 'pending');
    // A monitor sees an error without handling it.
    socket.once(events.errorMonitor, onError).once('connect', () => {
      socket.off(events.errorMonitor, onError);
      note('connection', address, 'ok');
    });
  });
  watch(net.Server.prototype, 'listen', (_args, self) => {
    const server = self as net.Server;
    (server as events.EventEmitter).once(
      events.errorMonitor,
      ({ code, port }) => code === 'EADDRINUSE' && note('listen', `localhost:${port}`, code),
    );
    server.once('listening', () => {
      const bound = server.address();
      if (typeof bound === 'object' && bound) note('listen', `${bound.address}:${bound.port}`);
    });
  });
}

export = { install };
