import type { ErrorKind } from '../../hosts/client.js';

export type Moment = 'start' | 'call';

export interface ClientErrorFacts {
  about: ErrorKind;
  /** How a connection ended, a complaint on the side that need not be why, an error that the server sent, or no matter of stdio. */
  kind?: 'ending' | 'aside' | 'answer' | 'elsewhere';
  /** A print that the same text quotes did not cause this error. */
  printIsBystander?: boolean;
  headline: string;
  means: string;
  doesNotMean: string;
  /** What the user would see, and the cause that it points to. */
  causes: string[];
  /** Replaces `causes` where the text shows whether the error came at the start or in a call. */
  causesAt?: Record<Moment, string[]>;
  /** A cause that only an entry which starts a container can have. */
  causeInDocker?: string;
}

export const REMOTE: ClientErrorFacts = {
  about: 'remote',
  kind: 'elsewhere',
  headline: 'this is about a remote server, over HTTP or its OAuth sign-in, and not about a local process',
  means: 'The host tried to reach a URL, or to sign in there.',
  doesNotMean: 'That a local process crashed or printed something.',
  causes: [
    'Refused or not found: nothing listens at that URL, or its path or "type" is wrong.',
    '401, 403 or a failed registration: sign in again, or give the token or client id that the server asks for.',
    'A protocol version is refused: update the client, which is older than the server.',
  ],
};

const CRASHED = 'Stderr ends in an error: the server crashed, often on a missing module, file or variable.';
const OTHER_SURROUNDINGS = 'It works in your terminal: the host gives it another PATH, folder or environment.';
const SLOW_TOOL =
  "It comes in a call: the tool is slow, and takes longer than the host waits. Raise the host's timeout, or ask for less.";
const SLOW_START =
  "It works on a second try: the server is only slow to start, as on a first download. Raise the host's start-up timeout.";
const MERGED = 'A parse error came first: likely a line merge. A print with no newline shared a line with the reply.';
const NO_REPLY =
  'Stdout has no reply: the server serves HTTP, waits at a prompt, does not flush, or is still downloading.';

/** What each kind of error means, the more telling first: a log that has a spawn error also has "Connection closed". */
export const CLIENT_ERROR_TEXTS: ClientErrorFacts[] = [
  {
    about: 'tool-list',
    kind: 'elsewhere',
    headline: "the model's API refused the name or schema of a tool that the host passed on",
    means:
      'The server connected and listed its tools. The provider of the model is stricter than MCP, and one such tool fails every request.',
    doesNotMean: 'That the connection is broken, or that a restart will help.',
    causes: [
      'To find the tool: mcp-doctor check warns of each one that an API refuses. Switch it off in the host until its author mends it.',
      'A name: only letters, digits, _ and -, at most 64 with the prefix that the host adds, and no name twice.',
      'A schema: every array needs "items", and oneOf, anyOf or allOf may not stand at its top.',
      "Too many tools: switch some off. OpenAI's API takes 128, of all servers together.",
    ],
  },
  {
    about: 'post-only',
    kind: 'elsewhere',
    headline: 'the server refused a GET request, as a working server may',
    means:
      'A Streamable HTTP server takes its messages by POST. A browser sends GET, and so does a client set to "sse".',
    doesNotMean: 'That the server is broken, or that the address is wrong.',
    causes: [
      'You opened the address in a browser: nothing is wrong. To test it: mcp-doctor check --url ADDRESS',
      'A host shows it: change the entry\'s "type" from "sse" to its word for Streamable HTTP.',
    ],
  },
  {
    about: 'no-such-tool',
    headline: 'the host does not offer that tool to the model',
    means: 'The model asked for a tool that is not in the list that the host has now.',
    doesNotMean: 'That the tool ran and failed.',
    causes: [
      'None of its tools work: the server is not connected.',
      'Its other tools work: this one is switched off or filtered out in the host, or the server no longer lists it.',
    ],
  },
  REMOTE,
  // A local server may use these words of a service that it calls.
  { ...REMOTE, about: 'sign-in' },
  {
    about: 'no-command',
    kind: 'elsewhere',
    headline: 'the host found no command in the entry, and no URL that it can use',
    means: 'The server was never started.',
    doesNotMean: 'That the server is broken.',
    causes: [
      'The entry seems to have one: its key is misspelt, or stands a level too deep. mcp-doctor status shows the line.',
      'It is a remote server: this host may want another key for the URL, or in this version take only commands.',
    ],
  },
  {
    about: 'unset-variable',
    kind: 'elsewhere',
    headline: "the server's entry uses a variable that has no value where the host runs",
    means: 'The host found that in its config. The message is not from the server.',
    doesNotMean: 'That the server is broken.',
    causes: ['Set the variable that the message names before you start the host, or write its value into the entry.'],
  },
  {
    about: 'config',
    kind: 'elsewhere',
    headline: 'the host refused its config file, or an entry in it',
    means: 'The server was never started. In Codex and opencode, one bad entry stops them all.',
    doesNotMean: 'That the server is broken.',
    causes: [
      'To find the line: run mcp-doctor status in the folder where the host starts.',
      'The file: a comment, a trailing comma or a single backslash.',
      'An entry: a number without quotes among its variables, arguments that are not a list of strings, or in Codex a name with a space.',
    ],
  },
  {
    about: 'extension-setting',
    kind: 'elsewhere',
    headline: "the server's Zed extension lacks a setting that it requires",
    means: 'The server was never started.',
    doesNotMean: 'That the server is broken.',
    causes: ['Add the field that the message names to "settings" in its entry, under "context_servers".'],
  },
  {
    about: 'not-approved',
    kind: 'elsewhere',
    headline: 'the host waits for you to approve this server or to trust its folder',
    means: 'The server was never started.',
    doesNotMean: 'That the server or its entry is broken.',
    causes: [
      "Start the host in the project's folder, and answer its question. mcp-doctor status shows what still waits.",
    ],
  },
  {
    about: 'dropped-variable',
    kind: 'elsewhere',
    headline: "Gemini CLI dropped a variable from the server's entry",
    means: 'It does not pass on PYTHONPATH, NODE_OPTIONS, NODE_PATH, LD_LIBRARY_PATH or their kin from "env".',
    doesNotMean: 'That the server was not started. It ran without that variable.',
    causes: [
      'The server needs it: set it in the shell that starts gemini, or in the command: env NAME=VALUE PROGRAM ...',
    ],
  },
  {
    about: 'nested-key',
    kind: 'elsewhere',
    headline: 'the host took the key "mcpServers" for the name of a server',
    means: 'A whole config file was pasted inside the list of servers.',
    doesNotMean: 'That any server is broken.',
    causes: ['Move its entries up one level, and remove that key.'],
  },
  {
    about: 'second-copy',
    headline: 'a second copy of the server failed, which Claude Desktop starts for Cowork and Code sessions',
    means: 'Chat has its own copy, which may well work.',
    doesNotMean: 'That the entry is wrong.',
    causes: [
      'It closed during the server/discover probe: the server dies on an unknown method, and should answer -32601.',
      'It holds a port or a lock: it cannot run twice.',
      'It was not ready in 60 seconds: it is slow to start.',
    ],
  },
  {
    about: 'arguments-as-text',
    headline: "the client sent a tool's params.arguments as a string, and not as an object",
    means: 'The server refused the request before the tool ran.',
    doesNotMean: 'That the tool is broken.',
    causes: ['The host or the model serialised the arguments twice: update the host, or try another model.'],
  },
  {
    about: 'output-schema',
    headline: "a tool's result does not fit the output schema that the tool declares",
    means: 'The call ran, and the SDK then refused its result.',
    doesNotMean: 'That the arguments were wrong, or that the connection is broken.',
    causes: ['Return structuredContent that fits the outputSchema, or correct or remove that schema.'],
  },
  {
    about: 'too-many-tokens',
    headline: "a tool's result has more tokens than Claude Code gives to the model",
    means: 'The call ran, and its result arrived.',
    doesNotMean: 'That the connection is broken.',
    causes: ['Ask for less, or have the server page the result. MAX_MCP_OUTPUT_TOKENS raises the limit.'],
  },
  {
    about: 'endless-pages',
    headline: "the server's tool list never reaches a last page",
    means: 'The client asked for the next page, and got the same cursor again.',
    doesNotMean: 'That every client fails. Claude Code takes an empty cursor for the last page.',
    causes: ['The last page has "nextCursor": "" or repeats its cursor: leave nextCursor out of it.'],
  },
  {
    about: 'too-large',
    headline: 'one message was too large, and the client hung up',
    means: 'A line on stdout passed the cap that this client has: 10 MiB in the TypeScript SDK.',
    doesNotMean: 'That the server crashed, though "Connection closed" follows.',
    causes: [
      'It comes on one call: that result is too large. Page it.',
      'It comes by itself: output never ends its line.',
    ],
  },
  {
    about: 'env-file',
    headline: "the host could not read the entry's envFile",
    means: 'The server was never started.',
    doesNotMean: 'That the server is broken.',
    causes: [
      'The file is missing: .env files are seldom committed.',
      'The path is relative: start it with ${workspaceFolder}.',
    ],
  },
  {
    about: 'spawn-line',
    headline:
      'the client could not start the command: a whole command line likely stands where only the program belongs',
    means: 'It looked for a program whose name is all of that text, spaces included.',
    doesNotMean: 'That the program is not installed.',
    causes: ['Keep only the program in "command", and put each argument as its own string in "args".'],
  },
  {
    about: 'spawn-batch',
    headline: 'the client could not start the command, likely because it is a .cmd or .bat file',
    means: 'On Windows, a batch file needs a shell to start it, and npx is one.',
    doesNotMean: 'That the file is missing.',
    causes: ['Make cmd the command, and begin "args" with /c and that file.'],
  },
  {
    about: 'spawn-in-folder',
    headline: 'the client could not start the command: the folder in "cwd" is missing, or else the program is',
    means: 'Node blames the program for both.',
    doesNotMean: 'That the program is not installed.',
    causes: [
      'That folder does not exist, seen from where the host starts: correct "cwd", and make it absolute.',
      'It exists: give the full path of the program as the command.',
    ],
  },
  {
    about: 'spawn',
    headline: 'the client could not start the command',
    means: "None of the server's code ran.",
    doesNotMean: 'That the program is not installed. Desktop apps have a shorter PATH than your terminal.',
    causes: [
      'It runs in your terminal: give its full path as the command.',
      'The entry has a cwd that does not exist: clients blame the program for that.',
      'The command has spaces: arguments belong in "args".',
      'On Windows: npx is really npx.cmd, which Java hosts and older Codex do not find. Give the full path of that.',
      'It is a script: its #! line names a missing interpreter, or ends in a Windows line end.',
    ],
  },
  {
    about: 'not-utf8',
    headline: 'a Python program read bytes that are not UTF-8',
    means: "In a client, they came from the server's stdout, and Python clients do not survive that.",
    doesNotMean: 'That the client is broken, though TypeScript clients carry on.',
    causes: [
      'The byte is 0xff at position 0: the output is UTF-16.',
      'Any other byte: a print or a reply uses a local code page.',
    ],
  },
  {
    about: 'trailing-text',
    headline: 'something follows a JSON value on the same line of stdout',
    means: 'The client dropped that whole line.',
    doesNotMean: 'That raising the timeout will help.',
    causes: [
      'A timeout follows: a print or a second message came before the newline, and the reply was lost.',
      'The position is small, such as 4: a log line starts with a date or a number.',
    ],
  },
  {
    about: 'not-json',
    kind: 'aside',
    headline: "the server's stdout has a line that is not a JSON-RPC message",
    means: 'Something printed to stdout. Most clients skip the line; Go and Java clients give up.',
    doesNotMean: 'That the print caused a failure nearby. Before "Connection closed", it is usually a bystander.',
    causes: [
      'Things work afterwards: a stray line. Move it to stderr.',
      'A timeout follows: the print had no newline and merged with a reply, which was lost.',
      '"Connection closed" follows: the server exited, and its stderr says why.',
    ],
  },
  {
    about: 'not-mcp',
    kind: 'aside',
    headline: 'the server sent JSON that is not a valid MCP message',
    means: 'The line parsed, but has the wrong shape.',
    doesNotMean: 'That the request did not run.',
    causes: [
      'Things work afterwards: a JSON logger writes to stdout, or the server answers notifications.',
      'The request fails: the reply has NaN, an extra or a missing member, or the wrong id. Each tool needs an inputSchema.',
    ],
  },
  {
    about: 'closed',
    kind: 'ending',
    printIsBystander: true,
    headline: "-32000 Connection closed: the server's process ended, or the client hung up on it",
    means: 'The client made this error up when the pipe closed. The reason is on stderr, which most hosts hide.',
    doesNotMean: 'That a print broke the connection. A parse error just before it is usually a bystander.',
    causes: [CRASHED, OTHER_SURROUNDINGS, 'It worked until a call: that tool crashed the whole server.'],
    causesAt: {
      start: [CRASHED, OTHER_SURROUNDINGS, 'It exits with status 0 and no word: its main loop never ran.'],
      call: [
        'Stderr ends in an error: the tool crashed the whole server.',
        'Every call fails: the server had exited before it.',
        'It fails on one large result: the client hangs up past 10 MiB, on a healthy server.',
      ],
    },
    causeInDocker: 'It exits at once with no word: docker run lacks -i.',
  },
  {
    about: 'timeout',
    kind: 'ending',
    headline: '-32001 Request timed out: no reply that the client could read came in time',
    means:
      'The client made this error up. The server was too slow, never answered, or its answer was destroyed on the way.',
    doesNotMean: 'That a longer timeout must help. If the reply was destroyed, none is long enough.',
    causes: [SLOW_TOOL, SLOW_START, MERGED, NO_REPLY],
    causesAt: {
      start: [
        SLOW_START,
        MERGED,
        NO_REPLY,
        'Stderr ends in an error: it crashed, and a child of it keeps stdout open.',
      ],
      call: [
        SLOW_TOOL,
        'It never returns: the tool waits on a service, a lock or a child process that reads stdin.',
        MERGED,
      ],
    },
  },
  {
    about: 'version',
    headline: 'the client and the server did not agree on a protocol version',
    means: 'The server is running, and refused the version that it was asked for.',
    doesNotMean: 'A fault, if the connection then works: a slow start causes one such refusal.',
    causes: ['It fails every time: update the SDK on the older side.'],
  },
  {
    about: 'log-level',
    headline: 'the server is connected, and only refused logging/setLevel, which is harmless in most hosts',
    means: 'That request only chooses how much the server logs. Its tools do not depend on it.',
    doesNotMean: 'That the server failed to start.',
    causes: [
      'Its tools work: ignore it.',
      'The server is yours: handle logging/setLevel, or do not declare the logging capability.',
    ],
  },
  {
    about: 'answer',
    kind: 'answer',
    headline: 'the server itself answered with a JSON-RPC error',
    means: 'The connection works: a request arrived and its reply came back.',
    doesNotMean: 'That the server is dead or silent.',
    causes: [
      '-32601: it lacks that method, which is normal for server/discover and for lists that it does not offer.',
      '-32602 or -32002: wrong arguments, or an unknown tool, prompt or resource.',
      '-32603: its handler failed. The message and its stderr say more.',
      '-32700 or -32600: it could not read the request.',
      '-32000 or -32001 with other words than usual: a code that this server chose for an error of its own.',
    ],
  },
  {
    about: 'not-connected',
    headline: 'the connection had already ended, or never opened, when the host tried to use it',
    means: 'The failure came earlier, and this error only follows from it.',
    doesNotMean: 'That this tool or request is at fault.',
    causes: [
      'It never works: the server fails at its start.',
      'It worked at first: the server exited or hung up since, often in the call before this one.',
    ],
  },
  {
    about: 'vague',
    headline: 'the host could not use the server',
    means: 'It never started, it exited or it did not answer.',
    doesNotMean: 'That the host is at fault.',
    causes: [
      'It fails at once: the command was not found, or the server exited.',
      'It fails after a wait: no readable reply came.',
    ],
  },
];
