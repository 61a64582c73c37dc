import { hostWithId } from '../../../hosts/index.js';
import type { EventOf } from '../../../model/events.js';
import type { Evidence } from '../../../model/evidence.js';
import type { Change, Fix, Verdict } from '../../../model/finding.js';
import type { AddressChange, HttpFault, Retrial } from '../../../model/http.js';
import type { History } from '../../../record/history.js';
import type { Details, Rule } from '../rule.js';
import { fixWith } from '../rule.js';

export interface RemoteFacts {
  fault: EventOf<'http-fault'>;
  run: History;
  /** Empty where nothing was tried again. */
  retrial: Retrial;
}

/** One way in which a request to a remote server fails. */
export interface RemoteCause extends Pick<Rule<RemoteFacts>, 'code' | 'meaning' | 'remedy' | 'fix'> {
  verdict: Verdict;
  shownBy(facts: RemoteFacts): Evidence | false | undefined;
  /** The headline, which names the step that failed. */
  says(facts: RemoteFacts): string;
  details?: Details;
}

export function addressOf({ fault }: RemoteFacts): string {
  return fault.proxy ? `the proxy ${fault.proxy}` : (URL.parse(fault.url)?.host ?? fault.url);
}

/** Where this entry has its address. */
export function addressField({ fault }: RemoteFacts): string {
  return fault.bridgeAt === undefined ? '"url"' : 'the address under "args"';
}

/** How this entry would get a header. */
export function addingHeader({ fault, run }: RemoteFacts, name: string, value: string): string {
  const field = hostWithId(run.start.host)?.remote?.headersField ?? 'headers';
  return fault.bridgeAt === undefined
    ? `"${name}": "${value}" under "${field}"`
    : `"--header", "${name}: ${value}" to "args"`;
}

export function withQuote(text: string, { quote }: HttpFault): string {
  return quote ? `${text}: ${quote}` : text;
}

/** The retrial, if it got further with this part of the address changed. */
export function helpedBy(part: keyof AddressChange, { run, retrial }: RemoteFacts): Evidence | undefined {
  return retrial.address?.[part] === undefined ? undefined : run.latest('retrial');
}

/** Puts the address with which a second request got further into the entry. */
export function useOtherAddress(facts: RemoteFacts): Fix {
  const { fault, run, retrial } = facts;
  const { url = '', ...change } = retrial.address ?? {};
  const edit: Change = { kind: 'endpoint', at: fault.bridgeAt, ...change };
  const fix =
    fault.bridgeAt === undefined ? inUrlField(url, edit, run) : inBridgesArguments(url, edit, run.start.command);
  return { ...fix, proven: retrial.opens };
}

function inUrlField(url: string, edit: Change & AddressChange, run: History): Fix {
  const type = edit.transport && hostWithId(run.start.host)?.remote?.types?.[edit.transport];
  return fixWith(`Use the address ${url}${type ? ` with "type": "${type}"` : ''}.`, edit);
}

function inBridgesArguments(url: string, edit: Change & AddressChange, command: string[]): Fix {
  const text = `Use the address ${url} under "args"`;
  if (!edit.transport) return fixWith(`${text}.`, edit);
  const at = command.findIndex((word) => word.endsWith('-only'));
  const word = `${edit.transport}-only`;
  return at === -1
    ? fixWith(`${text}, with the bridge's option for ${edit.transport === 'sse' ? 'SSE' : 'Streamable HTTP'}.`)
    : fixWith(`${text}, with ${word} in place of ${command[at]}.`, edit, {
        kind: 'words',
        at,
        remove: 1,
        insert: [word],
      });
}
