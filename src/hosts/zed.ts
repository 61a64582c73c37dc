import { join } from 'node:path';
import type { Host, Place } from './client.js';
import { appFolder, ms } from './common.js';
import type { LogRecord } from './log.js';

const LINE =
  /^(?<time>\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d)) (?:ERROR|WARN|INFO|DEBUG|TRACE) +\[[^\]]+\] (?<text>.*)/;
const FAILURE = /^(?<server>.{1,100}?) context server failed to start: /;
const SESSION = '========== starting zed';
const STDERR = 'context server stderr: ';
const STRAY = 'Unhandled JSON from context_server: ';

export const zed: Host = {
  id: 'zed',
  label: 'Zed',
  name: /^Zed$/,
  keys: [['context_servers']],
  variables: [],
  projectFiles: ['.zed/settings.json'],
  userFiles: (place) => [
    place.platform === 'darwin'
      ? join(place.home, '.config/zed/settings.json')
      : join(appFolder(place), place.platform === 'win32' ? 'Zed' : 'zed', 'settings.json'),
  ],
  fields: [],
  switches: ['enabled'],
  quirks: ['starts-with-env-list'],
  measured: { 'unsupported-version': 'fails', 'no serverInfo': 'fails', 'null description': 'works' },
  timeouts: (entry) => ({ start: ms(entry.timeout, 1000) ?? 60_000 }),
  says: {
    closed: '<name> context server failed to start: server shut down',
    timeout: 'Context server request timeout',
    spawn: '<name> context server failed to start',
    stray: 'logs "Unhandled JSON from context_server" and carries on',
  },
  errors: {
    'extension-setting': /from extension ".{1,100}" version \S+: missing field/,
    spawn: /failed to spawn command/,
    'not-json': /Unhandled JSON from context_server/,
    closed:
      /server shut down|failed to write to context server|(?:^|context.server.{0,100})Broken pipe \(os error 32\)/,
    timeout: /request timeout/i,
    vague: /failed to start/,
  },
  log: {
    files: (place) => [join(logFolder(place), 'Zed.log')],
    rejoin: lastSession,
    logsOnlyFailures: true,
    read,
    phrases: [
      ['start', /^={10} starting zed|^context server start$/],
      ['stderr', /^context server stderr: (?<text>.*)/],
      ['stray', /^Unhandled JSON from context_server: (?<text>.*)/],
      ['timeout', /context server failed to start: Context server request timeout(?: after (?<seconds>\d+)s)?/],
      ['closed', /context server failed to start: .*(?:server shut down|failed to write to|Broken pipe)/],
      ['no-program', /context server failed to start: .*(?:\(os error 2\)|program not found)/],
      ['bad-version', /context server failed to start: Unsupported protocol version: (?<text>.*)/],
      ['bad-opening', /context server failed to start: (?<text>(?:missing field|invalid type).*)/],
      ['complaint', /context server failed to start: /],
    ],
    blindSpots:
      'Zed logs no start that worked and no exit status. It keeps stderr only at debug level, without saying whose it is. Some builds log a crash or a missing program as a timeout.',
  },
  restart: 'Restart Zed.',
};

function logFolder({ platform, env, home }: Place): string {
  if (platform === 'darwin') return join(home, 'Library/Logs/Zed');
  return platform === 'win32'
    ? join(env.LOCALAPPDATA ?? join(home, 'AppData/Local'), 'Zed/logs')
    : join(env.XDG_DATA_HOME ?? join(home, '.local/share'), 'zed/logs');
}

/** The log is the whole editor's, and only a failure names a server. */
function read(line: string): LogRecord[] | undefined {
  const { time, text } = LINE.exec(line)?.groups ?? {};
  if (text === undefined) return undefined;
  const server = FAILURE.exec(text)?.groups?.server;
  if (server) return ['context server start', text].map((one) => ({ time, server, text: one }));
  return [SESSION, STDERR, STRAY].some((start) => text.startsWith(start)) ? [{ time, text }] : [];
}

/**
 * A failure from before a restart may be mended since. Stderr has no name, so it is kept only where one server failed.
 */
function lastSession(text: string): string {
  if (!text.includes(SESSION) && !text.includes('context server failed to start')) return text;
  const said = (line: string): string => LINE.exec(line.trimStart())?.groups?.text ?? '';
  const written = text.split(/\r?\n/);
  // In a full log, a line with no timestamp continues a record. In an excerpt, the user added it, so it is kept.
  const isExcerpt = written.every((line) => !said(line) || line.includes('context_server'));
  const all = isExcerpt ? written : written.filter(said);
  const lines = all.slice(
    Math.max(
      0,
      all.findLastIndex((line) => said(line).startsWith(SESSION)),
    ),
  );
  const failed = new Set(lines.flatMap((line) => FAILURE.exec(said(line))?.groups?.server ?? []));
  const isStderr = (line: string): boolean =>
    said(line).startsWith(STDERR) || said(line).startsWith(STRAY) || !said(line);
  const own = lines.filter((line) => !isStderr(line)).map(withWait);
  return [...own, ...(failed.size === 1 ? lines.filter(isStderr) : [])].join('\n');
}

/** How long Zed waited is on the line before. */
function withWait(line: string, at: number, lines: string[]): string {
  const wait = /for "initialize" id \d+ which took over (\d+s)/.exec(lines[at - 1] ?? '')?.[1];
  return wait && line.trimEnd().endsWith('request timeout') ? `${line.trimEnd()} after ${wait}` : line;
}
