import { existsSync } from 'node:fs';
import { currentPlace, findEntries } from '../../hosts/config/discover.js';
import { readInput } from '../../platform/read-input.js';
import { ask, canAsk, currentView } from '../../platform/terminal.js';
import { explanationJson, renderExplanation } from '../../render/explanation.js';
import { toJson } from '../../render/json.js';
import type { Status } from '../../render/status.js';
import { renderStatus } from '../../render/status.js';
import { decodeText } from '../../text/decode.js';
import { formatSize, MIB } from '../../text/format.js';
import { UsageError } from '../../text/usage-error.js';
import { visible } from '../../text/visible.js';
import { explainHere } from '../status/explain-here.js';
import { statusOfPaste } from '../status/pasted-config.js';

const MAX_INPUT_BYTES = 4 * MIB;

export async function explain(words: string[], { format }: { format: string }): Promise<number> {
  const text = await textOf(words.join(' '));
  if (text.trim() === '') throw new UsageError('give the error to explain, as in: mcp-doctor explain -32000');
  const pasted = statusOfPaste(text, currentPlace());
  if (pasted) return showPaste(pasted, format);
  const { explanation, known } = explainHere(text, currentPlace());
  process.stdout.write(
    format === 'json'
      ? toJson({ schemaVersion: 1, ...explanationJson(explanation, known) })
      : renderExplanation(explanation, currentView(), known),
  );
  const name = known?.name ?? explanation.server;
  const canOffer = name !== undefined && format === 'text' && canAsk() && isConfigured(name);
  if (canOffer && (await ask(`\nStart ${visible(name)} now, to check it?`))) {
    const { check } = await import('./check.js');
    return check([name], undefined, { locate: true, format: 'text' });
  }
  const isInconclusive =
    explanation.kind === 'term' && explanation.term === 'inconclusive' && text.trim() !== explanation.term;
  return (explanation.kind === 'unknown' || isInconclusive) && !known ? 1 : 0;
}

/** A program that reads the JSON gets an explanation's fields, whatever was pasted. */
function showPaste(status: Status, format: string): number {
  const faults = [
    ...status.problems,
    ...status.servers.flatMap(({ name, mistakes }) => mistakes.map(({ problem }) => `${name}: ${problem}`)),
  ];
  const meaning = faults[0] ?? 'it shows no mistake, and nothing was started';
  const json = { ...explanationJson({ kind: 'term', term: 'A config', meaning }), causes: faults, next: [status.next] };
  process.stdout.write(format === 'json' ? toJson({ schemaVersion: 1, ...json }) : renderStatus(status, currentView()));
  return faults.length > 0 ? 0 : 1;
}

function isConfigured(name: string): boolean {
  return findEntries({ withUserFiles: true }, currentPlace()).entries.some((entry) => entry.name === name);
}

async function textOf(given: string): Promise<string> {
  if (given === '' || given === '-') return readStdin();
  // A code has no dot or slash, so a file that happens to have a code's name is not read.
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
