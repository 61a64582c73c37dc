const isTable = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
const tomlKey = (key) => (/^[\w-]+$/.test(key) ? key : JSON.stringify(key));

function toml(table, path = []) {
  const members = Object.entries(table).filter(([, value]) => value !== undefined);
  const plain = members.filter(([, value]) => !isTable(value));
  const hasHeading = path.length > 0 && (plain.length > 0 || members.length === 0);
  return [
    hasHeading ? `[${path.map(tomlKey).join('.')}]\n` : '',
    ...plain.map(([key, value]) => `${tomlKey(key)} = ${JSON.stringify(value)}\n`),
    ...members.filter(([, value]) => isTable(value)).map(([key, value]) => toml(value, [...path, key])),
  ].join('');
}

/** The text of a file, in the format that its name asks for. */
export function textOf(path, content) {
  if (path.endsWith('.toml')) return toml(content);
  if (!path.endsWith('.env')) return `${JSON.stringify(content, null, 2)}\n`;
  return Object.entries(content)
    .map(([name, value]) => `${name}=${value}\n`)
    .join('');
}

/** Several parts of a scene may write to one file. */
export function merged(lower, upper) {
  if (!isTable(lower) || !isTable(upper)) return upper;
  return { ...lower, ...Object.fromEntries(Object.entries(upper).map(([key, one]) => [key, merged(lower[key], one)])) };
}
