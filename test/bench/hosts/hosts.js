import { join } from 'node:path';

// Each real host: its package, where a user writes its servers and its trust, and what makes it start them.
// Nothing here comes from src/, and nothing says how a trial should end.

const LINUX = `linux-${process.arch}`;
const listing = (program) => [program, 'mcp', 'list'];
const session = (script) => (program) => [process.execPath, join(import.meta.dirname, script), program];
const window =
  (script, usual) =>
  (program, seconds = usual) => [...session(script)(program), String(seconds)];
const USUAL = { key: 'mcpServers', envField: 'env', launch: (command, args) => ({ command, args }), start: listing };

export const HOSTS = [
  {
    id: 'claude-code',
    npm: '@anthropic-ai/claude-code',
    version: '2.1.358',
    program: `@anthropic-ai/claude-code-${LINUX}/claude`,
    userFile: '.claude.json',
    projectFile: '.mcp.json',
    trust: (folder) => ({
      '.claude.json': { projects: { [folder]: { hasTrustDialogAccepted: true, enableAllProjectMcpServers: true } } },
    }),
    block: (name) => ({ '.claude/settings.json': { deniedMcpServers: [{ serverName: name }] } }),
    allow: (name) => ({ '.claude/settings.json': { allowedMcpServers: [{ serverName: name }] } }),
    variables: (env) => ({ '.claude/settings.json': { env } }),
  },
  {
    id: 'codex',
    npm: '@openai/codex',
    version: '0.177.3',
    program: '.bin/codex',
    start: session('codex-session.js'),
    userFile: '.codex/config.toml',
    projectFile: '.codex/config.toml',
    key: 'mcp_servers',
    timeoutField: 'startup_timeout_ms',
    trust: (folder) => ({ '.codex/config.toml': { projects: { [folder]: { trust_level: 'trusted' } } } }),
    variables: (env) => ({ '.codex/.env': env }),
  },
  {
    id: 'gemini',
    npm: '@google/gemini-cli',
    version: '0.72.0',
    program: '.bin/gemini',
    userFile: '.gemini/settings.json',
    projectFile: '.gemini/settings.json',
    trust: (folder) => ({ '.gemini/trustedFolders.json': { [folder]: 'TRUST_FOLDER' } }),
    block: (name) => ({ '.gemini/settings.json': { mcp: { excluded: [name] } } }),
    allow: (name) => ({ '.gemini/settings.json': { mcp: { allowed: [name] } } }),
    variables: (env) => ({ '.gemini/.env': env }),
  },
  {
    id: 'opencode',
    npm: 'opencode-ai',
    version: '1.19.5',
    program: `opencode-${LINUX}/bin/opencode`,
    userFile: '.config/opencode/opencode.json',
    projectFile: 'opencode.json',
    key: 'mcp',
    envField: 'environment',
    launch: (command, args) => ({ type: 'local', command: [command, ...args] }),
  },
  {
    id: 'copilot',
    npm: '@github/copilot',
    version: '1.0.102',
    program: `@github/copilot-${LINUX}/copilot`,
    start: session('copilot-session.js'),
    userFile: '.copilot/mcp-config.json',
    projectFile: '.mcp.json',
    trust: (folder) => ({ '.copilot/config.json': { trustedFolders: [folder] } }),
    block: (name) => ({ '.copilot/settings.json': { disabledMcpServers: [name] } }),
  },
  {
    id: 'qwen',
    npm: '@qwen-code/qwen-code',
    version: '0.24.4',
    program: '.bin/qwen',
    userFile: '.qwen/settings.json',
    projectFile: '.qwen/settings.json',
    approve: ['mcp', 'approve', '--all'],
    block: (name) => ({ '.qwen/settings.json': { mcp: { excluded: [name] } } }),
    allow: (name) => ({ '.qwen/settings.json': { mcp: { allowed: [name] } } }),
    variables: (env) => ({ '.qwen/.env': env }),
  },
  {
    id: 'vscode',
    conda: 'code-server',
    version: '4.114.0',
    start: window('vscode-session.js', 8),
    patience: 25,
    userFile: '.config/Code/User/mcp.json',
    projectFile: '.vscode/mcp.json',
    key: 'servers',
    logs: '.config/Code/logs',
    offersTool: (log) => log.includes('Discovered 1 tools') && !log.includes('will be omitted'),
  },
  {
    id: 'zed',
    conda: 'zed',
    version: '0.226.4',
    start: window('zed-session.js', 15),
    patience: 80,
    userFile: '.config/zed/settings.json',
    projectFile: '.zed/settings.json',
    key: 'context_servers',
    // The trust has a file of its own, so that it outlasts a scene that breaks the user's settings.
    trust: () => ({ '.config/zed/global_settings.json': { session: { trust_all_worktrees: true } } }),
    logs: '.local/share/zed/logs',
  },
].map((host) => ({ ...USUAL, ...host }));
