import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import type { Readable } from 'node:stream';
import type { Trace } from '../locate/trace.js';
import type { ExitStatus } from '../observe/events.js';
import { type Launch, type Server, startServer } from '../run/server.js';
import { Inspection } from './inspection.js';
import type { ProxyOptions } from './options.js';
import { StderrOutlet } from './stderr-outlet.js';
import { Valve } from './valve.js';

const PASSED_SIGNALS: NodeJS.Signals[] =
  process.platform === 'win32'
    ? ['SIGINT', 'SIGBREAK']
    : ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2'];
const USER_SIGNAL = /^SIGUSR/;
/** A dying server's stdout ends just before its exit. Only an end that stands alone is passed on by itself. */
const LONE_EOF_MS = 100;
/** After a signal the client is leaving, and may never read what is left. */
const LAST_BYTES_MS = 300;

/** Connects our stdio to a server's. Forwarding comes first, and everything else is told afterwards. */
export class Relay {
  private readonly stderr = new StderrOutlet(() => this.noteUnreadStderr());
  private readonly inspection: Inspection;
  private readonly isInLine: boolean;
  private server: Server | undefined;
  private stdoutValve: Valve | undefined;
  private isStderrUnread = false;
  private onSignalled: () => void = () => {};
  private readonly signalled = new Promise<void>((resolve) => {
    this.onSignalled = resolve;
  });

  constructor(
    private readonly launch: Launch,
    options: ProxyOptions,
    private readonly trace: Trace | undefined,
  ) {
    this.isInLine = Boolean(options.repair || options.tellClient);
    const toClient = (bytes: Buffer): void => this.toClient(bytes);
    const isBackedUp = (): boolean => process.stdout.writableNeedDrain;
    this.inspection = new Inspection(
      { launch, options, trace, stderr: this.stderr, toClient, isBackedUp },
      this.isInLine,
    );
  }

  /** Relays until the server has ended and its last bytes are out. */
  async run(): Promise<ExitStatus> {
    for (const signal of PASSED_SIGNALS) process.on(signal, () => this.onSignal(signal));
    const started = await startServer({ ...this.launch, env: this.trace?.hook(this.launch.env) ?? this.launch.env });
    this.server = 'errno' in started ? undefined : started;
    this.connectClient();
    const status = 'errno' in started ? this.failedToStart(started.errno) : await this.relayUntilExit(started);
    await this.inspection.finish((watch) => watch.serverEnded());
    await this.stderr.settle();
    await this.inspection.finish((watch) => watch.close());
    await Promise.all([this.stderr.settle(), this.lastBytesOut()]);
    return status;
  }

  private connectClient(): void {
    const { server } = this;
    const valve = new Valve(process.stdin);
    if (process.stdin.isTTY && server) {
      this.stderr.say(
        'the server is waiting for JSON-RPC on stdin. Ctrl-D ends it. To test it instead, use: mcp-doctor check -- COMMAND',
      );
    }
    this.tap(process.stdin, 'client', valve, (chunk) => {
      if (server?.stdin.writable && !server.stdin.write(chunk)) valve.holdFor(server.stdin);
    });
    const onEnd = (): void => {
      server?.stdin.end();
      this.inspection.event({ type: 'hang-up', how: 'eof' });
    };
    process.stdin.on('end', onEnd).on('error', onEnd);
    // The server meets the broken pipe that it would have met without us.
    process.stdout.on('error', () => {
      server?.stdout.destroy();
      this.inspection.event({ type: 'hang-up', how: 'gone' });
    });
  }

  private async relayUntilExit(server: Server): Promise<ExitStatus> {
    this.stdoutValve = new Valve(server.stdout);
    this.tap(server.stdout, 'stdout', this.stdoutValve, (chunk) => this.isInLine || this.toClient(chunk));
    this.tap(server.stderr, 'stderr', new Valve(server.stderr), (chunk) => this.stderr.write(chunk));
    let loneEof: NodeJS.Timeout | undefined;
    let hasExited = false;
    server.stdout.on('end', () => {
      if (!hasExited) loneEof = setTimeout(() => void this.passOnEof(), LONE_EOF_MS);
    });
    await server.exited;
    hasExited = true;
    this.inspection.event({ type: 'exiting' });
    clearTimeout(loneEof);
    void this.afterSignal().then(() => server.stdout.isPaused() && server.stdout.destroy());
    const ending = await server.ended;
    this.inspection.event({ type: 'exit', ...ending });
    return ending;
  }

  private failedToStart(errno: string): ExitStatus {
    this.inspection.spawnFailed(errno);
    return { code: errno === 'ENOENT' ? 127 : 126, signal: null };
  }

  private tap(
    stream: Readable,
    source: 'client' | 'stdout' | 'stderr',
    valve: Valve,
    forward: (chunk: Buffer) => void,
  ): void {
    stream.on('data', (chunk: Buffer) => {
      forward(chunk);
      const caughtUp = this.inspection.bytes(source, chunk);
      if (caughtUp) valve.holdUntil(caughtUp);
    });
  }

  private toClient(bytes: Buffer): void {
    if (process.stdout.writable && !process.stdout.write(bytes)) this.stdoutValve?.holdFor(process.stdout);
  }

  private onSignal(signal: NodeJS.Signals): void {
    this.server?.signal(signal);
    if (USER_SIGNAL.test(signal)) return;
    this.inspection.event({ type: 'signal', signal });
    this.onSignalled();
  }

  private async passOnEof(): Promise<void> {
    this.inspection.event({ type: 'remark', remark: 'stdout-closed' });
    await this.inspection.finish((watch) => watch.stdoutEnded());
    if (process.stdout.isTTY) return;
    process.stdout.end(() => {
      // Node never closes descriptor 1, and a pipe has no half-close. The next file opened would take its number.
      closeSync(1);
      openSync(devNull, 'w');
    });
  }

  private lastBytesOut(): Promise<unknown> | undefined {
    if (process.stdout.writableLength === 0) return undefined;
    const written = new Promise((resolve) => process.stdout.once('finish', resolve).once('close', resolve).end());
    return Promise.race([written, this.afterSignal()]);
  }

  private afterSignal(): Promise<unknown> {
    return this.signalled.then(() => new Promise((resolve) => setTimeout(resolve, LAST_BYTES_MS)));
  }

  private noteUnreadStderr(): void {
    if (!this.isStderrUnread) queueMicrotask(() => this.inspection.event({ type: 'remark', remark: 'stderr-unread' }));
    this.isStderrUnread = true;
  }
}
