import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';

// `copilot mcp list` starts nothing. A prompt does, and a model on loopback answers it with no account.

const choice = { index: 0, delta: { role: 'assistant', content: 'Done.' }, finish_reason: 'stop' };
const chunk = { id: 'trial', object: 'chat.completion.chunk', model: 'trial', choices: [choice] };
const model = createServer((request, response) => {
  request.resume().on('end', () => {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
});
await once(model.listen(0, '127.0.0.1'), 'listening');

const env = {
  ...process.env,
  // It unpacks itself on a first start, which would be every start in a scratch home.
  COPILOT_PKG_CACHE_HOME: join(dirname(process.argv[2]), 'unpacked'),
  COPILOT_OFFLINE: 'true',
  COPILOT_MODEL: 'trial',
  COPILOT_PROVIDER_BASE_URL: `http://127.0.0.1:${model.address().port}/v1`,
};
const [status] = await once(spawn(process.argv[2], ['--prompt', 'Hello.'], { env, stdio: 'inherit' }), 'exit');
process.exit(status ?? 1);
