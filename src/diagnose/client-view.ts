import type { Host } from '../hosts/client.js';
import { hostWithId } from '../hosts/index.js';
import type { ClientError, Diagnosis, Effect } from '../model/finding.js';
import { DISCOVER, isHandshake } from '../wire/methods.js';
import type { Worded } from './word.js';

const CLIENT_ERRORS: Partial<Record<Effect, ClientError>> = {
  closed: { code: -32000, message: 'Connection closed' },
  timeout: { code: -32001, message: 'Request timed out' },
};

const EFFECT_WORDS: Partial<Record<Effect, string>> = {
  closed: 'MCP error -32000: Connection closed. It does not show why.',
  timeout: 'MCP error -32001: Request timed out. The server is alive, so not -32000.',
  'skipped-line':
    'TypeScript, Python, Rust and C# clients skip the line, some with a parse error. Go and Java clients give up.',
  rejected: 'An error that the reply is not valid. The call fails.',
};

/** How the cause shows in a client, or in the host that a check imitates. */
export function clientView(cause: Worded | undefined): Pick<Diagnosis, 'effect' | 'clientError' | 'clientSees'> {
  if (!cause || cause.candidate.run.start.remote)
    return { effect: 'none', clientError: undefined, clientSees: undefined };
  const { run, effect, repaired } = cause.candidate;
  if (repaired)
    return { effect: 'none', clientError: undefined, clientSees: 'Nothing wrong: --repair mended it on the way.' };
  const errno = run.latest('spawn-error')?.errno;
  const spawnError =
    errno === undefined ? undefined : { code: errno, message: `spawn ${run.start.command[0]} ${errno}` };
  const usual = spawnError
    ? `${spawnError.message}, or -32000 Connection closed through a wrapper.`
    : (cause.effectNote ?? EFFECT_WORDS[effect]);
  const host = hostWithId(run.start.host);
  const clientSees = run.latest('told-client')
    ? 'This diagnosis, as error -32603 from --tell-client.'
    : ((host && hostWords(host, cause, usual)) ?? usual);
  return { effect, clientError: spawnError ?? CLIENT_ERRORS[effect], clientSees };
}

function hostWords(
  { label, says, probes, measured }: Host,
  { candidate }: Worded,
  usual: string | undefined,
): string | undefined {
  const { rule, run, request, effect, verdict } = candidate;
  const { name, command } = run.start;
  const shows = (text: string): string =>
    `${label}: ${text.replace('<name>', () => name).replace('<command>', () => command[0] ?? '')}`;
  if (['wrong-key', 'wrong-file', 'refused-syntax'].includes(rule.code))
    return `${label} does not list this server at all.`;
  if (['invalid-entry', 'misspelt-field', 'missing-env-file'].includes(rule.code)) return undefined;
  const outcome = measured?.[rule.code];
  if (outcome)
    return outcome === 'works'
      ? `${label} was seen to work with this. Other clients: ${usual}`
      : `${label} was seen to fail on this.`;
  if (verdict === 'message-too-large') return shows(says.closed);
  if (probes && request?.method === DISCOVER && (rule.code === 'merged-line' || rule.code === 'byte-order-mark'))
    return `${label} loses its first probe to this and, if the text comes only once, connects 3 s late. Most other hosts time out.`;
  if (effect === 'skipped-line' && verdict === 'stray-output') return `${label} ${says.stray}.`;
  if (effect === 'not-started') return shows(says.spawn);
  const unmeasured = usual && `Not measured for ${label}. In the TypeScript SDK's client: ${usual}`;
  // The hosts' own texts are those of a failed start.
  if (request && !isHandshake(request.method)) return unmeasured;
  return effect === 'closed'
    ? shows(says.closed)
    : effect === 'timeout'
      ? shows(says.timeout)
      : effect === 'rejected'
        ? unmeasured
        : undefined;
}
