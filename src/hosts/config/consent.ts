import { ask, canAsk, currentView } from '../../platform/terminal.js';
import { labelled, paragraphs } from '../../render/layout.js';
import { listed, plural, shortenHome } from '../../text/format.js';
import { createMask, maskCommand } from '../../text/secrets.js';
import { shellLine } from '../../text/shell.js';
import { UsageError } from '../../text/usage-error.js';
import { visible } from '../../text/visible.js';
import { entriesIn, isObject, textAt } from '../../wire/message.js';
import { type Entry, envKeyOf, isRemoteEntry, scopeOf, URL_FIELDS, wordsOf } from './entries.js';
import type { EntryState } from './entry-state.js';
import { helperOf } from './remote-entry.js';

/** A config in a cloned repository is someone else's code, so its commands are shown before any is started. */
export async function confirmStart(states: EntryState[], home: string): Promise<void> {
  const entries = states.map(({ entry }) => entry);
  const how = new Set(entries.map(({ name }) => name)).size < entries.length ? '' : 'a NAME or ';
  const count = plural(entries.length, 'server');
  const inFull = (some: Entry[]): string[] => some.map((entry) => describe(entry, home));
  if (!canAsk()) {
    throw new UsageError(
      `found ${count}, and started none. To start them, add --yes, or choose with ${how}--config FILE.\n${inFull(entries).join('\n')}`,
    );
  }
  const unapproved = inFull(states.flatMap((state) => (isTrusted(state) ? [] : [state.entry])));
  process.stderr.write(
    `${paragraphs(
      [`Your config files have ${count}:`, ...byHost(entries)],
      unapproved.length > 0
        ? ['These come with this folder, and you have not approved them in their host:', ...unapproved]
        : [],
    )}\n`,
  );
  if (!(await ask('Start them, to check them?')))
    throw new UsageError('nothing was started. To check one server: mcp-doctor check NAME');
}

function byHost(entries: Entry[]): string[] {
  return [...new Set(entries.map(({ file }) => file.host.label))].flatMap((label) => {
    const names = entries.flatMap(({ name, file }) => (file.host.label === label ? [name] : []));
    return labelled(label, names.join(', '), currentView().width);
  });
}

function describe(entry: Entry, home: string): string {
  const words = wordsOf(entry);
  const url = URL_FIELDS.map((field) => textAt(entry.fields, field)).find(Boolean);
  const helper = helperOf(entry);
  const command = isRemoteEntry(entry)
    ? visible(
        `connects to ${createMask({})(url ?? '')}${sentVariables(entry)}${helper ? `, after running ${createMask({})(helper)}` : ''}`,
      )
    : Array.isArray(words)
      ? shellLine(maskCommand(words, createMask({}, words)))
      : `(${words.problem})`;
  // Variables such as NODE_OPTIONS can run code too.
  const env = entry.fields.env ?? entry.fields.environment;
  const names = isObject(env) ? Object.keys(env).join(', ') : '';
  const heading = visible(
    `${entry.name}, in ${shortenHome(entry.file.document.path, home)}${names ? `, sets ${names}` : ''}`,
  );
  return `  ${heading}\n    ${command}`;
}

/** Whether the user put this entry there, or has approved it in its host. */
export function isTrusted({ layers, isApproved }: EntryState): boolean {
  return isApproved === true || layers.every((layer) => scopeOf(layer) !== 'project');
}

/**
 * A name that several entries share is consent only for those that the user trusts. A project's entries of that name
 * are skipped beside such an entry, and otherwise started only after a question, unless they all start the same thing.
 */
export async function narrowNamesakes(
  states: EntryState[],
  home: string,
  yes: boolean | undefined,
): Promise<EntryState[]> {
  const namesakesOf = ({ entry }: EntryState): EntryState[] =>
    states.filter((other) => other.entry.name === entry.name);
  const isDistrusted = (one: EntryState): boolean => !isTrusted(one) && namesakesOf(one).some(isTrusted);
  const narrowed = states.map((one): EntryState => {
    if (isDistrusted(one) && !one.reason) return { ...one, reason: 'not approved; name its file with --config' };
    const isUncovered =
      one.reason === 'overridden' &&
      isTrusted(one) &&
      states.some((other) => other.entry.launchNode === one.overriddenBy?.launchNode && isDistrusted(other));
    return isUncovered ? { ...one, reason: undefined } : one;
  });
  const unapproved = narrowed.filter((one) => !one.reason && !isTrusted(one));
  const launchOf = (entry: Entry): string =>
    JSON.stringify([wordsOf(entry), entry.fields[envKeyOf(entry)] ?? {}, entry.fields.url, helperOf(entry)]);
  const ambiguous = unapproved.filter(({ entry }) =>
    unapproved.some(({ entry: other }) => other.name === entry.name && launchOf(other) !== launchOf(entry)),
  );
  if (ambiguous.length > 0 && !yes) await confirmStart(ambiguous, home);
  return narrowed;
}

/** An entry with a URL can send any of the user's variables there. */
function sentVariables({ fields }: Entry): string {
  const referred = JSON.stringify(fields).match(/\$?\{(?:env:|file:)?[\w./~-]+(?=[}:])|\$\w+/g) ?? [];
  const named = [
    textAt(fields, 'bearer_token_env_var'),
    ...entriesIn(fields.env_http_headers).map(([, name]) => String(name)),
  ];
  const names = [...referred.map((one) => one.replace(/^[${]+(?:env:)?/, '')), ...named].filter(
    (name) => name !== undefined,
  );
  return names.length > 0 ? `, and sends it your ${listed([...new Set(names)])}` : '';
}
