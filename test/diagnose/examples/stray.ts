import { ANSWER, called, printed, REPLY } from '../runs.js';

const encoded = (encoding) => printed(Buffer.from('café is open\n', encoding));
const startedBy = (command) => printed('$ node server.js\n', { command });
function farewell(isLate) {
  const run = called().server(ANSWER).wait(1000);
  return (isLate ? run.hangUp().wait(5).server('closing up\n') : run.server('closing up\n').hangUp()).exit();
}

export default {
  'stray-line': [printed, 'hello\n', { method: 'notifications/message', params: { level: 'info', data: 'hello' } }],
  'log-line': [printed, 'INFO cache is warm\n', 'INFORMATION about the cache\n'],
  'progress-bar': [printed, 'sync 10%\rsync 90%\n', 'sync 90%\r\n'],
  'json-log': [printed, '{"level":30,"msg":"up"}\n', '{level: 30, msg: up}\n'],
  'launcher-output': [startedBy, ['yarn', 'start'], ['node', 'server.js']],
  'dotenv-banner': [printed, '[dotenv@17.2.0] injecting env (2) from .env\n', 'read 2 values with dotenv\n'],
  'quoted-message': [printed, `DEBUG sending ${REPLY.replaceAll('"', "'")}\n`, 'DEBUG sending a jsonrpc reply\n'],
  'blank-line': [printed, ' \n', ' .\n'],
  'terminal-escape': [printed, '\x1b[2J\n', '\x1b[32mready\x1b[0m\n'],
  'stray-not-utf8': [encoded, 'latin1', 'utf8'],
  'late-output': [farewell, true, false],
};
