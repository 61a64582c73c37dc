import { Server } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { CAPABILITIES, SERVER_INFO } from './methods.js';
import { createRunner, type RunnerOptions } from './runner.js';

/** The SDK answers `initialize` and `ping` itself. */
const REQUESTS = [
  'tools/list',
  'tools/call',
  'resources/list',
  'resources/templates/list',
  'resources/read',
  'resources/subscribe',
  'resources/unsubscribe',
  'prompts/list',
  'prompts/get',
] as const;

/** The same pure functions, with the official SDK in place of the dispatch loop. */
export async function serveWithSdk(options: RunnerOptions): Promise<void> {
  const server = new Server(SERVER_INFO, { capabilities: CAPABILITIES });
  const log = (error: Error): void => console.error(`notes: ${error.message}`);
  server.onerror = log;
  const run = createRunner(
    {
      notify: (notification) => void server.notification(notification).catch(log),
      ping: () => void server.ping().catch(log),
    },
    options,
  );
  for (const name of REQUESTS)
    server.setRequestHandler(name, ({ method, params }) => run(method, params ?? {}) as never);
  // A ping that is still open would keep the process alive. Replies that are under way go out first.
  process.stdin.on('end', () => setImmediate(() => void server.close()));
  await server.connect(new StdioServerTransport());
}
