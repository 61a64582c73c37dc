import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import * as schemas from '@modelcontextprotocol/sdk/types.js';
import { CAPABILITIES, SERVER_INFO } from './methods.js';
import { createRunner, type RunnerOptions } from './runner.js';

/** The SDK answers `initialize` and `ping` itself. */
const REQUESTS = [
  schemas.ListToolsRequestSchema,
  schemas.CallToolRequestSchema,
  schemas.ListResourcesRequestSchema,
  schemas.ListResourceTemplatesRequestSchema,
  schemas.ReadResourceRequestSchema,
  schemas.SubscribeRequestSchema,
  schemas.UnsubscribeRequestSchema,
  schemas.ListPromptsRequestSchema,
  schemas.GetPromptRequestSchema,
];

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
  for (const schema of REQUESTS) server.setRequestHandler(schema, ({ method, params }) => run(method, params ?? {}));
  // A ping that is still open would keep the process alive. Replies that are under way go out first.
  process.stdin.on('end', () => setImmediate(() => void server.close()));
  await server.connect(new StdioServerTransport());
}
