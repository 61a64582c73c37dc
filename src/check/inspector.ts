import { Project } from '../diagnose/locate/project.js';
import type { Stacks } from '../model/events.js';
import { CHECK } from '../model/timing.js';
import type { Launch } from '../platform/child.js';
import { REAL_DISK } from '../platform/disk.js';
import { platform } from '../platform/index.js';
import { MIB } from '../text/format.js';
import { type Dumper, findDumper } from './dumper.js';
import { readDumps } from './facts/dumps.js';
import type { Trace } from './facts/trace.js';
import type { Server } from './server-process.js';

type Pause = (ms: number, isDone?: () => boolean) => Promise<void>;

/** Asks a running server what it is doing. The hooks listen for SIGURG, which any other process ignores. */
export class Inspector {
  /** Set while a dump is arriving, which is no output of the server's own. */
  private dump: Buffer[] | undefined;
  private dumpBytes = 0;

  constructor(
    private readonly launch: Launch,
    private readonly server: Server,
    private readonly trace: Trace,
    private readonly pause: Pause,
  ) {}

  /** Returns whether the chunk belongs to a stack dump, and so is not the server's output. */
  takes(chunk: Buffer): boolean {
    if (this.dump && this.dumpBytes < 4 * MIB) this.dumpBytes += this.dump.push(chunk) && chunk.length;
    return this.dump !== undefined;
  }

  /** Noting exceptions slows imports, so it starts only before a call. */
  async watchExceptions(): Promise<void> {
    this.trace.countCall();
    if (!platform.isPosix || this.trace.answers('watching').length > 0) return;
    this.server.signalGroup('SIGURG');
    const listeners = this.trace.answers('listening').length;
    await this.pause(CHECK.shortWait, () => this.trace.answers('watching').length >= listeners);
  }

  async askHooks(): Promise<Stacks | undefined> {
    const listeners = this.trace.answers('listening').length;
    if (!platform.isPosix || listeners === 0) return undefined;
    this.trace.askForStacks();
    this.server.signalGroup('SIGURG');
    await this.pause(CHECK.dump, () => this.trace.answers('stacks').length >= listeners);
    await this.pause(CHECK.settle);
    return readDumps(this.trace.answers('stacks'));
  }

  findDumper(): Dumper | undefined {
    return findDumper(this.server.pid, new Project(this.launch.command, this.launch.cwd, REAL_DISK));
  }

  async askProcess({ pid, runtime }: Dumper): Promise<Stacks | undefined> {
    const chunks: Buffer[] = [];
    this.dump = chunks;
    try {
      process.kill(pid, 'SIGQUIT');
      await this.pause(CHECK.dump, () => chunks.length > 0);
      await this.pause(CHECK.shortWait);
    } catch {
      // The process has ended meanwhile.
    }
    if (runtime.language?.dump?.endsProcess) await Promise.race([this.server.ended, this.pause(CHECK.dump)]);
    else this.dump = undefined;
    return readDumps([Buffer.concat(chunks).toString()], runtime);
  }
}
