import { copyFileSync, cpSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { sandboxed } from './sandbox.js';
import { Stage } from './stage.js';

// Starts broken servers in a desktop host, and asks each of our commands whether they work there.

const IN_SERVER = [
  'banner',
  'merge',
  'crash',
  'missing-module',
  'clean-exit',
  'killed',
  'silent',
  'refusal',
  'list-error',
  'invalid-schema',
  'odd-version',
  'no-server-info',
  'null-description',
];
const ENTRIES = [
  ['sound', {}],
  ['io.github.acme/sound', {}],
  ['io.github.acme/crash', { args: ['crash'] }],
  ['missing-program', { command: 'no-such-program' }],
  ['command-line', { command: 'node --no-warnings' }],
  ['env-file', { fields: { envFile: '.env' } }],
  ...IN_SERVER.map((fault) => [fault, { args: [fault] }]),
];
const RECORDED = 'crash';
/** A host goes on after these, and so does its user. */
const WORKING = ['healthy', 'stray-output'];

function withStage(host, use) {
  const stage = new Stage(host, realpathSync(mkdtempSync(join(tmpdir(), 'mcp-doctor-hosts-'))));
  try {
    for (const [name, options] of ENTRIES) stage.add(stage.project, name, options);
    stage.put(join(stage.folder, '.env'), { TRIAL_VALUE: 'x' });
    stage.write();
    copyFileSync(join(import.meta.dirname, 'faulty-server.mjs'), stage.recorder);
    return use(stage);
  } finally {
    rmSync(stage.root, { recursive: true, force: true });
  }
}

function workingIn(host, stage) {
  const logs = join(stage.home, host.logs);
  const files = readdirSync(logs, { recursive: true }).filter((name) => name.endsWith('.log'));
  const logOf = (name) =>
    files
      .flatMap((file) => (file.endsWith(`.${name.replace('/', '')}.log`) ? readFileSync(join(logs, file), 'utf8') : []))
      .join('');
  const opened = stage.starts();
  return new Set([...stage.names].filter((name) => opened.has(name) && (host.offersTool?.(logOf(name)) ?? true)));
}

/** Gives a trial for each entry and command. `keep` is a folder for the host's logs. */
export function faultTrials(host, build, keep) {
  const trials = [];
  const add = (scene, name, real, ours) =>
    trials.push({ host: host.id, scene, name, real: real ? 'works' : undefined, ours: ours ? 'works' : undefined });
  const doctor = (stage, ...args) =>
    JSON.parse(sandboxed([process.execPath, build, ...args, '--format', 'json'], stage).stdout || '{}').servers ?? [];
  // With no log, or one that shows no error, a user is told of no failure.
  const reportsNoFault = (stage, name) => {
    const [{ verdict = 'healthy', findings } = {}] = doctor(stage, 'report', name);
    return WORKING.includes(verdict) || (verdict === 'inconclusive' && !findings[0].evidence);
  };
  const start = host.start(host.program, host.patience);

  const works = withStage(host, (stage) => {
    sandboxed(start, stage);
    if (keep) cpSync(join(stage.home, host.logs), join(keep, host.id), { recursive: true });
    const working = workingIn(host, stage);
    for (const { name, answer, mistakes } of doctor(stage, 'status', '--host', host.id))
      add('status', name, working.has(name), answer !== 'failing' && !mistakes.some(({ fatal }) => fatal));
    for (const name of stage.names) add('report', name, working.has(name), reportsNoFault(stage, name));
    for (const { name, verdict } of doctor(stage, 'check', '--yes', '--host', host.id, '--timeout', '10s'))
      add('check', name, working.has(name), WORKING.includes(verdict));
    return working;
  });

  withStage(host, (stage) => {
    const others = [...stage.names].filter((name) => name !== RECORDED);
    sandboxed([process.execPath, build, 'wrap', '--host', host.id, ...others], stage);
    const [before, recording] = [readFileSync(stage.project, 'utf8'), join(stage.root, 'recording')];
    const script = `"$1" "$2" record ${RECORDED} --host ${host.id} >"$3" & sleep 2; shift 3; "$@"`;
    sandboxed(['sh', '-c', script, 'sh', process.execPath, build, recording, ...start], stage);
    const working = workingIn(host, stage);
    for (const name of others) {
      add('wrap', name, works.has(name), working.has(name));
      add('report after wrap', name, working.has(name), reportsNoFault(stage, name));
    }
    add(
      'record',
      RECORDED,
      true,
      readFileSync(recording, 'utf8').includes('not valid JSON') && readFileSync(stage.project, 'utf8') === before,
    );
  });
  return trials;
}
