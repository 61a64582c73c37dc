import { spawn } from 'node:child_process';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';

// Opens the current folder in code-server, has an extension start all servers, and saves the logs as the desktop build would.

const [prefix, seconds] = process.argv.slice(2);
const ADDRESS = '127.0.0.1:18080';
const [data, extensions, marker] = ['.config/Code', 'extensions', 'started'].map((name) => join(homedir(), name));

function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const manifest = {
  name: 'start',
  publisher: 'trial',
  version: '1.0.0',
  main: 'main.js',
  engines: { vscode: '^1.100.0' },
  activationEvents: ['onStartupFinished'],
};
write(join(extensions, 'start/package.json'), JSON.stringify(manifest));
write(
  join(extensions, 'start/main.js'),
  `exports.activate = () => setTimeout(() => {
    require('vscode').commands.executeCommand('workbench.mcp.startServer', '*', { autoTrustChanges: true });
    require('fs').writeFileSync(${JSON.stringify(marker)}, '');
  }, 8000);`,
);

const flags = [
  '--auth',
  'none',
  '--bind-addr',
  ADDRESS,
  '--disable-telemetry',
  '--disable-update-check',
  '--disable-workspace-trust',
];
const entry = join(prefix, 'share/code-server/out/node/entry.js');
spawn(join(prefix, 'bin/node'), [entry, ...flags, '--user-data-dir', data, '--extensions-dir', extensions], {
  stdio: 'ignore',
  // A desktop app is not started in its workspace.
  cwd: '/',
});
while (!(await fetch(`http://${ADDRESS}/healthz`).catch(() => false))) await sleep(300);

const browser = await chromium.launch({ executablePath: '/usr/bin/chromium', args: ['--no-sandbox'] });
const page = await browser.newPage();
await page.goto(`http://${ADDRESS}/?folder=${process.cwd()}`, { waitUntil: 'commit' });
while (!existsSync(marker)) await sleep(300);
await sleep(1000 * seconds);

// The web build keeps its logs in the page.
const logs = await page.evaluate(async () => {
  const result = (request) =>
    new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
  const store = (await result(indexedDB.open('vscode-web-db')))
    .transaction('vscode-logs-store')
    .objectStore('vscode-logs-store');
  const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(result));
  return keys.map((key, at) => [
    key,
    typeof values[at] === 'string' ? values[at] : new TextDecoder().decode(values[at]),
  ]);
});
for (const [key, text] of logs.filter(([name]) => name.includes('mcpServer.'))) {
  const [, time, ...file] = key.split('/');
  write(join(data, 'logs', time, 'window1', ...file), text);
}
process.exit();
