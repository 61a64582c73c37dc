// Mends config text that is valid in itself, but stands in the wrong place in its file.

import { parseTree, visit } from 'jsonc-parser';
import { entriesIn, isObject, parseJson, valueAt } from '../../../wire/message.js';
import type { Dialect } from '../../client.js';
import { listAt } from '../../common.js';
import type { ConfigDocument } from '../document.js';
import { URL_FIELDS } from '../entries.js';
import { applySplices, lineBreakBefore, type Splice } from '../splices.js';
import type { Member } from '../tree.js';
import { memberOf, membersOf, nodeAt } from '../tree.js';
import { withCommentsOf } from './comments.js';
import { addingMembers, removingMember, sliceOfMembers } from './members.js';

const ENTRY_FIELDS = ['command', 'args', 'env', 'url', 'type', 'cwd', 'headers', 'disabled', 'timeout'];

function isEntryField(name: string): boolean {
  return ENTRY_FIELDS.includes(name);
}

/** Whether each part of a config stands where such a part belongs. The answer picks the right place for a brace. */
export function hasSoundShape(config: unknown, { keys }: Dialect): boolean {
  const isServer = (value: unknown): boolean =>
    isObject(value) && ['command', 'transport', 'settings', ...URL_FIELDS].some((key) => key in value);
  const isTidyEntry = (entry: unknown): boolean =>
    isServer(entry) &&
    entriesIn(entry).every(([key, value]) => key === 'transport' || key === 'command' || !isServer(value)) &&
    entriesIn(valueAt(entry, 'env')).every(([name, value]) => !isEntryField(name) && typeof value !== 'object') &&
    listAt(entry, 'args').every((word) => typeof word !== 'object');
  const servers = keys.map((path) => valueAt(config, ...path)).find(isObject);
  const hasStrays = entriesIn(config).some(([key, value]) => isEntryField(key) || isServer(value));
  return isObject(config) && !hasStrays && entriesIn(servers).every(([, entry]) => isTidyEntry(entry));
}

/** Gives the text with one misplaced member moved, if there is any. */
export function mendLayout(
  { root, text }: ConfigDocument,
  { keys }: Dialect,
): [text: string, what: string] | undefined {
  const servers = keys.map((path) => nodeAt(root, path)).find((node) => node?.kind === 'object');
  if (!servers) return undefined;
  const members = membersOf(servers);

  const nested = members.find(
    ({ key, value }) => isServersKey(key) && membersOf(value).length > 0 && !memberOf(value, 'command'),
  );
  const inner = membersOf(nested?.value);
  if (nested && !inner.some(({ key }) => memberOf(servers, key)))
    return [
      withCommentsOf(
        text,
        applySplices(text, [{ start: nested.start, end: nested.value.end, text: movedTo(text, inner, nested) }]),
      ),
      `"${nested.key}" inside itself`,
    ];

  const at = members.findIndex(isStrayField);
  const [owner, stray] = [members[at - 1], members[at]];
  if (!owner || !stray || owner.value.kind !== 'object' || memberOf(owner.value, stray.key)) return undefined;
  const moved = movedTo(text, [stray], membersOf(owner.value).at(-1) ?? stray);
  return [
    withCommentsOf(text, applySplices(text, [addingMembers(text, owner.value, moved), removingMember(servers, stray)])),
    `"${stray.key}" outside its entry`,
  ];
}

function isStrayField({ key, value }: Pick<Member, 'key' | 'value'>): boolean {
  return isEntryField(key) && !memberOf(value, 'command') && !memberOf(value, 'url');
}

function isServersKey(key: string): boolean {
  return /^(?:mcp_?)?servers$/i.test(key);
}

/** The text of some members, indented as another one is. */
function movedTo(text: string, members: Member[], beside: Member): string {
  const [from, to] = [members[0] ?? beside, beside].map(({ start }) => lineBreakBefore(text, start));
  const slice = sliceOfMembers(text, members);
  return from && to ? slice.replaceAll(from, to) : slice;
}

/** An id of twenty digits does not survive as a JavaScript number. */
function quotingLongNumbers(json: string): string {
  const splices: Splice[] = [];
  visit(json, {
    onLiteralValue(value, start, length) {
      const end = start + length;
      if (Number.isInteger(value) && !Number.isSafeInteger(value))
        splices.push({ start, end, text: `"${json.slice(start, end)}"` });
    },
  });
  return applySplices(json, splices);
}

/** Writes a JSON block that was pasted into a TOML file as tables, at the end of that file. */
export function withBlockAsTables(text: string, key: string): string | undefined {
  const start = text.search(/^[ \t]*\{/m);
  const tree = start === -1 ? undefined : parseTree(text.slice(start));
  const block = tree && text.slice(start, start + tree.offset + tree.length);
  const config = parseJson(quotingLongNumbers(block || ''));
  const [[name = '', servers] = [], another] = entriesIn(config);
  if (!block || another || !isServersKey(name)) return undefined;

  const bare = (word: string): string => (/^[\w-]+$/.test(word) ? word : JSON.stringify(word));
  const pair = ([field, value]: [string, unknown]): string =>
    `${bare(field)} = ${isObject(value) ? `{ ${entriesIn(value).map(pair).join(', ')} }` : JSON.stringify(value)}`;
  const tables = entriesIn(servers).map(([server, fields]) =>
    [`[${key}.${bare(server)}]`, ...entriesIn(fields).map(pair), ''].join('\n'),
  );
  const rest = (text.slice(0, start) + text.slice(start + block.length)).trimEnd();
  const lineEnd = text.includes('\r\n') ? '\r\n' : '\n';
  return rest + `${rest ? '\n\n' : ''}${tables.join('\n')}`.replaceAll('\n', lineEnd);
}
