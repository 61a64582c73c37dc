import { claudeCode } from '../../hosts/claude-code.js';
import type { Place } from '../../hosts/client.js';
import { codex } from '../../hosts/codex.js';
import { configuredMask } from '../../hosts/config/configured-mask.js';
import { mendText } from '../../hosts/config/repair/faults.js';
import type { Status } from '../../render/status.js';
import { statusOf } from './status.js';

const BEGINS_LIKE_JSON = /^\s*(?:```\w*\s*)?\{?\s*["“](?:mcpServers|servers|mcp|context_servers)["”]\s*:/;

/** The status of a config that was pasted in place of an error. Nothing is started. */
export function statusOfPaste(text: string, place: Place): Status | undefined {
  const isToml = text.trimStart().startsWith('[mcp_servers.');
  if (!isToml && !BEGINS_LIKE_JSON.test(text)) return undefined;
  const config = `the paste.${isToml ? 'toml' : 'json'}`;
  // A part that is copied from a file lacks only the braces around it.
  const whole = /^\s*"/.test(text) ? `{${text.trimEnd().replace(/,$/, '')}}` : text.replace(/^```.*/gm, '');
  const fault = mendText(config, whole, isToml ? codex : claudeCode, false);
  const readable = fault ? fault.edits[0]?.after : whole;
  const servers = readable === undefined ? [] : statusOf(place, { config, text: readable }).servers;
  const inPaste = <Item extends { file: string }>(item: Item): Item => ({ ...item, file: config });
  return {
    servers: servers.map((server) => ({ ...inPaste(server), mistakes: server.mistakes.map(inPaste) })),
    problems: fault ? [configuredMask(place)(fault.problem)] : [],
    notes: ['Whether these servers start. Plain mcp-doctor starts those in your config files'],
    next: 'mcp-doctor',
  };
}
