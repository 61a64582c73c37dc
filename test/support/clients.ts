import { resolve } from 'node:path';
import { Client as Client2 } from '@modelcontextprotocol/client';
import { StdioClientTransport as Transport2 } from '@modelcontextprotocol/client/stdio';
import { Client as Client1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as Transport1 } from '@modelcontextprotocol/sdk/client/stdio.js';
import { bareEnvironment, pythonOf, start } from './run.js';

const INFO = { name: 'test', version: '1' };
const ADD = { name: 'add', arguments: { a: 2, b: 3 } };

function parameters([command, ...args], cwd, env) {
  return { command, args, cwd, env: { ...bareEnvironment(cwd), ...env }, stderr: 'ignore' };
}

async function outcome(client, steps) {
  try {
    return (await steps()).content[0].text;
  } catch (error) {
    return error.message;
  } finally {
    await client.close();
  }
}

export async function connect(command, cwd, env = {}) {
  const client = new Client1(INFO);
  await client.connect(new Transport1(parameters(command, cwd, env)));
  return client;
}

/** Each calls add(2, 3) through a real SDK, and gives the text of the result or of the error. */
export const CLIENTS = {
  'TypeScript 1.x': (command, { cwd, env, timeout = 60_000 }) => {
    const client = new Client1(INFO);
    return outcome(client, async () => {
      await client.connect(new Transport1(parameters(command, cwd, env)), { timeout });
      return client.callTool(ADD, undefined, { timeout });
    });
  },
  'TypeScript 2.x': (command, { cwd, env, timeout = 60_000 }) => {
    const client = new Client2(INFO, { versionNegotiation: { mode: 'auto' } });
    return outcome(client, async () => {
      await client.connect(new Transport2(parameters(command, cwd, env)), { timeout });
      return client.callTool(ADD, { timeout });
    });
  },
  'Python 2.x': async (command, { cwd, env = {}, timeout = 60_000, context }) => {
    const script = [pythonOf(context, 'sdk2'), resolve('test/fixtures/sdk_client.py')];
    const { stdout } = await start([...script, String(timeout / 1000), JSON.stringify(env), ...command], { cwd }).done;
    return stdout.trim();
  },
};
