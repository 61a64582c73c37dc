import { spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { PROXY } from '../model/timing.js';
import { statOf } from '../platform/processes.js';

/** A trap makes `read` fail just as the end of input does, so `hit` tells the two apart. */
const SCRIPT = `for name in INT TERM HUP QUIT USR1 USR2; do trap "echo SIG$name; hit=1" $name; done
while hit=; read word || [ "$hit" ]; do case $word in ask) echo asked;; leave) exit;; esac; word=; done
kill -s KILL $0`;

/**
 * The sentinel is a shell beside the server in the host's process group. It kills the server if we get SIGKILL, which
 * we cannot pass on. A signal that also reaches the shell was sent to the whole group, so the server has had it
 * already.
 */
export class Sentinel {
  private readonly input: Socket;
  private heard = '';
  private readonly askers: (() => void)[] = [];

  constructor(private readonly serverPid: number) {
    const shell = spawn('/bin/sh', ['-c', SCRIPT, String(serverPid)], {
      stdio: ['pipe', 'pipe', 'ignore'],
      env: {},
      cwd: '/',
    });
    shell.on('error', () => {});
    this.input = shell.stdin.on('error', () => {}) as Socket;
    shell.stdout.on('data', (chunk) => {
      this.heard += chunk;
      for (const _ of String(chunk).matchAll(/asked/g)) this.askers.shift()?.();
    });
  }

  /** Whether a signal that we have just got has reached the server by itself. */
  async hasReachedServer(signal: NodeJS.Signals): Promise<boolean> {
    await new Promise<void>((resolve) => {
      this.askers.push(resolve);
      setTimeout(resolve, PROXY.sentinel);
      this.input.write('ask\n');
    });
    const wasHeard = this.heard.includes(signal);
    this.heard = this.heard.replace(signal, '').replaceAll('asked', '').trim();
    // Programs such as `timeout` move to a group of their own. Only Linux shows that.
    return wasHeard && statOf(this.serverPid)?.group === statOf(process.pid)?.group;
  }

  /** Once the server has gone, its pid can be reused, so the shell must exit without killing it. */
  dismiss(): void {
    this.input.end('leave\n');
  }
}
