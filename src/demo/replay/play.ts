import { existsSync, mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { diagnoseWithSyntax } from '../../diagnose/diagnose.js';
import { REPLAY } from '../../model/timing.js';
import { removeIfPossible } from '../../platform/clean-up.js';
import { REAL_DISK } from '../../platform/disk.js';
import { ownCommand, packageFile } from '../../platform/installation.js';
import { listLogs } from '../../record/files/log-folder.js';
import { RecordedRun } from '../../record/files/log-reader.js';
import type { DiagnosedRun } from '../../render/report.js';
import { createMask } from '../../text/secrets.js';
import { UsageError } from '../../text/usage-error.js';
import { type ClientView, callThrough, type IsReady } from './client.js';
import type { Python } from './python.js';
import { type Expected, expectedOf, type Scenario } from './scenarios.js';

export interface Played {
  scenario: Scenario;
  expected: Expected;
  client: ClientView;
  run: DiagnosedRun;
  asExpected: boolean;
}

const TIMED_OUT = -32001;
const CALLS = {
  hello: { name: 'add', arguments: { a: 2, b: 3 } },
  notes: { name: 'notes_delete', arguments: { id: '3' } },
};

/** Really runs one scenario: the SDK's client, the proxy and the server. The verdict comes from the proxy's log. */
export async function play(scenario: Scenario, python: Python | undefined, repair: boolean): Promise<Played> {
  const played = await playOnce(scenario, python, repair, REPLAY.onceReady);
  // On a busy machine, the short timeout can come before the reply that the scenario is about.
  const mayBeTooEarly = !played.asExpected && played.expected.gets === TIMED_OUT;
  return mayBeTooEarly ? playOnce(scenario, python, repair, REPLAY.onceReadyIfBusy) : played;
}

async function playOnce(
  scenario: Scenario,
  python: Python | undefined,
  repair: boolean,
  onceReadyMs: number,
): Promise<Played> {
  const folder = mkdtempSync(join(tmpdir(), 'mcp-doctor-replay-'));
  const readyFile = join(folder, 'ready');
  const expected = expectedOf(scenario, repair);
  const [node, script] = ownCommand();
  const flags = ['--name', scenario.name, '--log-dir', folder, '--locate', ...(repair ? ['--repair'] : [])];
  const server =
    scenario.server === 'notes'
      ? [node, script, 'notes-server']
      : [python?.executable ?? '', packageFile('scenarios/hello.py')];
  // The proxy opens its log once its analysis has loaded, which on a busy machine can outlast the client's clock.
  const isReady: IsReady = (stderr) =>
    (existsSync(readyFile) || stderr.includes('notes: ready')) && listLogs(folder).length > 0;
  try {
    const client = await callThrough(
      {
        command: node,
        args: [script, 'proxy', ...flags, '--', ...server],
        env: { ...scenario.env, READY_FILE: readyFile },
        cwd: packageFile(''),
      },
      CALLS[scenario.server],
      expected.gets === TIMED_OUT ? isReady : undefined,
      onceReadyMs,
    );
    const { history, events } = await finishedLog(folder, scenario.name);
    const diagnosis = await diagnoseWithSyntax(history, {
      source: { disk: REAL_DISK, search: true, mask: createMask({}) },
    });
    const asExpected =
      client.gets === expected.gets &&
      (client.parseError !== null) === expected.parseError &&
      diagnosis.verdict === expected.verdict;
    return { scenario, expected, client, run: { diagnosis, events }, asExpected };
  } finally {
    removeIfPossible(folder);
  }
}

/** After a failed handshake the SDK closes in the background, so the proxy may still be running. */
async function finishedLog(folder: string, name: string): Promise<RecordedRun> {
  const [log] = listLogs(folder);
  if (!log) throw new UsageError(`the proxy wrote no log for ${name} in ${folder}`);
  const recorded = new RecordedRun(log.path);
  for (
    const deadline = Date.now() + REPLAY.log;
    recorded.now !== undefined && Date.now() < deadline;
    recorded.catchUp()
  )
    await sleep(20);
  return recorded;
}
