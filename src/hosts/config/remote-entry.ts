import { parseHeader, withPath } from '../../model/addresses.js';
import type { HttpTransport } from '../../model/events.js';
import type { Remote } from '../../platform/child.js';
import type { Environment } from '../../text/secrets.js';
import { textAt, valueAt } from '../../wire/message.js';
import { entriesIn } from '../plugin-format.js';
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
export function remoteOf(
  { fields, file: { host } }: Entry,
  expand: (text: string) => string,
  env: Environment,
): Remote {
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
    headersHelper:
      host.remote?.headersHelper && host.remote.headersHelper in fields ? host.remote.headersHelper : undefined,
    hasClientId: valueAt(fields, 'oauth', 'clientId') !== undefined,
  };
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
export function withEndpoint(entry: Entry, path: string, transport: HttpTransport): Entry | undefined {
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
  const name =
    types?.[transport] ?? (/^(?:sse|http|streamable.?http)$/i.test(String(entry.fields.type)) ? transport : undefined);
  const key = httpField && !type ? (transport === 'http' ? httpField : 'url') : url.key;
  return withEdits(entry, [
    setting(url, withPath(written, withReferences(path, [written], entry))),
    ...(name && (type || (types && transport === 'sse')) ? settingField(file.document, launchNode, 'type', name) : []),
    ...(key === url.key ? [] : (renaming(file, url, key) ?? [])),
  ]);
}
