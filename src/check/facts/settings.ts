import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Setting } from '../../model/events.js';
import { argumentsOf, fieldName, isSameField } from '../../model/fields.js';
import type { Launch, Remote } from '../../platform/child.js';
import { REAL_DISK } from '../../platform/disk.js';
import { isPlaceholder } from '../../text/placeholders.js';
import { isSecretUnder } from '../../text/secret-names.js';
import { looksGenerated } from '../../text/secret-values.js';
import type { Environment, Mask } from '../../text/secrets.js';
import { MASKED, maskCommand } from '../../text/secrets.js';
import { findMoved } from './moved.js';

const PATH_LIKE = /^(?:[/~]|\.\.?[/\\]|[A-Z]:[/\\])[^:;,\n]*$/;
const NAMES_A_PATH = /(?:path|dir(?:ectory)?|folder|file|root|config|repo(?:sitory)?|project)$/i;

/** What an entry gives its server, and which of it was never filled in or leads nowhere. */
export function settingsOf({ command, cwd, remote }: Launch, entryEnv: Environment, mask: Mask): Setting[] {
  if (remote) return remoteSettings(remote);
  const masked = argumentsOf(maskCommand(command, mask));
  const variables = Object.entries(entryEnv).map(([name, value = '']): Setting => ({ field: { name }, value }));
  return [...variables, ...argumentsOf(command)].map(({ field, value }) => {
    const name = fieldName(field);
    const isPath = PATH_LIKE.test(value) || (NAMES_A_PATH.test(name ?? '') && /^[\w.-]+[/\\][^:]*$/.test(value));
    const path = resolve(
      cwd,
      value.replace(/^~(?=[/\\]|$)/, () => homedir()),
    );
    const exists = REAL_DISK.realPath(path) !== undefined;
    const isSecret = name !== undefined && isSecretUnder(name, value);
    const isInBrackets = holdsKeyInBrackets(value);
    const shown =
      isSecret || isInBrackets ? MASKED : (masked.find((one) => isSameField(one.field, field))?.value ?? mask(value));
    return {
      field,
      value: shown,
      isPlaceholder: !exists && !isInBrackets && isPlaceholder(value, name),
      isInBrackets: isInBrackets || undefined,
      isMissingPath: isPath && !exists,
      movedTo: isPath && !exists && !isSecret ? findMoved(path, homedir()) : undefined,
    };
  });
}

function remoteSettings({ url, headers }: Remote): Setting[] {
  const parts = [
    ...Object.entries(headers).map(([name, value]) => ({
      name,
      under: 'headers',
      value: value.replace(/^(?:Bearer|Basic|Token) /i, ''),
    })),
    ...[...(URL.parse(url)?.searchParams ?? [])].map(([name, value]) => ({ name, under: 'url', value })),
  ];
  return parts.map(({ value, ...field }) => ({
    field,
    value: MASKED,
    isPlaceholder: !holdsKeyInBrackets(value) && isPlaceholder(value, field.name),
    isInBrackets: holdsKeyInBrackets(value) || undefined,
  }));
}

/** A real key that was pasted between a placeholder's angle brackets. */
function holdsKeyInBrackets(value: string): boolean {
  const inner = /^(?:[\w-]+: ?)?(?:Bearer |Token )?<([^\s<>]+)>$/.exec(value)?.[1];
  return inner !== undefined && looksGenerated(inner);
}
