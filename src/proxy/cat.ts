// A `cat` outside our process group can wait on the host's stderr, also when we have gone.
import { type ChildProcess, spawn } from 'node:child_process';
import { openSync, unlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import type { Readable, Writable } from 'node:stream';
import { platform } from '../platform/index.js';

/** Lets a helper that outlives us go on writing to the host's stderr. */
export function handOverStderr(source: Readable): void {
  if (platform.isPosix && !source.destroyed) startCat(source, 2);
}

export function startCat(from: Readable | number | 'pipe', to: Writable | number): ChildProcess {
  const options = { env: { PATH: process.env.PATH }, cwd: '/', detached: true };
  const cat = spawn('/bin/sh', ['-c', 'PATH=/usr/bin:/bin:$PATH exec cat'], {
    ...options,
    stdio: [from, to, 'ignore'],
  });
  return cat.on('error', () => {});
}

/** The bytes wait in an unlinked file. Our own stream is closed, so that its last write is not made twice. */
export function leaveToCat(bytes: Buffer, to: Writable | number, ours: Writable): void {
  if (!platform.isPosix) return;
  try {
    const path = `${tmpdir()}/mcp-doctor-stderr-${process.pid}-${Date.now()}`;
    writeFileSync(path, bytes, { flag: 'wx', mode: 0o600 });
    const file = openSync(path, 'r');
    unlinkSync(path);
    startCat(file, to);
    ours.destroy();
  } catch {
    // With no folder to write in, the last lines are only in the run log.
  }
}
