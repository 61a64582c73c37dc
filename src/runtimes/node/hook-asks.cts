import fs = require('node:fs');
import path = require('node:path');
import frames = require('./hook-frames.cjs');

// What the hook does only for a check, which asks with SIGURG.

type Frames = ReturnType<typeof frames.framesOf>;
type OnRaise = (message: string, stack: Frames, errorType: string) => void;
type Handle = {
  remoteAddress?: string;
  remotePort?: number;
  spawnfile?: string;
  connecting?: boolean;
  listening?: boolean;
};

const PAUSES_BEFORE_A_REST = 500;
const REST_MS = 10_000;

/** A busy loop never gets to a signal's listener, so another thread has to stop it. */
const WATCHER = `
const { workerData: [ask, answer] } = require('worker_threads');
const fs = require('fs');
const timer = setInterval(() => {
  if (!fs.existsSync(ask)) return;
  clearInterval(timer);
  setTimeout(() => fs.existsSync(answer) || pause(), 200);
}, 100);
function pause() {
  const session = new (require('inspector').Session)();
  const urls = new Map();
  const alive = setTimeout(() => session.disconnect(), 1000);
  session.connectToMainThread();
  session.on('Debugger.scriptParsed', ({ params }) => urls.set(params.scriptId, params.url));
  session.on('Debugger.paused', ({ params }) => {
    const lines = params.callFrames.map(({ location: at }) => '    at ' + urls.get(at.scriptId) + ':' + (at.lineNumber + 1) + ':' + (at.columnNumber + 1));
    fs.writeFileSync(answer, ['Node stack', ...lines].join('\\n'));
    session.disconnect();
    clearTimeout(alive);
  });
  session.post('Debugger.enable');
  session.post('Debugger.pause');
}`;

function listen(folder: string, stdin: () => NodeJS.ReadStream | undefined, onRaise: OnRaise): void {
  const file = (name: string): string => path.join(folder, `${name}-${process.pid}`);
  const ask = path.join(folder, 'ask');
  const { Worker }: typeof import('node:worker_threads') = require('node:worker_threads');
  const options = { eval: true, workerData: [ask, file('stacks')], env: {}, execArgv: [], stdout: true, stderr: true };
  new Worker(WATCHER, options).on('error', () => {}).unref();
  process.on('SIGURG', () => {
    try {
      if (fs.existsSync(ask)) fs.writeFileSync(file('stacks'), describeIdle(stdin()), { flag: 'wx' });
      else fs.writeFileSync(file('watching'), watchExceptions(onRaise));
    } catch {}
  });
  fs.writeFileSync(file('listening'), 'node');
}

function describeIdle(stdin: NodeJS.ReadStream | undefined): string {
  const inner = process as unknown as { _getActiveHandles(): Handle[]; getActiveResourcesInfo?(): string[] };
  const handles = inner
    ._getActiveHandles()
    .flatMap(({ remoteAddress, remotePort, spawnfile, connecting, listening }) => {
      if (remoteAddress || connecting)
        return `a connection${remoteAddress ? ` to ${remoteAddress}:${remotePort}` : ' that is still being made'}`;
      return spawnfile ? `the child process ${spawnfile}` : listening ? 'a port that it listens on' : [];
    });
  const timers = inner.getActiveResourcesInfo?.().includes('Timeout') ? ['a timer'] : [];
  const isPaused = stdin?.readableFlowing === false && stdin.listenerCount('readable') === 0;
  return ['Idle ', !stdin ? 'unused' : isPaused ? 'paused' : 'read', ...new Set([...handles, ...timers])].join('\t');
}

function watchExceptions(onRaise: OnRaise): string {
  const { Session }: typeof import('node:inspector') = require('node:inspector');
  const session = new Session();
  const pauseOn = (state: 'all' | 'none'): void => session.post('Debugger.setPauseOnExceptions', { state });
  let pauses = 0;
  session.connect();
  session.on('Debugger.paused', ({ params }) => {
    // Each pause takes milliseconds, which would time out a tool that catches thousands of exceptions.
    if (++pauses % PAUSES_BEFORE_A_REST === 0) {
      pauseOn('none');
      setTimeout(() => pauseOn('all'), REST_MS).unref();
    }
    const [head = '', ...places] = String((params.data as { description?: string } | undefined)?.description).split(
      '\n    at ',
    );
    const stack = places.flatMap((place) => {
      const [, name, line, column] = /(?:\(|^(?:async )?)([^()]+):(\d+):(\d+)\)?$/.exec(place) ?? [];
      return frames.frameAt(name, Number(line), Number(column), process.sourceMapsEnabled);
    });
    if (stack.length > 0) onRaise(head.replace(/^\w+(?: \[\w+\])?: /, ''), stack, head.split(':', 1)[0] ?? '');
    session.post('Debugger.resume');
  });
  session.post('Debugger.enable');
  pauseOn('all');
  return 'node';
}

/** Nothing can interrupt a wait for a child, so the stack is left on the disk for as long as it lasts. */
function whileBlocked<Result>(folder: string, action: () => Result): Result {
  const note = path.join(folder, `stacks-${process.pid}`);
  const lines = frames
    .framesOf(frames.callSites())
    .map(({ file, line, column = 1 }) => `    at ${file}:${line}:${column}`);
  try {
    fs.writeFileSync(note, ['Node stack', ...lines].join('\n'));
  } catch {}
  try {
    return action();
  } finally {
    fs.rmSync(note, { force: true });
  }
}

export = { listen, whileBlocked };
