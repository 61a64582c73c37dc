import { matchClientError } from '../diagnose/rules/client-error-match.js';
import { readAllErrors } from '../runtimes/fatal-error.js';
import { unfold } from './tidy.js';

/** What hosts put before a server's stderr, and what shows that their own words have resumed. */
const STDERR_MARK =
  /\bstderr(?:_detail)?(?: \([^)]{1,100}\))?(?:\]:?|"? ?[:=]) ?"?|StdioProcessError\("|Stdio process error: /i;
const HOST_RESUMES =
  /(?:\b[A-Z][a-z ]{1,60}: )?(?:McpError: )?MCP error -32|⚠ MCP|Error during discovery|"(?:,"\w+":|, source:|\)\) \}|\}[\s"}]*$)|^"[\s,}]*$|\{ metadata: /;
/** A host may put the server's last words and its own error on one line, with nothing between them. */
const BEFORE_CLIENTS_ERROR = /(?<=.{30}[^\s:\]]) +(?=MCP error -3200[01]: )/;
const CLIENT_CODE =
  /mcp[/\\]client[/\\]|@modelcontextprotocol[/\\](?:client|sdk[/\\]dist[/\\](?:\w+[/\\])?client)[/\\]|\b\w*(?:MCP|Mcp)Client\w*[.:]|mcp[-_]adapters/;

export interface Voices {
  /** What is known to be the server's. */
  server: string[];
  /** What is the host's, the user's or anyone's. */
  others: string[];
}

/** Outside a known log, a line is the server's if a host marks it so, or if it is in a trace outside client code. */
export function voicesIn(text: string[]): Voices {
  const voices: Voices = { server: [], others: [] };
  const unmarked: string[] = [];
  let isMarked = false;
  for (const line of text.flatMap(unfold).flatMap((one) => one.split(BEFORE_CLIENTS_ERROR))) {
    const [before = '', ...after] = line.split(STDERR_MARK);
    if (after.length > 0 && !isMarked) unmarked.push(before);
    isMarked = after.length > 0 || (isMarked && (HOST_RESUMES.test(line) || !isClientsLine(line)));
    const said = after.length > 0 ? after.join('\n') : line;
    const end: number = isMarked ? (HOST_RESUMES.exec(said)?.index ?? said.length) : 0;
    if (end > 0) voices.server.push(...said.slice(0, end).split('\n'));
    if (end < said.length) unmarked.push(said.slice(end));
    isMarked &&= end === said.length;
  }
  // A client's trace goes on through its HTTP library and its task groups, so all that follows it is the client's.
  const clientAt = unmarked.findIndex((line) => CLIENT_CODE.test(line));
  const traces = readAllErrors(unmarked).filter(
    ({ span, line, quote }) =>
      (clientAt === -1 || span[1] <= clientAt) && !isClientsLine([line, ...quote.slice(1, 2)].join('\n'), true),
  );
  const isTraced = unmarked.map(() => false);
  for (const { span, runtime } of traces)
    isTraced.fill(
      true,
      runtime?.id === 'npm' ? unmarked.findIndex((line) => line.startsWith('npm ')) : span[0],
      span[1],
    );
  for (const [at, line] of unmarked.entries())
    (isTraced[at] && !(isClientsLine(line) && !traces.some(({ span }) => span[1] - 1 === at))
      ? voices.server
      : voices.others
    ).push(line);
  return voices;
}

/** A server can meet a timeout or bad JSON too, so in a trace only the words that a client alone has count. */
export function isClientsLine(line: string, isTraced = false): boolean {
  const about = matchClientError(line)?.about;
  if (about === undefined || /\bM(?:CP|cp) ?[Ee]rror\b/.test(line)) return about !== undefined;
  return (
    !isTraced ||
    [
      'spawn',
      'spawn-line',
      'spawn-batch',
      'not-connected',
      'too-large',
      'not-mcp',
      'not-json',
      'trailing-text',
      'tool-list',
      'remote',
    ].includes(about)
  );
}

export function hasClientTrace(lines: string[]): boolean {
  return lines.some((line) => CLIENT_CODE.test(line));
}
