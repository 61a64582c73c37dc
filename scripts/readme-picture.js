// Draws docs/first-run.svg from a real run of plain `mcp-doctor` on three broken servers.
// It needs `script` from util-linux for the terminal. Run it with: npm run build && node scripts/readme-picture.js
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const COLUMNS = 80;
const CELL = { width: 8.4, height: 19 };
const MARGIN = 16;
const COLOURS = { 31: '#ff7b72', 32: '#7ee787', 33: '#e3b341', 36: '#79c0ff' };
const ESCAPE = '\u001b';
const DATABASE_PORT = 3306;

/** The answers to its questions, in order. The picture ends at the first question that has none. */
const ANSWERS = ['y'];

const server = (start) => `import { serve } from './serve.mjs';\n\n${start}\nserve();\n`;
const entry = (script, env) => ({ command: 'node', args: [script], env });
const FILES = {
  '.mcp.json': JSON.stringify({
    mcpServers: { hello: entry('hello.mjs'), notes: { command: 'mcp-doctor', args: ['notes-server'] } },
  }),
  '.cursor/mcp.json': JSON.stringify({
    mcpServers: {
      orders: entry('orders.mjs', { DB_HOST: '127.0.0.1', DB_PORT: String(DATABASE_PORT) }),
      search: entry('search.mjs', { SEARCH_URL: '<your-search-url>' }),
    },
  }),
  'hello.mjs': server("process.stdout.write('starting');"),
  'orders.mjs': server(
    "import { connect } from 'node:net';\nconst db = connect(process.env.DB_PORT, process.env.DB_HOST);\nawait new Promise((resolve) => db.on('connect', resolve));",
  ),
  'search.mjs': server('new URL(process.env.SEARCH_URL);'),
  'serve.mjs': `import { createInterface } from 'node:readline';
const RESULTS = {
  initialize: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'demo', version: '1' } },
  'tools/list': { tools: [{ name: 'greet', inputSchema: { type: 'object' } }] },
  ping: {},
};
export const serve = () =>
  createInterface({ input: process.stdin }).on('line', (line) => {
    const { id, method } = JSON.parse(line);
    const reply = RESULTS[method] ? { result: RESULTS[method] } : { error: { code: -32601, message: 'Unknown method' } };
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
  });
`,
};

function inRepository(path) {
  return fileURLToPath(new URL(`../${path}`, import.meta.url));
}

/** Gives all that the terminal was sent. */
async function record(home) {
  const [project, bin] = [join(home, 'shop'), join(home, 'bin')];
  for (const [name, text] of Object.entries(FILES)) {
    mkdirSync(dirname(join(project, name)), { recursive: true });
    writeFileSync(join(project, name), text);
  }
  mkdirSync(bin);
  symlinkSync(process.execPath, join(bin, 'node'));
  symlinkSync(inRepository('dist/cli.js'), join(bin, 'mcp-doctor'));
  const terminal = spawn('script', ['-qc', `stty cols ${COLUMNS} rows 60; mcp-doctor`, '/dev/null'], {
    cwd: project,
    env: { HOME: home, PATH: `${bin}:/usr/bin:/bin`, SHELL: '/bin/sh', TERM: 'xterm-256color', LANG: 'C.UTF-8' },
    stdio: ['pipe', 'pipe', 'inherit'],
    timeout: 120_000,
  });
  let [output, asked, shown] = ['', 0, undefined];
  terminal.stdout.setEncoding('utf8').on('data', (chunk) => {
    output += chunk;
    for (; asked < output.split(/\[y\/N\] |Enter skips\): /).length - 1; asked++) {
      if (asked === ANSWERS.length) shown = output;
      terminal.stdin.write(`${ANSWERS[asked] ?? ''}\r`);
    }
  });
  await once(terminal, 'close');
  if (shown === undefined) throw new Error(`mcp-doctor asked too few questions:\n${output}`);
  return shown;
}

/** Plays the output on a screen, so that a spinner leaves nothing. Gives rows of characters with their styles. */
function play(output) {
  const rows = [[]];
  let [row, column, style] = [0, 0, {}];
  for (const [text, given, command] of output.matchAll(new RegExp(`${ESCAPE}\\[([\\d;?]*)([A-Za-z])|[^]`, 'gu'))) {
    if (command === 'm') style = given.split(';').map(Number).reduce(restyled, style);
    else if (command === 'G') column = Number(given || 1) - 1;
    else if (command === 'A') row -= Number(given || 1);
    else if (command === 'K' || command === 'J') rows[row].splice(given === '2' ? 0 : column);
    else if (text === '\r') column = 0;
    else if (text === '\n') rows[++row] ??= [];
    else if (!command) {
      if (column === COLUMNS) [row, column] = [row + 1, 0];
      rows[row] ??= [];
      rows[row][column++] = { text, style };
    }
  }
  return rows;
}

function restyled(style, code) {
  if (code === 0) return {};
  if (code === 1 || code === 2 || code === 22) return { ...style, weight: { 1: 'bold', 2: 'dim' }[code] };
  return code >= 30 && code <= 39 ? { ...style, colour: COLOURS[code] } : style;
}

/** Each word is placed at its own column, so that the table lines up in any monospace font. */
function drawRow(cells, row) {
  const words = [];
  for (const [column, cell] of cells.entries()) {
    const last = words.at(-1);
    if (!cell || cell.text === ' ') continue;
    if (last?.style === cell.style && last.column + last.text.length === column) last.text += cell.text;
    else words.push({ ...cell, column });
  }
  const spans = words.map(({ text, column, style: { colour, weight } }) => {
    const fill = colour ?? (weight === 'dim' ? '#8b949e' : undefined);
    const looks = `${fill ? ` fill="${fill}"` : ''}${weight === 'bold' ? ' font-weight="bold"' : ''}`;
    const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
    return `<tspan x="${(MARGIN + column * CELL.width).toFixed(1)}"${looks}>${escaped}</tspan>`;
  });
  return spans.length > 0 ? `<text y="${MARGIN + 14 + row * CELL.height}">${spans.join(' ')}</text>\n` : '';
}

function draw(rows) {
  const [width, height] = [COLUMNS * CELL.width, rows.length * CELL.height].map((size) => size + 2 * MARGIN);
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}">
<title>A run of mcp-doctor in a terminal</title>
<rect width="${width}" height="${height}" rx="8" fill="#0d1117"/>
<g font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="14" fill="#e6edf3">
${rows.map(drawRow).join('')}</g>
</svg>
`;
}

// This throws if the port is taken, so that the broken server never reaches a real database.
const listener = createServer().listen(DATABASE_PORT, '127.0.0.1');
await once(listener, 'listening');
listener.close();

const home = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-doctor-picture-')));
try {
  const rows = play(`$ mcp-doctor\r\n${await record(home)}`);
  const text = rows.map((cells) => Array.from(cells, (cell) => cell?.text ?? ' ').join('')).join('\n');
  console.log(text);
  if ([dirname(home), inRepository(''), dirname(process.execPath)].some((path) => text.includes(path)))
    throw new Error('The run shows a path of this machine, so no picture was drawn.');
  writeFileSync(inRepository('docs/first-run.svg'), draw(rows));
} finally {
  rmSync(home, { recursive: true });
}
