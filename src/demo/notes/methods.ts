import { LEGACY_VERSION } from '../../wire/methods.js';
import { getPrompt, listPrompts } from './prompts.js';
import { listResources, listTemplates, readResource, subscribe, unsubscribe } from './resources.js';
import type { Handler } from './state.js';
import { callTool, listTools } from './tools.js';

export const SERVER_INFO = { name: 'notes', version: '1.0.0' };
export const CAPABILITIES = { tools: {}, resources: { subscribe: true, listChanged: true }, prompts: {} };
/** This server behaves the same in each of these protocol versions. */
const VERSIONS: unknown[] = [LEGACY_VERSION, '2025-06-18', '2024-11-05'];

/** The whole server: each method is a pure function. */
export const METHODS = {
  initialize: (_state, { protocolVersion: asked }) => ({
    result: {
      protocolVersion: VERSIONS.includes(asked) ? asked : LEGACY_VERSION,
      capabilities: CAPABILITIES,
      serverInfo: SERVER_INFO,
    },
  }),
  ping: () => ({ result: {} }),
  'tools/list': listTools,
  'tools/call': callTool,
  'resources/list': listResources,
  'resources/templates/list': listTemplates,
  'resources/read': readResource,
  'resources/subscribe': subscribe,
  'resources/unsubscribe': unsubscribe,
  'prompts/list': listPrompts,
  'prompts/get': getPrompt,
} satisfies Record<string, Handler>;
