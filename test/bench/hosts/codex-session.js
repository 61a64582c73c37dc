import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

// `codex mcp list` starts nothing. Its app server opens a thread, and so starts the servers, with no account.

const QUIET = 1500;
const codex = spawn(process.argv[2], ['app-server'], { stdio: ['pipe', 'pipe', 'inherit'] });
const send = (message) => codex.stdin.write(`${JSON.stringify(message)}\n`);
const starting = new Set();
let isOpen = false;
let timer;

codex.stdin.on('error', () => {});
send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'trial', version: '1.0.0' } } });
for await (const line of createInterface({ input: codex.stdout })) {
  const { id, method, params, error } = JSON.parse(line);
  if (error || params?.error) console.log(line);
  if (id === 1) {
    send({ method: 'initialized' });
    send({ id: 2, method: 'thread/start', params: {} });
  }
  if (id === 2) isOpen = true;
  if (method?.includes('startupStatus')) starting[params.status === 'starting' ? 'add' : 'delete'](params.name);
  // No message says that the last server has been tried.
  clearTimeout(timer);
  if (isOpen && starting.size === 0) timer = setTimeout(() => process.exit(), QUIET);
}
