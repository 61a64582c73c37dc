import { expect, test } from 'vitest';
import { crashed } from './runs.js';

test.for([
  [['shop', '--transport=sse'], 'usage: shop', 'shop --transport=stdio'],
  [['shop', '--http'], 'usage: shop [--http] [--stdio]', 'shop --stdio'],
  [['shop', '-v'], 'usage: shop\n  --mode MODE   one of sse and stdio', 'shop -v --mode stdio'],
  [['shop', '-v'], 'Commands:\n  stdio   talk on standard input', 'shop -v stdio'],
  [['shop', '-v'], 'Commands:\n  serve   serve MCP over stdio', 'shop -v serve'],
  [['shop', '-v'], 'usage: shop\n  with SHOP_TRANSPORT=stdio it reads standard input', 'SHOP_TRANSPORT=stdio'],
])('%j, which prints %j, is told its stdio mode', ([command, said, wanted]) => {
  expect(crashed(said, { command }).diagnosis().fix).toContain(wanted);
});
