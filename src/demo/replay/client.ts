import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport, type StdioServerParameters } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { CallToolRequest } from '@modelcontextprotocol/sdk/types.js';
import { McpError } from '@modelcontextprotocol/sdk/types.js';
import { POLL, REPLAY } from '../../model/timing.js';
import { messageOf } from '../../text/usage-error.js';
import { textAt } from '../../wire/message.js';
import type { Gets } from './scenarios.js';

/** What the SDK's client went through, in its own words. */
export interface ClientView {
  /** The first parse error that the client passed to `onerror`. */
  parseError: string | null;
  gets: Gets;
  words: string;
}

/** For a scenario that ends in a timeout: tells when the server is ready, so that the clock can be short. */
export type IsReady = (stderr: string) => boolean;

/** The SDK starts its transport as it connects. This transport can be started earlier. */
class EarlyTransport extends StdioClientTransport {
  private starting: Promise<void> | undefined;

  override start(): Promise<void> {
    this.starting ??= super.start();
    return this.starting;
  }
}

/** Connects the official client to a command, and calls one tool. */
export async function callThrough(
  server: StdioServerParameters,
  call: CallToolRequest['params'],
  isReady: IsReady | undefined,
  onceReadyMs: number,
): Promise<ClientView> {
  const transport = new EarlyTransport({ ...server, stderr: 'pipe' });
  const client = new Client({ name: 'mcp-doctor-replay', version: '1' });
  let parseError: string | null = null;
  let stderr = '';
  transport.stderr?.on('data', (chunk) => {
    stderr += chunk;
  });
  client.onerror = (error) => {
    if (error instanceof SyntaxError) parseError ??= error.message;
  };
  try {
    if (isReady) await untilReady(transport, () => isReady(stderr));
    const options = { timeout: isReady ? onceReadyMs : REPLAY.patient };
    await client.connect(transport, options);
    const { content } = await client.callTool(call, undefined, options);
    const text = textAt(Array.isArray(content) && content[0], 'text') ?? '';
    return { parseError, gets: text, words: text };
  } catch (error) {
    return { parseError, gets: error instanceof McpError ? error.code : messageOf(error), words: messageOf(error) };
  } finally {
    await client.close();
    await transport.close();
  }
}

async function untilReady(transport: EarlyTransport, isReady: () => boolean): Promise<void> {
  await transport.start();
  const deadline = Date.now() + REPLAY.patient;
  while (!isReady()) {
    if (transport.pid === null || Date.now() > deadline) throw new Error('the server never became ready');
    await sleep(POLL.process);
  }
}
