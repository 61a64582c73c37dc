// Answers each request with as much text as it asks for: prose with line breaks and quotes, as tools return.
import { createInterface } from 'node:readline';

const SENTENCE = 'The "quick" brown fox jumps over the lazy dog, and then reads one more file.\n';
const results = new Map();

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, params } = JSON.parse(line);
  const { size } = params.arguments;
  if (!results.has(size))
    results.set(size, JSON.stringify({ content: [{ type: 'text', text: ''.padEnd(size, SENTENCE) }] }));
  process.stdout.write(`{"jsonrpc":"2.0","id":${id},"result":${results.get(size)}}\n`);
});
