import { basename, join } from 'node:path';
import { pick } from './random.js';
import { PORTS } from './stubs.js';

const OPEN_PORT = new RegExp(`(?<=^|:)(${Object.values(PORTS).join('|')})\\b`);
const FLAGS = ['--no-banner', '--workspace-id=7', '--quiet-start', '--max-retries=3', '--enable-cache'];

/** For each kind, the faults that could be put into this entry. `names` are the ways to name what was broken. */
export const ENTRY_FAULTS = {
  'dropped-variable': (server) =>
    Object.keys(server.env ?? {}).map((name) => {
      const { [name]: _, ...env } = server.env;
      return { detail: `no ${name}`, change: { env }, names: [name] };
    }),

  placeholder: (server, seed) =>
    fields(server).map((field) => {
      const text = pick(placeholders(field), seed, server.name, field.label);
      return replaced(field, text, text);
    }),

  'closed-port': (server, seed) =>
    fields(server)
      .filter(({ value }) => OPEN_PORT.test(value))
      .map((field) => {
        const port = String(Number(OPEN_PORT.exec(field.value)[0]) + pick([1, 2, 10, 10_000], seed, server.name));
        return replaced(field, field.value.replace(OPEN_PORT, port), port);
      }),

  'wrong-path': (server, seed) => {
    const folder = pick(['archive-2023', 'old-laptop', 'projcts'], seed, server.name);
    const paths = fields(server).filter(({ value }) => value.includes('{data}'));
    if (paths.length === 0) return wrongLaunch(server, folder, seed);
    return paths.map((field) => replaced(field, field.value.replace('{data}', `{data}/${folder}`), folder));
  },

  'unknown-flag': (server, seed) => {
    const flag = pick(FLAGS, seed, server.name);
    return [{ detail: flag, change: { args: [...(server.args ?? []), flag] }, names: [flag.slice(2).split('=')[0]] }];
  },
};

/** Any server's own path can be wrong. One in ten gets this, so that the easy case does not swamp the others. */
function wrongLaunch(server, folder, seed) {
  if (pick([...Array(10).keys()], seed, server.name, 'launch') !== 0) return [];
  const script =
    server.registry === 'npm'
      ? ['node', join('{data}', folder, server.main)]
      : [join(server.folder, 'bin/python'), join('{data}', folder, 'server.py')];
  const program = [join('{data}', folder, 'bin', basename(server.command))];
  const launch = pick([script, program], seed, server.name, 'form');
  return [{ detail: `start ${launch.at(-1)}`, change: { launch }, names: [folder] }];
}

/** Lists the values that a user fills in: each variable, and each argument that is no flag or subcommand. */
function fields({ args = [], env = {} }) {
  const variables = Object.entries(env).map(([name, value]) => ({
    label: name,
    names: [name],
    value,
    set: (text) => ({ env: { ...env, [name]: text } }),
  }));
  const values = args.flatMap((value, index) => {
    const flag = args[index - 1]?.startsWith('-') ? args[index - 1] : undefined;
    if (value.startsWith('-') || /^[a-z]+$/.test(value)) return [];
    const label = flag?.replace(/^-+/, '') ?? (value.startsWith('{data}') ? 'folder' : 'url');
    return [{ label, names: flag ? [flag] : [], value, set: (text) => ({ args: args.with(index, text) }) }];
  });
  return [...variables, ...values];
}

function replaced(field, value, telltale) {
  return { detail: `${field.label}=${value}`, change: field.set(value), names: [...field.names, telltale] };
}

/** These are the forms that READMEs use. */
function placeholders({ label, value }) {
  const words = label.toLowerCase().split(/[_-]/);
  const general = [
    `<your-${words.join('-')}>`,
    `YOUR_${words.join('_').toUpperCase()}`,
    `your_${words.join('_')}_here`,
  ];
  if (value.startsWith('{data}')) {
    const name = value === '{data}' ? 'folder' : basename(value);
    return [`/path/to/${name}`, `/path/to/your/${name}`, `/absolute/path/to/${name}`, general[0]];
  }
  if (value.includes('://')) return [...general, value.replace('127.0.0.1', '<host>')];
  return general;
}
