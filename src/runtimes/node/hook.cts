// Loaded into a server through NODE_OPTIONS.
// It notes who writes to stdout, and changes neither bytes nor timing of output.
import childProcess = require('node:child_process');
import fs = require('node:fs');
import nodeModule = require('node:module');
import path = require('node:path');
import workers = require('node:worker_threads');
import asks = require('./hook-asks.cjs');
import attempts = require('./hook-attempts.cjs');
import frames = require('./hook-frames.cjs');

type AnyFunction = (this: unknown, ...args: unknown[]) => unknown;

const RECORDS_PER_SITE = 20;
const RECORDS_IN_ALL = 1000;
const MESSAGES_RECORDED = 12;
const TEXT_CHARACTERS = 1000;
const BLOCKING = ['spawnSync', 'execSync', 'execFileSync'];
const ECHOED_REQUEST = /^[^[]{0,60}"method": ?"(?:initialize|server\/discover|tools\/)/;
const PACKAGE = /.*node_modules[/\\]((?:@[^/\\]+[/\\])?[^/\\]+)/;

// Deno obeys --require too, and ends a program that reads its environment without permission.
const traceFolder = 'Deno' in globalThis ? undefined : process.env.MCP_DOCTOR_TRACE;
const recordsBySite = new Map<string, number>();
let writes = 0;
let messages = 0;
let isRecording = false;

let stdin: NodeJS.ReadStream | undefined;

function append(origin: object): void {
  fs.appendFileSync(
    path.join(traceFolder ?? '', 'origins'),
    `${JSON.stringify({ ...origin, runtime: 'node', pid: process.pid })}\n`,
  );
}

function record(
  details: { via: string; text?: string; errorType?: string; sharesStdout?: boolean; sharesStdin?: boolean },
  given?: ReturnType<typeof frames.framesOf>,
): void {
  if (++writes > 20 * RECORDS_IN_ALL || recordsBySite.size >= RECORDS_IN_ALL) return;
  const sites = given ? [] : frames.callSites();
  const stack = given ?? frames.framesOf(sites);
  const [own, caller] = stack.filter(({ file }) => !PACKAGE.test(file));
  // A launcher such as npx starts the server itself with shared stdio, which is no fault.
  if (!own && details.text === undefined) return;
  const place = own ?? stack[0];
  const site = `${place?.file}:${place?.line}`;
  const count = (recordsBySite.get(site) ?? 0) + 1;
  recordsBySite.set(site, count);
  if (count > RECORDS_PER_SITE) return;
  const isConsole =
    details.via === 'write' && sites.some((frame) => frame.getFileName()?.startsWith('node:internal/console/'));
  const name = PACKAGE.exec(stack[0]?.file ?? '')?.[1];
  // A launcher never touches its stdin, and a server's transport does.
  append({
    ...details,
    via: isConsole ? 'console' : details.via,
    ...place,
    caller,
    package: name,
    inner: name && stack[0],
    hasSdk: stdin !== undefined,
  });
}

function recordWrite(data: unknown): void {
  const bytes = data instanceof Uint8Array ? Buffer.from(data.subarray(0, TEXT_CHARACTERS)) : undefined;
  const text = bytes?.toString() ?? String(data).slice(0, TEXT_CHARACTERS);
  const isMessage =
    /^\s*\{\s*"(?:jsonrpc|result|id|method|error)"/.test(text) && /"(?:jsonrpc|result|params)"/.test(text);
  if (!isMessage || ECHOED_REQUEST.test(text)) record({ via: 'write', text });
  else if (++messages <= MESSAGES_RECORDED) record({ via: 'message', text: '' });
}

function recordChild(args: unknown[]): void {
  const options = args.find(
    (arg): arg is { stdio?: unknown } => typeof arg === 'object' && arg !== null && !Array.isArray(arg),
  );
  const stdio = options?.stdio === 'inherit' ? [0, 1] : options?.stdio;
  if (!Array.isArray(stdio)) return;
  const shares = (fd: number): boolean => stdio[fd] === 'inherit' || stdio[fd] === fd || stdio[fd]?.fd === fd;
  if (shares(0) || shares(1)) record({ via: 'child process', sharesStdin: shares(0), sharesStdout: shares(1) });
}

/** Calls `observe` before a method. Nothing that goes wrong in it reaches the server. */
function watch(owner: object, name: string, observe: (args: unknown[], self: unknown) => void): void {
  const methods = owner as Record<string, AnyFunction>;
  methods[name] = new Proxy(methods[name] as AnyFunction, {
    apply(original, self, args) {
      if (!isRecording) {
        isRecording = true;
        try {
          observe(args, self);
        } catch {}
        isRecording = false;
      }
      return Reflect.apply(original, self, args);
    },
  });
}

/** Creating a standard stream makes its descriptor non-blocking, so the hook waits until the server asks for it. */
function onFirstUse(name: 'stdin' | 'stdout', action: () => void): void {
  const descriptor = Object.getOwnPropertyDescriptor(process, name);
  Object.defineProperty(process, name, {
    ...descriptor,
    get() {
      Object.defineProperty(process, name, descriptor ?? {});
      action();
      return process[name];
    },
  });
}

function install(folder: string): void {
  onFirstUse('stdout', () => watch(process.stdout, 'write', ([data]) => recordWrite(data)));
  onFirstUse('stdin', () => {
    stdin = process.stdin;
  });
  for (const name of ['write', 'writeSync', 'writeFileSync']) {
    watch(fs, name, ([target, data]) => (target === 1 || target === '/dev/stdout') && recordWrite(data));
  }
  for (const name of ['spawn', ...BLOCKING]) watch(childProcess, name, recordChild);
  // A fork shares all three streams unless it is told otherwise.
  watch(childProcess, 'fork', (args) =>
    recordChild([Object.assign({ stdio: 'inherit' }, ...args.slice(1).map(silentAsPipe))]),
  );
  const isCheck = process.env.MCP_DOCTOR_ASKS && workers.isMainThread;
  if (isCheck) attempts.install(append, watch);
  if (isCheck && process.platform !== 'win32') {
    const methods = childProcess as unknown as Record<string, AnyFunction>;
    const apply = (original: AnyFunction, self: unknown, args: unknown[]): unknown =>
      asks.whileBlocked(folder, () => Reflect.apply(original, self, args));
    for (const name of BLOCKING) methods[name] = new Proxy(methods[name] as AnyFunction, { apply });
    append({ via: 'start', file: process.argv[1] });
    asks.listen(
      folder,
      () => stdin,
      (text, stack, errorType) => record({ via: 'raise', errorType, text: text.slice(0, TEXT_CHARACTERS) }, stack),
    );
  }
  nodeModule.syncBuiltinESMExports();
}

try {
  if (traceFolder) install(traceFolder);
} catch {
  // Another runtime that obeys NODE_OPTIONS may lack any of this, and its server must still run.
}

function silentAsPipe(options: unknown): unknown {
  return (options as { silent?: boolean } | undefined)?.silent ? { stdio: 'pipe' } : options;
}
