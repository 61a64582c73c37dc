import { listed } from '../text/format.js';
import { MASKED } from '../text/secrets.js';
import type { Field, Setting } from './events.js';

const OPTION = /^--?[a-z][\w-]*$/i;
const TAKES_CODE = /^(?:-[a-z]{0,3}c|\/[ck]|-Command|--eval|--call)$/i;

/** The values in a command's arguments, each without the `--option=` or `NAME=` before it. */
export function argumentsOf(command: string[]): Setting[] {
  return command.flatMap((word, at): Setting[] => {
    const before = command[at - 1] ?? '';
    const [, joined, value = word] = /^((?:--?)?[a-z][\w-]*)=(.*)$/is.exec(word) ?? [];
    if (at === 0 || OPTION.test(word) || TAKES_CODE.test(before)) return [];
    return [{ field: { at, option: joined ?? (OPTION.test(before) ? before : undefined) }, value }];
  });
}

/** The variable's name or the option. A bare argument has neither. */
export function fieldName(field: Field): string | undefined {
  return 'name' in field ? field.name : field.option;
}

/** How a sentence names a setting. A one-letter option, such as -y, seldom owns the word after it. */
export function settingLabel({ field, value }: Setting): string {
  const name = fieldName(field);
  return name && ('name' in field || name.length > 2) ? name : `the argument ${value}`;
}

export function isSameField(one: Field, other: Field): boolean {
  return 'name' in one ? 'name' in other && one.name === other.name : 'at' in other && one.at === other.at;
}

/** An argument's value, without the `--option=` before it. */
export function valueOfWord(word: string, { option }: { option?: string }): string {
  return option && word.startsWith(`${option}=`) ? word.slice(option.length + 1) : word;
}

export function wordWith(word: string, { option }: { option?: string }, value: string): string {
  return option && word.startsWith(`${option}=`) ? `${option}=${value}` : value;
}

export function placeholderProblem(setting: Setting): string {
  const label = settingLabel(setting);
  const isShown = label.endsWith(setting.value) && label !== setting.value;
  return isShown || setting.value === MASKED
    ? `${label} is still a placeholder`
    : `${label} is still the placeholder ${setting.value}`;
}

export function placeholderFix(settings: Setting[]): string {
  const places = new Set(settings.map(({ field }) => ('name' in field ? `"${field.under ?? 'env'}"` : '"args"')));
  const [value, verb] =
    settings.length > 1 ? ['values', 'in place of the placeholders in'] : ['value', 'in place of the placeholder in'];
  return `Put your own ${value} ${verb} ${listed(settings.map(settingLabel))}, under ${listed([...places])} in the entry.`;
}
