import { HOSTS } from '../hosts/index.js';

// In a mangled paste a host's lines no longer parse, but the marks around the server's stderr survive.

const STDERR_BEGINS =
  /(?:MCP server |\[(?:server|MCP) |Server |\b)stderr(?:_detail)?(?: \([^)]{1,100}\))?(?:\]:?|"? ?[:=]) ?"?|StdioProcessError\("|Stdio process error: /i;
const HOST_LINE_ENDS = /\{ metadata: undefined \} ?|(?<=\d \[error\]) /;
const HOST_RESUMES =
  /\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d\S* +(?:\[|[A-Z]{4,5} )|(?:\b[A-Z][a-z ]{1,60}: )?(?:McpError: )?MCP error -32|⚠ MCP|Error during discovery|(?<!\\)"(?:,"\w+":|, source:|\)\) \}|\}\s*$)|"\s*$/;
const HOST_WORDS =
  /MCP server (?:["']|connection failed)|\{"command":|MCP error -32|server stderr|MCP STDERR|stderr_detail|"timestamp"|CONNECTION_CLOSED|\{ metadata:/i;
const STARTS = HOSTS.flatMap(({ log }) => log?.phrases ?? []).filter(([sign]) => sign === 'start');
const NEW_ATTEMPT = new RegExp(STARTS.map(([, pattern]) => pattern.source.replace(/^\^/, '')).join('|'));

/** The parts of a text that a server wrote to stderr, each on new lines, and whether a host marked them as that. */
export function serverWordsIn(text: string): { words: string; isMarked: boolean } {
  const newest = text.split(NEW_ATTEMPT).at(-1) ?? '';
  const [first = '', ...marked] = newest.split(STDERR_BEGINS);
  const parts = (marked.length > 0 ? marked : [first]).flatMap((part) => part.split(HOST_LINE_ENDS));
  const words = parts.map((part) => part.split(HOST_RESUMES, 1)[0]?.trimEnd()).filter(Boolean);
  return { words: words.join('\n'), isMarked: marked.length > 0 };
}

/** Evidence that runs on into these was cut in the wrong place. */
export function hasHostWords(evidence: string): boolean {
  return HOST_WORDS.test(evidence);
}
