import { literally } from '../../text/format.js';
import type { SourceFile } from './project.js';
import { isBuilt } from './project.js';

export interface Match {
  file: string;
  line: number;
}

const CLUE_CHARACTERS = 200;
const ANCHOR_CHARACTERS = 6;
const CONVINCING_CHARACTERS = 12;
const MAX_ANCHORS = 24;
const HITS_PER_ANCHOR = 20;
const MAX_LINE_CHARACTERS = 500;
const WRITE_BONUS = 4;
const WHOLE_STRING_BONUS = 6;
const BEST_BONUS = WRITE_BONUS + WHOLE_STRING_BONUS;
const WRITES = /print|puts|echo|write|log|console|throw|raise|exit|fatal|panic|error|cout/i;
const LETTER = /\p{L}/u;
const COMMENT = /^\s*(?:#|\/\/|\/?\*)/;

/** The source line that shares the longest literal text with some output. Values in the output need not match. */
export function findLiteral(output: string, files: SourceFile[]): Match | undefined {
  const clue = sameQuotes(output.replace(/^…|…$/g, '').trim().slice(0, CLUE_CHARACTERS));
  const needed = Math.min(CONVINCING_CHARACTERS, Math.max(ANCHOR_CHARACTERS, Math.ceil(clue.length * 0.6)));
  const anchors = [...clue.matchAll(/\p{L}{2,}/gu)]
    .slice(0, MAX_ANCHORS)
    .map(({ index }) => Math.max(0, Math.min(index, clue.length - ANCHOR_CHARACTERS)));
  let best: { file: SourceFile; offset: number; score: number } | undefined;
  for (const file of files) {
    const text = sameQuotes(file.text);
    for (const anchor of anchors) {
      for (const offset of occurrences(text, clue.slice(anchor, anchor + ANCHOR_CHARACTERS))) {
        const length = sharedLength(clue, anchor, text, offset);
        if (length < needed || length + BEST_BONUS <= (best?.score ?? 0)) continue;
        const score = length + lineBonus(text, offset, clue);
        if (score > (best?.score ?? 0)) best = { file, offset, score };
      }
    }
  }
  return best && { file: best.file.path, line: best.file.text.slice(0, best.offset).split('\n').length };
}

function sameQuotes(text: string): string {
  return text.replaceAll('"', "'");
}

function occurrences(text: string, anchor: string): number[] {
  const offsets: number[] = [];
  for (
    let at = text.indexOf(anchor);
    at !== -1 && offsets.length < HITS_PER_ANCHOR;
    at = text.indexOf(anchor, at + 1)
  ) {
    offsets.push(at);
  }
  return offsets;
}

function sharedLength(clue: string, anchor: number, text: string, offset: number): number {
  let before = 0;
  let after = 0;
  while (before < anchor && clue[anchor - before - 1] === text[offset - before - 1]) before++;
  while (anchor + after < clue.length && clue[anchor + after] === text[offset + after]) after++;
  // The end that two different words share, as "is" and "does" do, is chance.
  const startsInWord = [clue[anchor - before - 1], text[offset - before - 1]].every((one) => LETTER.test(one ?? ''));
  const chance = startsInWord ? clue.slice(anchor - before, anchor + after).search(/\P{L}|$/u) : 0;
  return before + after - chance;
}

/** Comments, minified code and lines without a string print nothing that a person could fix. */
function lineBonus(text: string, offset: number, clue: string): number {
  const before = text.slice(Math.max(0, offset - MAX_LINE_CHARACTERS), offset);
  const line =
    before.slice(before.lastIndexOf('\n') + 1) + text.slice(offset, offset + MAX_LINE_CHARACTERS).split('\n', 1)[0];
  if (line.length >= MAX_LINE_CHARACTERS || COMMENT.test(line) || !/['`]|echo /.test(line)) return -Infinity;
  return (WRITES.test(line) ? WRITE_BONUS : 0) + (line.includes(`'${clue}'`) ? WHOLE_STRING_BONUS : 0);
}

/** The one line that gives a tool this name. A name that several lines could define gets none. */
export function findDefinition(tool: string, files: SourceFile[]): Match | undefined {
  const name = literally(tool);
  const forms = [`(?:\\bname\\W{1,4}|[tT]ool\\(\\s*)["'\`]${name}["'\`]`, `\\b(?:def|fn) ${name}\\(`];
  const sources = files.filter(({ path, text }) => text.includes(tool) && !isBuilt(path));
  const linesOf = (form: string): Match[] =>
    sources.flatMap(({ path, text }) =>
      [...text.matchAll(new RegExp(form, 'g'))].flatMap(({ 0: found, index }) =>
        found.includes('==') ? [] : [{ file: path, line: text.slice(0, index + found.length).split('\n').length }],
      ),
    );
  const [only, another] = forms.map(linesOf).find((lines) => lines.length > 0) ?? [];
  return another ? undefined : only;
}
