// Writes the flood that its arguments name, and waits for its input to end.
import { once } from 'node:events';

async function repeat(stream, text, times) {
  const bytes = Buffer.from(text);
  for (let n = 0; n < times; n++) if (!stream.write(bytes)) await once(stream, 'drain');
}

const { stdout, stderr } = process;
const NOTICE = '{"jsonrpc":"2.0","method":"notifications/message","params":{}}';
const FLOODS = {
  '1 GB with no newline': () => repeat(stdout, 'x'.repeat(1e6), 1000),
  '5 million stray lines': () => repeat(stdout, 'a stray line\n'.repeat(5000), 1000),
  '1 million JSON log lines': () => repeat(stdout, '{"level":30,"msg":"a log line"}\n'.repeat(1000), 1000),
  '200,000 merged lines': () => repeat(stdout, `tick${NOTICE}\n`.repeat(1000), 200),
  '1 GB on stderr': () => repeat(stderr, `${'noise '.repeat(16)}end\n`.repeat(1e4), 1000),
  '30 MB of unclosed openings': () => repeat(stdout, `${'{"jsonrpc":'.repeat(2_727_273)}\n`, 1),
  'JSON nested 100,000 deep': () =>
    repeat(stdout, `{"jsonrpc":"2.0","method":"a","params":{"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}}\n`, 20),
  '100,000 unanswered requests': () => once(process.stdin, 'data'),
  'a client that stops reading': () => repeat(stdout, `${NOTICE}\n`.repeat(1e4), 50),
};

export const FLOOD_NAMES = Object.keys(FLOODS);

if (process.argv[2] === 'flood') {
  process.stdin.resume();
  await FLOODS[process.argv[3]]();
}
