import { exec } from 'node:child_process';
import { clipStart, MIB } from '../text/format.js';
import { BuildOutput } from './build-output.js';
import type { FixSubject } from './subject.js';

/** Runs the user's own build command through their shell. Gives the end of its output if it fails. */
export function runBuild(command: string, cwd: string): Promise<string | undefined> {
  return new Promise((resolve) => {
    const child = exec(command, { cwd, maxBuffer: 256 * MIB, windowsHide: true }, (error, stdout, stderr) =>
      resolve(error ? clipStart(`${stdout}\n${stderr}`.trim() || error.message, 600) : undefined),
    );
    child.stdin?.end();
  });
}

/** Gives the output of a build that failed. */
type Build = () => Promise<string | undefined>;

/** Runs the builds of one fix. The files that the server runs from are copied first, since a failed build may delete them. */
export class Builds {
  private output: BuildOutput | undefined;

  constructor(private build: Build | undefined) {}

  use(build: Build): void {
    this.build = build;
  }

  /** Gives what went wrong, if anything. */
  async run({ target, root }: FixSubject): Promise<string | undefined> {
    if (!this.build) return undefined;
    this.output ??= new BuildOutput(target.launch, root);
    const output = await this.build();
    return output && `The build failed: ${output}`;
  }

  async runOrRestore(subject: FixSubject): Promise<void> {
    if (await this.run(subject)) this.output?.restoreMissing();
  }

  /** Builds the restored source, if anything was built from the edited one. */
  async afterUndo(): Promise<'build' | 'failed-build' | undefined> {
    if (!this.output) return undefined;
    if (!(await this.build?.())) return 'build';
    this.output.restoreMissing();
    return 'failed-build';
  }

  discard(): void {
    this.output?.discard();
  }
}
