import { execFile } from 'node:child_process';
import { startStubs } from './stubs.js';

const LONGEST_RUN_MS = 180_000;

/** Gives the doctor's JSON, or `failure` if it printed none. */
function runDoctor({ build, args }) {
  return new Promise((resolve) => {
    const options = { timeout: LONGEST_RUN_MS, killSignal: 'SIGKILL', maxBuffer: 2 ** 26 };
    const child = execFile(process.execPath, [build, ...args], options, (error, stdout, stderr) => {
      try {
        resolve(JSON.parse(stdout));
      } catch {
        resolve({ failure: error?.killed ? 'It did not end.' : `It printed no JSON. ${stderr.slice(-500)}` });
      }
    });
    child.stdin.end();
  });
}

const job = JSON.parse(process.argv[2]);
await startStubs(job.service);
const result = job.build ? await runDoctor(job) : await (await import('./client.js')).open(job);
process.stdout.write(JSON.stringify(result), () => process.exit(0));
