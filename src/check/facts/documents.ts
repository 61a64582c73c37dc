import { basename } from 'node:path';
import { listAt } from '../../hosts/common.js';
import type { Installation } from '../../model/events.js';
import { REAL_DISK } from '../../platform/disk.js';
import { clip } from '../../text/format.js';
import { parseJson, textAt, valueAt } from '../../wire/message.js';

const QUOTE_CHARACTERS = 200;

/** What a package's server.json or README says of these variables, and which others its server.json requires. */
export function describeVariables(names: string[], files: string[]): NonNullable<Installation['described']> {
  const found = files.flatMap((path) => {
    const text = REAL_DISK.read(path) ?? '';
    const file = basename(path) === 'METADATA' ? 'README' : basename(path);
    const described = path.endsWith('.json')
      ? declaredIn(parseJson(text), names)
      : names.flatMap((name) => explainedIn(text, name));
    return described.map((one) => ({ ...one, text: clip(one.text, QUOTE_CHARACTERS), file }));
  });
  return found.filter(({ name }, at) => found.findIndex((one) => one.name === name) === at);
}

function declaredIn(manifest: unknown, names: string[]): { name: string; text: string; isRequired: boolean }[] {
  const variables = listAt(manifest, 'packages').flatMap((one) => [
    ...listAt(one, 'environmentVariables'),
    ...listAt(one, 'environment_variables'),
  ]);
  return variables.flatMap((one) => {
    const [name = '', text = ''] = [textAt(one, 'name'), textAt(one, 'description')];
    const isRequired = (valueAt(one, 'isRequired') ?? valueAt(one, 'is_required')) === true;
    return /^\w+$/.test(name) && (isRequired || names.includes(name)) ? [{ name, text, isRequired }] : [];
  });
}

/** A README explains a variable in a list item or a table's row that starts with its name. */
function explainedIn(readme: string, name: string): { name: string; text: string }[] {
  const rows = readme.split('\n').filter((line) => /^\s*[-*|]/.test(line) && line.includes(name));
  const texts = rows.map((line) => line.replace(/[`*]/g, '').replace(/^[\s|-]+|[\s|]+$/g, ''));
  const text = texts.find((one) => one.split(/\W/, 1)[0] === name && one.split(' ').length > 3);
  return text
    ? [
        {
          name,
          text: text
            .slice(name.length)
            .replace(/^[\s:|–—-]+/, '')
            .replace(/\s*\|\s*/g, '; '),
        },
      ]
    : [];
}
