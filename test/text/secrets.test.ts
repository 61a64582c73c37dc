import { expect, test } from 'vitest';
import { createMask, maskCommand } from '../../src/text/secrets.js';
import { shellLine } from '../../src/text/shell.js';
import { start } from '../support/run.js';

const mask = createMask(
  { SHOP_TOKEN: 'plainvalue', KEY_FILE: '/keys/shop.pem', DEBUG_AUTH: 'true', API_KEY: '${NOT_SET}' },
  ['--api-key', 'fromflag1'],
);

test.for([
  ['using plainvalue and fromflag1', 'using *** and ***'],
  [`Authorization: Bearer ${'ab12'.repeat(5)}`, 'Authorization: Bearer ***'],
  ['mysql://root:p%40ss@db/shop', 'mysql://root:***@db/shop'],
  [`key sk-${'Ab1'.repeat(9)}.`, 'key ***.'],
  [`\x1b[32mghp_${'A1'.repeat(18)} a\\nsk-${'Ab1'.repeat(9)}`, '\x1b[32m*** a\\n***'],
  ['\x1b[1mtoken\x1b[0m=abc123def', '\x1b[1mtoken\x1b[0m=***'],
  ['SHOP_KEY=abc123def DB_PASS=abc123def', 'SHOP_KEY=*** DB_PASS=***'],
  [
    'Uid=sa;Pwd=abc123def; https://x/sse?key=abc123def https://0123456789abcdef@host',
    'Uid=sa;Pwd=***; https://x/sse?key=*** https://***@host',
  ],
  ['{"password":"correct horse"}', '{"password":"***"}'],
  [`${'MIIEvQ1+'.repeat(8)}\nMIIEvQ1+xyz=`, '***\n***'],
  ['{"password":"letmein1"}', '{"password":"***"}'],
])('masks %s', ([text, masked]) => {
  expect(mask(text)).toBe(masked);
});

test.for([
  'cannot read /keys/shop.pem: true',
  'token: expired',
  '${NOT_SET} has no value',
  'missing API key: SHOP_API_KEY',
])('keeps the evidence in %s', (text) => {
  expect(mask(text)).toBe(text);
});

test('in a command line, even a short secret is masked', () => {
  expect(maskCommand(['run', '--token', 'abc', '-e', 'API_KEY=x', '--port', '80'], mask).join(' ')).toBe(
    'run --token *** -e API_KEY=*** --port 80',
  );
});

test('a shell reads a suggested command back as the same words', async () => {
  const words = ['$(touch x)', "it's", '`id`', 'a b', '', '*', ';', '~'];
  const { stdout } = await start(['sh', '-c', `printf '%s\\n' ${shellLine(words)}`]).done;
  expect(stdout).toBe(`${words.join('\n')}\n`);
});
