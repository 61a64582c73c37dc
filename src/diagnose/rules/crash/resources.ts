import { UTF8_OUTPUT } from '../framing.js';
import { adviceFor, fixWith } from '../rule.js';
import { type Cause, cause, type Explained, says } from './failure.js';
import { variableOffered } from './variables.js';

// The server ran, and could not get something that it needs.

const ADDRESS =
  /(?:\b(?:localhost|\d{1,3}(?:\.\d{1,3}){3}|[a-z][\w-]*(?:\.[\w-]+)+)|\[?::1\]?):\d{1,5}\b(?!:\d)|(?<=(?:ENOTFOUND|EAI_AGAIN) )[\w.-]+/;

export const connectionFailed = cause({
  code: 'connection-failed',
  meaning: 'The server could not reach a database or service that it depends on.',
  remedy: 'Start that service, or correct its address in the entry.',
  matches: says(
    /\b(?:ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|EHOSTUNREACH|ENETUNREACH|CERTIFICATE_VERIFY_FAILED)\b/,
    /\bconnection ?(?:refused|timed out)|Name or service not known|name resolution|no such host|dns error|network is unreachable/i,
    /\b(?:fail(?:ed|ure)|unable|could ?n[o']t|cannot|can't|error)(?: to)? (?:establish (?:a )?(?:\w+ )?)?connect(?:ion|ing)?\b(?! to (?:the )?(?:stdio|transport))/i,
    /\bconnect(?:ion)?(?: attempts?| call)? failed|server selection time|\bis (?:not |un)reachable/i,
  ),
  fix(failure, context) {
    const address = addressIn(failure);
    const rest = [
      failure.exit ? undefined : 'A longer timeout will not help.',
      /CERTIFICATE|ENOTFOUND|name resolution|not known/.test(failure.error.message)
        ? "If you use a proxy or your own certificates, their variables must be in the entry's env."
        : undefined,
      adviceFor(context, 'connection-failed'),
    ];
    return [
      `Start the service${address ? ` at ${address}` : ' that it connects to'}, or correct its address in the entry.`,
      ...rest,
    ]
      .filter(Boolean)
      .join(' ');
  },
});

export const RESOURCE_CAUSES: Cause[] = [
  cause({
    code: 'address-in-use',
    meaning: 'A port that the server opens is taken. Clients often start two copies of a server.',
    remedy: 'Stop the other copy, or let this one choose a free port. A stdio server needs no port for MCP itself.',
    matches: says(
      /\bEADDRINUSE\b/,
      /address already in use|port \d{1,5} is (?:already )?in use|Only one usage of each socket address/i,
    ),
  }),
  cause({
    code: 'lock-held',
    meaning: 'Another process holds a lock that the server needs. Clients often start two copies of a server.',
    remedy: 'Stop the other copy, or give each its own data folder. Remove the lock file if its owner is gone.',
    matches: says(
      /\b(?:SQLITE_BUSY|ELOCKED)\b|database is locked|(?:EEXIST|File exists).{0,200}\.(?:lock|pid)\b/,
      /\b(?:could not|cannot|failed to|unable to) (?:set|acquire|obtain|get|take) .{0,40}\block\b|\block(?:file)?\b.{0,60}(?:is held|already held|already exists|being held)/i,
      /\banother (?:instance|process|copy)\b|\balready (?:running|in use)\b/i,
    ),
  }),
  cause({
    code: 'encoding-error',
    meaning: 'The server met text that its default encoding cannot handle.',
    remedy: 'Read and write UTF-8 explicitly.',
    matches: says(/codec can't (?:en|de)code|did not contain valid UTF-8/),
    fix(_failure, context) {
      const advice = adviceFor(context, 'encoding-error');
      return advice && fixWith(advice, ...UTF8_OUTPUT);
    },
  }),
  cause({
    code: 'out-of-memory',
    meaning: 'The server ran out of memory.',
    remedy: 'Load less at once, or raise the limit.',
    matches: says(/\bout of memory\b|Cannot allocate memory|memory allocation of \d{1,20} bytes failed|\bbad_alloc\b/i),
  }),
  connectionFailed,
];

export const refusedCredentials = cause({
  code: 'refused-credentials',
  meaning: "A service did not accept the server's key, token or password.",
  remedy: 'Put a valid key, token or password in the entry, and check that it is for the address that the server uses.',
  matches: says(
    /\b(?:status(?: code)?|HTTP(?: Error)?):? 401\b|\bunauthori[sz]ed\b|\bauthentication failed|Access denied for user|Bad credentials|\bWRONGPASS\b/i,
    /\b(?:invalid|incorrect|expired) (?:API[ _]key|(?:access |auth )token|credentials|password)/i,
  ),
});

export const PATH_CAUSES: Cause[] = [
  cause({
    code: 'permission-denied',
    meaning: 'The server may not use a file or folder. Desktop clients can start it in a read-only folder such as /.',
    remedy: 'Use an absolute path to a place that this user may access.',
    matches: says(
      /\b(?:EACCES|EPERM|EROFS)\b/,
      /\b(?:Permission denied|Read-only file system|Operation not permitted)\b/i,
    ),
    fix: (_failure, { isAuthor }) =>
      isAuthor
        ? undefined
        : 'Give it a place that this user may write to: through its own option for that path, or by starting it in such a folder.',
  }),
  cause({
    code: 'missing-path',
    meaning:
      'The server opened a path that does not exist. A relative path depends on the folder that the client starts in.',
    remedy: "Build the path from the script's own location, or pass an absolute one.",
    matches: says(
      /\bENOENT\b/,
      /\bNo such file|cannot find the (?:file|path)|\b(?:file|directory|folder|path)\b.{0,100}(?:does not exist|not found)/i,
    ),
    fix(failure, { isAuthor }) {
      const cwd = failure.run.start.cwd || 'the folder that the host starts in';
      const name = variableOffered(failure);
      if (name) return `Set ${name} under "env" in the entry, as its output asks. Give any path in full.`;
      return isAuthor
        ? `Build the path from the script's own location, or pass an absolute one: a relative path is looked up from ${cwd}.`
        : `Create what it looks for, or give it an absolute path in the entry: a relative one is looked up from ${cwd}.`;
    },
  }),
];

function addressIn({ error, run }: Explained): string | undefined {
  return ADDRESS.exec([...error.quote, ...run.start.command.slice(1)].join('\n'))?.[0];
}
