import { dirname } from 'node:path';
import { diagnoseWithSyntax } from '../../src/diagnose/diagnose.js';
import { pipeline } from '../support/pipeline.js';
import { CALL, INITIALIZE } from '../support/servers.js';

// Short runs of the pure pipeline, with one part left for a test to vary.

export const MINUTE = 60_000;
export const HELLO = {
  protocolVersion: '2025-11-25',
  capabilities: { tools: {} },
  serverInfo: { name: 'shop', version: '1' },
};
export const ANSWER = { id: 1, result: { content: [] } };
export const REPLY = JSON.stringify({ jsonrpc: '2.0', ...ANSWER });
export const PROBE = { id: 'probe', method: 'server/discover' };

export const asked = (settings) => pipeline(settings).client(INITIALIZE);
export const opened = (settings, hello = {}) => asked(settings).server({ id: 0, result: { ...HELLO, ...hello } });
export const called = (settings) => opened(settings).client(CALL);
export const closed = (run) => run.wait(1000).hangUp().exit();
export const gaveUp = (run) => run.wait(MINUTE).event({ type: 'hang-up', how: 'timeout' }).exit();
export const tried = (run, experiment, answered) => run.event({ type: 'experiment', experiment, answered });

/** All that the server writes after a call. */
export const replied = (output, settings) => closed(called(settings).server(output));

/** The server prints this, and then answers as it should. */
export const printed = (text, settings) => closed(called(settings).server(text).server(ANSWER));

export function crashed(stderr, { installation, status = 1, ...settings } = {}) {
  const run = asked(settings).stderr(stderr && `${stderr}\n`);
  return (installation ? run.event({ type: 'installation', ...installation }) : run).exit(status);
}

export const nodeError = (head, ...places) =>
  [head, ...(places.length > 0 ? places : ['/project/server.js:3:9']).map((place) => `    at run (${place})`)].join(
    '\n',
  );

/** Each frame is a file, a line and perhaps its source, outermost first. */
export function pythonError(head, ...frames) {
  const lines = (frames.length > 0 ? frames : [['/project/server.py', 3]]).map(
    ([file, line, source = 'start()']) => `  File "${file}", line ${line}, in <module>\n    ${source}`,
  );
  return ['Traceback (most recent call last):', ...lines, head].join('\n');
}

/** A relative name is in /project, where the pipeline's server runs. */
export function diskOf(files) {
  const texts = new Map(Object.entries(files).map(([name, text]) => [name.replace(/^(?!\/)/, '/project/'), text]));
  const paths = new Set(texts.keys());
  for (const path of paths) paths.add(dirname(path));
  return {
    read: (path) => texts.get(path),
    realPath: (path) => (paths.has(path) ? path : undefined),
    list: (folder) =>
      [...paths].filter((path) => path !== folder && dirname(path) === folder).map((path) => path.split('/').at(-1)),
  };
}

export const withSource = ({ history }, files, more) =>
  diagnoseWithSyntax(history, { source: { disk: diskOf(files), mask: (text) => text, search: true } }, more);

export const placeOf = ({ location }) => location && `${location.file}:${location.line}`;
