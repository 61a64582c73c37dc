import { clip } from '../text/format.js';

// What a client's error quotes or names.

/** The start of a stray line. */
export function quotedPrint(text: string): string | undefined {
  const printed =
    /Unexpected token '.{1,2}', "([^\n]{1,40}?)"(?:\.\.\.)? is not valid|Failed to parse message: "([^\n]{1,60})/.exec(
      text,
    );
  const quote = printed?.[1] ?? printed?.[2]?.replace(/(?:\\n)?"$/, '');
  return quote && clip(quote, 60);
}

/** The server that a host's message is about, unless it is about several. */
export function namedServer(text: string): string | undefined {
  const quoted = text.matchAll(
    /(?:MCP server|MCP client for|for server|start extension) ["'`]([\w@][\w @/.:-]{0,79})["'`]/g,
  );
  const [name, other] = new Set(Array.from(quoted, (match) => match[1]));
  return other ? undefined : name;
}

/** The program that could not be started. */
export function namedProgram(text: string): string | undefined {
  return /(?<=spawn )\S{1,200}(?= E[A-Z]{5})|(?<=extension command \(`|not found in \$PATH: ")[^\s`"]{1,200}/.exec(
    text,
  )?.[0];
}
