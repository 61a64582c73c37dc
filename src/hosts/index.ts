import type { History } from '../record/history.js';
import { MODERN_VERSION } from '../wire/methods.js';
import { antigravity } from './antigravity.js';
import { claudeCode } from './claude-code.js';
import { claudeDesktop } from './claude-desktop.js';
import type { Client, Host } from './client.js';
import { cline } from './cline.js';
import { codex } from './codex.js';
import { continueDev } from './continue.js';
import { copilot } from './copilot.js';
import { cursor } from './cursor.js';
import { gemini } from './gemini.js';
import { goose } from './goose.js';
import { kiro } from './kiro.js';
import { lmStudio } from './lm-studio.js';
import { opencode } from './opencode.js';
import { qwen } from './qwen.js';
import { roo } from './roo.js';
import { MODEL_APIS, SDK_CLIENTS } from './sdks.js';
import { vscode } from './vscode.js';
import { warp } from './warp.js';
import { windsurf } from './windsurf.js';
import { zed } from './zed.js';

/** Where several hosts could own a file, the earlier wins. */
export const HOSTS: Host[] = [
  claudeCode,
  claudeDesktop,
  antigravity,
  roo,
  cline,
  windsurf,
  gemini,
  cursor,
  copilot,
  vscode,
  zed,
  codex,
  opencode,
  warp,
  kiro,
  qwen,
  lmStudio,
  goose,
  continueDev,
];

export const CLIENTS: Client[] = [...SDK_CLIENTS, ...HOSTS];

export function hostWithId(id: string | undefined): Host | undefined {
  return HOSTS.find((host) => host.id === id);
}

/** The client of a run: the host that a check imitates, or the one that named itself. */
export function clientOf({ start, exchange }: History): Client | undefined {
  const name = exchange.peers.client?.name;
  return hostWithId(start.host) ?? (name === undefined ? undefined : CLIENTS.find((client) => client.name?.test(name)));
}

/** The size of message at which this client would hang up in this run, if that is known. */
export function capOf(client: Client | undefined, { exchange }: History): number | undefined {
  return (exchange.protocol === MODERN_VERSION ? client?.modernCap : undefined) ?? client?.cap;
}

export function labelOf(id: string): string {
  return [...CLIENTS, ...MODEL_APIS].find((client) => client.id === id)?.label ?? id;
}

export const OTHER_HOSTS = 'For a host that mcp-doctor does not know, name its file: mcp-doctor check --config FILE';
