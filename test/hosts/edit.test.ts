import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ConfigDocument } from '../../src/hosts/config/document.js';
import { editFile, UNWRAP, wrapWith } from '../../src/hosts/config/edit.js';
import { entriesOf, whyNotLocal, wordsOf } from '../../src/hosts/config/entries.js';
import { plainValue } from '../../src/hosts/config/tree.js';
import { hostWithId } from '../../src/hosts/index.js';
import { seeded } from '../support/pipeline.js';
import { read } from '../support/run.js';

const SAMPLES = 'test/fixtures/host-configs';
const WRAP = wrapWith(['mcp-doctor'], {}, false);

function open(host, text) {
  const document = new ConfigDocument(
    `config.${{ codex: 'toml', goose: 'yaml', continue: 'yaml' }[host] ?? 'json'}`,
    text,
  );
  return { document, host: hostWithId(host), dialect: hostWithId(host), project: '/project', allProjects: true };
}

function edited(host, text, wish) {
  const file = open(host, text);
  return editFile(file, entriesOf(file), wish).text;
}

function expectRoundTrip(host, text) {
  const local = (source) => entriesOf(open(host, source)).filter((entry) => !whyNotLocal(entry));
  const wrapped = edited(host, text, WRAP);
  expect(local(text)).not.toEqual([]);
  expect(local(wrapped).map(wordsOf)).toEqual(
    local(text).map((entry) => ['mcp-doctor', 'proxy', '--name', entry.name, '--tell-client', '--', ...wordsOf(entry)]),
  );
  expect(edited(host, wrapped, WRAP)).toBe(wrapped);
  expect(edited(host, wrapped, UNWRAP)).toBe(text);
  expect(edited(host, edited(host, wrapped, wrapWith(['mcp-doctor'], { repair: true }, false)), UNWRAP)).toBe(text);
  return wrapped;
}

test.for(readdirSync(SAMPLES))('%s round-trips, also as Windows editors save it', (name) => {
  const [host] = name.split('.');
  const text = read(SAMPLES, name);
  expectRoundTrip(host, text);
  expect(expectRoundTrip(host, `\ufeff${text.replaceAll('\n', '\r\n')}`)).not.toMatch(/[^\r]\n/);
});

const word = fc.oneof(
  fc.constantFrom('server.js', '--', '-y', 'C:\\a b\\c', '${env:X}', '// no', '# no', '"], x', ''),
  fc.string({ unit: 'grapheme' }).map((text) => text.replaceAll('\x7f', '')),
);
const words = fc.option(fc.array(word, { maxLength: 3 }), { nil: undefined });
const cycle = (items) => {
  let at = 0;
  return () => items[at++ % items.length];
};

test('any JSONC layout round-trips', () => {
  const gaps = fc.array(fc.constantFrom('', '', ' ', '\n  ', '\r\n\t', ' /* a, ] */ ', ' // b, "\n'), {
    minLength: 1,
    size: 'medium',
  });
  fc.assert(
    fc.property(gaps, words, fc.boolean(), fc.boolean(), fc.boolean(), (layout, args, trailing, argsFirst, asArray) => {
      const gap = cycle(layout);
      const list = (items) =>
        `${items.map((item) => gap() + item + gap()).join(',')}${trailing && items.length > 0 ? ',' : ''}${gap()}`;
      const member = (key, value) => `"${key}"${gap()}:${gap()}${value}`;
      const array = (items) => `[${list(items.map((item) => JSON.stringify(item)))}]`;
      const fields = asArray
        ? [member('command', array(['node', ...(args ?? [])]))]
        : [member('command', '"\\u006eode"'), ...(args ? [member('args', array(args))] : [])];
      const entry = `{${list(argsFirst ? fields.toReversed() : [...fields, member('env', '{}')])}}`;
      expectRoundTrip(
        asArray ? 'opencode' : 'cursor',
        `{${member(asArray ? 'mcp' : 'mcpServers', `{${list([member('a', entry), member('b', entry)])}}`)}}`,
      );
    }),
    seeded(300),
  );
});

test('any TOML layout round-trips', () => {
  const gaps = fc.array(fc.constantFrom('', ' ', '\n  ', ' # a, ]\n'), { minLength: 1 });
  const shapes = fc.constantFrom(
    (fields, end) => `[mcp_servers.a]\n${fields.join(`${end}\n`)}${end}`,
    (fields, end) => `[mcp_servers]\n${fields.map((field) => `  "a" . ${field}`).join(`${end}\n`)}\n`,
    (fields, end) => fields.map((field) => `mcp_servers.a.${field}`).join(`${end}\n`),
    (fields, end) => `[mcp_servers]\na = { ${fields.join(', ')} }${end}\n`,
    (fields) => `mcp_servers = {${fields.map((field) => `a.${field}`).join(',')}}`,
  );
  const command = fc.constantFrom('"node"', "'C:\\node.exe'", '"""node"""');
  fc.assert(
    fc.property(
      gaps,
      shapes,
      command,
      words,
      fc.constantFrom('', '  ', ' # c'),
      fc.constantFrom('\n', '\r\n'),
      (layout, shape, program, args, end, eol) => {
        const gap = cycle(layout);
        const array = args && `args = [${args.map((item) => gap() + JSON.stringify(item) + gap()).join(',')}${gap()}]`;
        expectRoundTrip('codex', shape([`command = ${program}`, ...(array ? [array] : [])], end).replaceAll('\n', eol));
      },
    ),
    seeded(300),
  );
});

test.for([
  ['"command": "mcp-doctor", "args": ["--", "node", "s.js"]', '"command": "node", "args": ["s.js"]'],
  [
    '"command": "/opt/bin/mcp-doctor", "args": [\n "--repair", // why\n "--",\n "node",\n "s.js"\n]',
    '"command": "node", "args": [\n // why\n "s.js"\n]',
  ],
  ['"command": "node", "args": [\n "/gone/dist/cli.js",\n "proxy",\n "--",\n "srv"\n]', '"command": "srv", "args": []'],
  [
    '"command": "node", "args": ["/other/dist/cli.js", "--", "x"]',
    '"command": "node", "args": ["/other/dist/cli.js", "--", "x"]',
  ],
  ['"command": "mcp-doctor", "args": ["notes-server"]', '"command": "mcp-doctor", "args": ["notes-server"]'],
])('unwraps what a person wrapped, and nothing else: %s', ([before, after]) => {
  const inFile = (fields) => `{"mcpServers": {"a": {${fields}}}}`;
  expect(edited('cursor', inFile(before), UNWRAP)).toBe(inFile(after));
});

test('a command that is a block of YAML text is wrapped and unwrapped', () => {
  const text = 'mcpServers:\n  - name: tides\n    command: >-\n      node\n    args:\n      - server.js\n';
  expect(edited('continue', edited('continue', text, WRAP), UNWRAP)).toBe(text.replace('>-\n      node', '"node"'));
});

test.for([
  ['config.YAML', 'extensions:\n  tides:\n    cmd: tides\n'],
  ['config.yaml', '# Mine\rextensions:\r  tides:\r    cmd: tides\r'],
])('%s is read as YAML: %j', ([path, text]) => {
  expect(plainValue(new ConfigDocument(path, text).root)).toEqual({ extensions: { tides: { cmd: 'tides' } } });
});
