import { EventEmitter, once } from 'node:events';
import type { Readable } from 'node:stream';
import type { Trace } from '../check/facts/trace.js';
import type { ExitStatus } from '../model/events.js';
import { PATIENCE, PROXY } from '../model/timing.js';
import { type Child, drain, type Launch } from '../platform/child.js';
import { platform } from '../platform/index.js';
import { AnalysisQueue } from './analysis-queue.js';
import { handOverStderr } from './cat.js';
import { ClientOutlet } from './client-outlet.js';
import { replaceProcessStderr } from './host-stderr.js';
import { startHosted } from './hosted-server.js';
import type { ProxyOptions } from './options.js';
import { StderrOutlet } from './stderr-outlet.js';
import { StdoutRouter } from './stdout-router.js';
import { Valve } from './valve.js';

/** Connects our stdio to a server's. Forwarding comes first, and the analysis is told afterwards. */
export class Relay {
  private readonly client = new ClientOutlet();
  private readonly stderr = new StderrOutlet(() => this.noteUnreadStderr());
  private readonly queue: AnalysisQueue;
  private readonly router: StdoutRouter;
  /** Emits `left` when the client closes its side, and `signal` when it signals us. */
  private readonly departures = new EventEmitter();
  private hasClientLeft = false;
  private signalledAt = -Infinity;
  private lastSignal: NodeJS.Signals | undefined;
  private isStderrUnread = false;

  constructor(
    private readonly launch: Launch,
    options: ProxyOptions,
    private readonly trace: Trace | undefined,
  ) {
    replaceProcessStderr((bytes) => this.stderr.write(bytes));
    this.queue = new AnalysisQueue({ launch, options, trace, client: this.client, stderr: this.stderr });
    this.router = new StdoutRouter(options, this.client, this.queue);
  }

  /** Relays until the server has ended and its last bytes are out. */
  async run(): Promise<ExitStatus> {
    const starting = startHosted({ ...this.launch, env: this.trace?.hook(this.launch.env) ?? this.launch.env });
    for (const signal of platform.signals) process.on(signal, async () => this.onSignal(signal, await starting));
    const started = await starting;
    const server = 'errno' in started ? undefined : started;
    this.connectClient(server);
    const status = 'errno' in started ? this.failedToStart(started.errno) : await this.relayUntilExit(started);
    await this.queue.finish((analysis) => analysis.serverEnded());
    await this.stderr.settle();
    await this.queue.finish((analysis) => analysis.close());
    await Promise.all([this.stderr.close(), Promise.race([this.client.close(), this.shortlyAfterSignal()])]);
    if (server) handOverStderr(server.stderr);
    return status;
  }

  private connectClient(server: Child | undefined): void {
    const valve = new Valve(process.stdin);
    if (process.stdin.isTTY && server) {
      this.stderr.say(
        'the server is waiting for JSON-RPC on stdin. Ctrl-D ends it. To test it instead, use: mcp-doctor check -- COMMAND',
      );
    }
    process.stdin.on('data', (chunk: Buffer) => {
      // The time is taken first, since the server can act before the write returns.
      const sentAt = this.queue.now();
      if (server?.stdin.writable && !server.stdin.write(chunk)) valve.holdFor(server.stdin);
      this.router.noteClient(chunk);
      valve.holdUntil(this.queue.bytes('client', chunk, sentAt));
    });
    const onEnd = (): void => {
      server?.stdin.end();
      this.onClientLeft('eof');
    };
    process.stdin.on('end', onEnd).on('error', onEnd);
    // The server meets the broken pipe that it would have met without us.
    process.stdout.on('error', () => {
      server?.stdout.destroy();
      this.onClientLeft('gone');
    });
  }

  private async relayUntilExit(server: Child): Promise<ExitStatus> {
    const { stdout, stderr } = server;
    const [stdoutValve, stderrValve] = [new Valve(stdout), new Valve(stderr)];
    this.client.source = stdoutValve;
    stdout.on('data', (chunk: Buffer) => stdoutValve.holdUntil(this.router.take(chunk)));
    stderr.on('data', (chunk: Buffer) => {
      this.stderr.write(chunk);
      stderrValve.holdUntil(this.stderr.pace());
      stderrValve.holdUntil(this.queue.bytes('stderr', chunk));
    });
    const loneEof = new AbortController();
    stdout.on('end', () => setTimeout(() => loneEof.signal.aborted || this.passOnEof(server), PATIENCE.loneEof));
    const status = await server.exited;
    loneEof.abort();
    this.queue.event({ type: 'exiting' });
    void this.shortlyAfterSignal().then(() => stdout.isPaused() && stdout.destroy());
    await drain([stdout, stderr]);
    const isLauncher = status.code === 0 && !stdout.destroyed && !(this.hasClientLeft && this.router.hasOutput);
    // SIGHUP asks for a reload, which some servers do by starting a successor.
    if (isLauncher && (!this.wasJustSignalled || this.lastSignal === 'SIGHUP')) await this.relayForChild(server);
    this.router.flush();
    this.queue.event({ type: 'exit', ...status, stdoutHeld: !stdout.destroyed });
    stdout.destroy();
    return status;
  }

  /** A launcher that leaves the pipes to its child has handed over, and the connection goes on. */
  private async relayForChild({ stdout, stderr }: Child): Promise<void> {
    this.queue.event({ type: 'handed-over' });
    const left = this.hasClientLeft ? Promise.resolve() : once(this.departures, 'left');
    await Promise.race([
      new Promise((resolve) => stdout.once('close', resolve)).then(() => drain([stderr])),
      left.then(() => this.awaitLastReplies(stdout)),
      once(this.departures, 'signal'),
    ]);
  }

  /** A client may close its side and go on reading. */
  private async awaitLastReplies(stdout: Readable): Promise<void> {
    for (let isDue = true; isDue && !stdout.destroyed; ) {
      await drain([stdout], PROXY.lingerForChild);
      isDue = false;
      await this.queue.finish((analysis) => {
        isDue = analysis.isReplyDue;
      });
    }
  }

  private failedToStart(errno: string): ExitStatus {
    this.queue.spawnFailed(errno);
    return { code: errno === 'ENOENT' ? 127 : 126, signal: null };
  }

  private onClientLeft(how: 'eof' | 'gone'): void {
    this.hasClientLeft = true;
    this.queue.event({ type: 'hang-up', how });
    this.departures.emit('left');
  }

  private onSignal(signal: NodeJS.Signals, server: Child | object): void {
    if ('kill' in server) server.kill(signal);
    if (signal.startsWith('SIGUSR')) return;
    this.signalledAt = this.queue.now();
    this.lastSignal = signal;
    this.queue.event({ type: 'signal', signal });
    this.departures.emit('signal');
  }

  /** A signal that the server survived long ago does not mean that the client is leaving. */
  private get wasJustSignalled(): boolean {
    return this.queue.now() - this.signalledAt < PROXY.lingerForChild;
  }

  private async shortlyAfterSignal(): Promise<void> {
    if (!this.wasJustSignalled) await once(this.departures, 'signal');
    await new Promise((resolve) => setTimeout(resolve, PROXY.lastBytes));
  }

  private async passOnEof(server: Child): Promise<void> {
    this.router.flush();
    this.queue.event({ type: 'remark', remark: 'stdout-closed' });
    await this.queue.finish((analysis) => analysis.stdoutEnded());
    if (platform.isPosix) return this.client.passOnEof();
    // Node cannot close its stdout on Windows, so only our exit gives the client its end of file.
    this.onClientLeft('gone');
    server.stdin.end();
    setTimeout(() => server.kill('SIGTERM'), PROXY.lastBytes);
  }

  private noteUnreadStderr(): void {
    if (!this.isStderrUnread) queueMicrotask(() => this.queue.event({ type: 'remark', remark: 'stderr-unread' }));
    this.isStderrUnread = true;
  }
}
