import { distance } from 'fastest-levenshtein';
import { type ConfigMistake, renaming } from './config-mistake.js';
import { type Entry, envKeyOf, URL_FIELDS } from './entries.js';
import { memberOf, membersOf } from './tree.js';

// The parts of an entry that its host passes over in silence.

const OTHER_NAMES: Record<string, string> = { arguments: 'args', environment: 'env', envs: 'env', cmd: 'command' };

export function misspellings(entry: Entry): ConfigMistake[] {
  const { file, launchNode, fields, program } = entry;
  const { host } = file;
  const [command, env] = [host.commandField ?? 'command', envKeyOf(entry)];
  const urls = program || URL_FIELDS.some((key) => key in fields) ? [] : URL_FIELDS;
  const absent = [command, 'args', env, ...urls].filter((key) => !(key in fields) && !host.ignores?.[key]);
  return membersOf(launchNode).flatMap((member) => {
    const key = member.key.toLowerCase();
    const usual = { command, env }[OTHER_NAMES[key] ?? key] ?? OTHER_NAMES[key];
    const isNear = (name: string): boolean =>
      distance(key, name.toLowerCase()) < 2 || [...key].sort().join() === [...name].sort().join();
    const meant = /^(?:cwd|url)$/.test(key) ? undefined : absent.find((name) => name === usual || isNear(name));
    if (!meant) return [];
    const problem = `${host.label} does not read "${member.key}", which is likely meant to be "${meant}"`;
    return {
      code: 'misspelt-field' as const,
      fatal: meant === command && !program,
      problem,
      fix: `Rename "${member.key}" to "${meant}".`,
      at: member.start,
      // A check cannot prove the fix of a remote entry, so no edit is offered.
      edits: URL_FIELDS.includes(meant) ? undefined : renaming(file, member, meant),
    };
  });
}

export function ignoredParts(entry: Entry): ConfigMistake[] {
  const {
    file: { host },
    fields,
    launchNode,
  } = entry;
  const isIgnoredSwitch = (key: 'disabled' | 'enabled'): boolean =>
    fields[key] === (key === 'disabled') && !(host.switches?.includes(key) ?? true);
  const advice = {
    ...(host.fields.includes('cwd')
      ? {}
      : { cwd: host.cwdField ? `Rename it to "${host.cwdField}".` : 'Use absolute paths instead.' }),
    ...Object.fromEntries(
      (['disabled', 'enabled'] as const)
        .filter(isIgnoredSwitch)
        .map((key) => [key, 'It starts the server all the same. Switch it off in the host, or remove the entry.']),
    ),
    ...host.ignores,
  };
  const unread = Object.entries(advice).filter(([key]) => key in fields);
  const dropped = membersOf(memberOf(launchNode, envKeyOf(entry))?.value).filter(({ key }) => host.drops?.test(key));
  const warning = (problem: string, fix: string, at: number | undefined): ConfigMistake => ({
    code: 'invalid-entry',
    fatal: false,
    problem,
    fix,
    at,
  });
  return [
    ...unread.map(([key, fix]) =>
      warning(`${host.label} is not known to read "${key}"`, fix, memberOf(launchNode, key)?.start),
    ),
    ...dropped.map(({ key, start }) =>
      warning(
        `${host.label} drops ${key} from an entry's variables`,
        `Set it in the command instead: env ${key}=VALUE PROGRAM ...`,
        start,
      ),
    ),
  ];
}

/** The address or the headers of a remote entry, under the name that another host gives them. */
export function foreignRemoteFields({ file, launchNode }: Entry): ConfigMistake[] {
  const { urlField, headersField = 'headers' } = file.host.remote ?? {};
  const meantFor = (key: string): string | undefined =>
    URL_FIELDS.includes(key) ? urlField : /^(?:http_)?headers$/.test(key) ? headersField : undefined;
  return membersOf(launchNode).flatMap((member) => {
    const meant = meantFor(member.key);
    if (!meant || memberOf(launchNode, meant)) return [];
    const problem = `${file.host.label} does not read "${member.key}", and has "${meant}" for that`;
    return {
      code: 'misspelt-field' as const,
      fatal: meant === urlField,
      problem,
      fix: `Rename "${member.key}" to "${meant}".`,
      at: member.start,
      edits: renaming(file, member, meant),
    };
  });
}
