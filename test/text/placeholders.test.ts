import { expect, test } from 'vitest';
import { isPlaceholder } from '../../src/text/placeholders.js';

test.for([
  '<your-url>',
  '/path/to/notes',
  'C:\\Users\\username\\notes',
  'YOUR_API_KEY',
  'replace-me',
  'sk-xxxxxxxx',
  'SHOP_API_KEY',
])('%s was never filled in', (value) => {
  expect(isPlaceholder(value, '--key')).toBe(true);
});

test.for([
  ['/home/ana/pathology/notes', '--root'],
  ['https://yourtown.example/api', '--url'],
  ['<b>Notes</b>', '--title'],
  ['SHOP_API_KEY', '-e'],
  ['SHOP_API_KEY', '--key-variable'],
])('%s after %s is a real value', ([value, field]) => {
  expect(isPlaceholder(value, field)).toBe(false);
});
