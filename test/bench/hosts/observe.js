import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sandboxed } from './sandbox.js';
import { Stage } from './stage.js';

/** Each side gets a stage of its own, because a host rewrites its files. */
function play(host, arrange, command) {
  const stage = new Stage(host, realpathSync(mkdtempSync(join(tmpdir(), 'mcp-doctor-hosts-'))));
  try {
    arrange(stage);
    stage.write();
    if (host.approve && stage.trusted === stage.folder) sandboxed([host.program, ...host.approve], stage);
    const { stdout, stderr } = sandboxed(command, stage);
    return { names: [...stage.names], starts: stage.starts(), stdout, stderr };
  } finally {
    rmSync(stage.root, { recursive: true, force: true });
  }
}

export const askHost = (host, arrange) => play(host, arrange, host.start(host.program));

/** `check` also starts an entry that awaits approval, and retries a failed one, so its report says which starts count. */
export function askDoctor(host, arrange, build) {
  const check = [process.execPath, build, 'check', '--yes', '--host', host.id, '--format', 'json'];
  const { starts, stdout, stderr } = play(host, arrange, check);
  if (!stdout) throw new Error(`The check gave no report: ${stderr}`);
  const working = JSON.parse(stdout).servers.filter(
    ({ verdict, findings }) => verdict === 'healthy' && findings.every(({ code }) => code !== 'not-approved'),
  );
  return new Map(working.map(({ name }) => [name, starts.get(name)]));
}
