import { existsSync } from 'node:fs';
import { currentPlace } from '../../hosts/config/discover.js';
import { readInput } from '../../read-input.js';
import { explanationJson, renderExplanation } from '../../render/explanation.js';
import { toJson } from '../../render/json.js';
import { currentView } from '../../terminal.js';
import { decodeText } from '../../text/decode.js';
import { formatSize, MIB } from '../../text/format.js';
import { UsageError } from '../../usage-error.js';
import { explainHere } from '../status/explain-here.js';

const MAX_INPUT_BYTES = 4 * MIB;

export async function explain(words: string[], { format }: { format: string }): Promise<number> {
  const text = await textOf(words.join(' '));
  if (text.trim() === '') throw new UsageError('give the error to explain, as in: mcp-doctor explain -32000');
  const { explanation, known } = explainHere(text, currentPlace());
  process.stdout.write(
    format === 'json'
      ? toJson({ schemaVersion: 1, ...explanationJson(explanation, known) })
      : renderExplanation(explanation, currentView(), known),
  );
  const isInconclusive =
    explanation.kind === 'term' && explanation.term === 'inconclusive' && text.trim() !== explanation.term;
  return (explanation.kind === 'unknown' || isInconclusive) && !known ? 1 : 0;
}

async function textOf(given: string): Promise<string> {
  if (given === '' || given === '-') return readStdin();
  // A file may be named like a code, which has no dot or slash.
  const isFile = /[./\\]/.test(given) && existsSync(given);
  return isFile ? decodeText(readInput(given, 'paste', MAX_INPUT_BYTES)) : given;
}

async function readStdin(): Promise<string> {
  if (process.stdin.isTTY) process.stderr.write('Paste the error, then press Enter and Ctrl-D.\n');
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > MAX_INPUT_BYTES) {
      throw new UsageError(
        `explain reads at most ${formatSize(MAX_INPUT_BYTES)}. Give it the end: tail -n 200 FILE | mcp-doctor explain`,
      );
    }
  }
  return decodeText(Buffer.concat(chunks));
}
