import { parseHeader, withAddress } from '../../model/addresses.js';
import type { AddressChange } from '../../model/http.js';
import type { Remote } from '../../platform/child.js';
import type { Environment } from '../../text/secrets.js';
import { entriesIn, textAt, valueAt } from '../../wire/message.js';
import { withEdits } from './change-entry.js';
import { renaming } from './config-mistake.js';
import type { Entry } from './entries.js';
import { URL_FIELDS } from './entries.js';
import type { Splice } from './splices.js';
import { settingField } from './splices.js';
import type { Member } from './tree.js';
import { memberOf, plainValue } from './tree.js';
import { withReferences } from './variables.js';

/** Where an entry with a URL leads, with its variables filled in as its host fills them. */
export function remoteOf(entry: Entry, expand: (text: string) => string, env: Environment): Remote {
  const { fields } = entry;
  const { host } = entry.file;
  const key = URL_FIELDS.find((field) => field in fields) ?? 'url';
  const texts = (name: string): [string, string][] =>
    entriesIn(fields[name]).map(([header, value]) => [header, String(value)]);
  const token = textAt(fields, 'bearer_token_env_var');
  const headers = [
    ...texts(host.remote?.headersField ?? 'headers').map(([name, value]) => [name, expand(value)]),
    ...texts('env_http_headers').flatMap(([name, variable]) => (env[variable] ? [[name, env[variable]]] : [])),
    ...(token ? [['Authorization', `Bearer ${env[token] ?? ''}`]] : []),
  ];
  const { types, httpField, fallsBack = host.remote === undefined } = host.remote ?? {};
  const isSse = fields.type === 'sse' || (!types && httpField !== undefined && key !== httpField);
  return {
    url: expand(textAt(fields, key) ?? ''),
    transport: isSse ? 'sse' : 'http',
    fallsBack: fallsBack && key !== httpField,
    headers: Object.fromEntries(headers),
    headersHelper: helperOf(entry),
    trustsSystem: host.remote?.trustsSystem,
    hasClientId: valueAt(fields, 'oauth', 'clientId') !== undefined,
  };
}

/** The shell command that the host runs to get the entry's headers. */
export function helperOf({ fields, file: { host } }: Entry): string | undefined {
  return host.remote?.headersHelper && textAt(fields, host.remote.headersHelper);
}

/** Why no request can be made, if none can. */
export function whyUnreachable({ url, headers }: Remote): string | undefined {
  const parsed = URL.parse(url);
  const badHeader = Object.entries(headers).find(([name, value]) => !parseHeader(`${name}: ${value}`));
  if (!parsed || !/^https?:$/.test(parsed.protocol)) return 'its "url" is not an http or https address';
  if (parsed.username || parsed.password) return 'its "url" has a user or a password in it, which a host cannot send';
  return badHeader && `its header ${badHeader[0]} has a character that HTTP does not allow`;
}

/** The entry with another path and transport, in its host's own spelling. References in its address stay. */
export function withEndpoint(entry: Entry, change: AddressChange): Entry | undefined {
  const { launchNode, file } = entry;
  const { types, httpField } = file.host.remote ?? {};
  const url = URL_FIELDS.map((field) => memberOf(launchNode, field)).find(Boolean);
  const type = memberOf(launchNode, 'type');
  const written = plainValue(url?.value);
  if (!url || typeof written !== 'string') return undefined;
  const setting = ({ value: { start, end } }: Member, text: string): Splice => ({
    start,
    end,
    text: JSON.stringify(text),
  });
  const { transport, path } = change;
  const address = setting(
    url,
    withAddress(written, { ...change, path: path && withReferences(path, [written], entry) }),
  );
  if (!transport) return withEdits(entry, [address]);
  const name =
    types?.[transport] ?? (/^(?:sse|http|streamable.?http)$/i.test(String(entry.fields.type)) ? transport : undefined);
  const key = httpField && !type ? (transport === 'http' ? httpField : 'url') : url.key;
  return withEdits(entry, [
    address,
    ...(name && (type || (types && transport === 'sse')) ? settingField(file.document, launchNode, 'type', name) : []),
    ...(key === url.key ? [] : (renaming(file, url, key) ?? [])),
  ]);
}
