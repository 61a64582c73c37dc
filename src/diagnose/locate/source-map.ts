import { basename, dirname, resolve } from 'node:path';
import { unescape as decoded } from 'node:querystring';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { AnyMap, LEAST_UPPER_BOUND, originalPositionFor } from '@jridgewell/trace-mapping';
import type { Frame } from '../../model/events.js';
import { isBuilt, type Project } from './project.js';

const MAX_CALL_LINES = 20;

/** The line that a compiled one was made from: by its source map, or else by its text. */
export function originalOf(frame: Frame, project: Project): (Frame & { isGuess?: boolean }) | undefined {
  const text = /\.[cm]?js$/.test(frame.file) ? project.disk.read(frame.file) : undefined;
  return text === undefined ? undefined : (byMap(frame, text, project) ?? byText(frame, text, project));
}

function byMap({ file, line, column = 1 }: Frame, text: string, project: Project): Frame | undefined {
  const mark = 'sourceMappingURL=';
  const at = text.lastIndexOf(mark);
  const url = at === -1 ? `${basename(file)}.map` : (text.slice(at + mark.length).split(/\s/, 1)[0] ?? '');
  const isInline = url.startsWith('data:');
  const path = isInline ? file : resolve(dirname(file), at === -1 ? url : decoded(url));
  const json = isInline ? Buffer.from(url.slice(url.indexOf(',') + 1), 'base64').toString() : project.disk.read(path);
  try {
    const map = new AnyMap(json ?? '', pathToFileURL(path).href);
    const [place] = ([undefined, LEAST_UPPER_BOUND] as const)
      .map((bias) => originalPositionFor(map, { line, column: column - 1, bias }))
      .filter(({ source }) => source !== null);
    const source = fileURLToPath(place?.source ?? '');
    return place?.line && (project.read(source) || project.packageOf(source))
      ? { file: source, line: place.line }
      : undefined;
  } catch {
    return undefined;
  }
}

function byText({ file, line }: Frame, text: string, project: Project): (Frame & { isGuess: true }) | undefined {
  const bare = (code: string): string => code.replace(/[\s;,]/g, '').replaceAll('"', "'");
  const wanted = bare(text.split('\n')[line - 1] ?? '');
  const name = basename(file).replace(/js$/, 'ts');
  const source = project
    .files()
    .find(({ path }) => basename(path) === name && (isBuilt(file) || dirname(path) === dirname(file)));
  const lines = source?.text.split('\n').map(bare) ?? [];
  // The compiler puts a call of several lines on one.
  const beginsCall = (one: string, at: number): boolean =>
    one !== '' &&
    wanted.startsWith(one) &&
    lines
      .slice(at, at + MAX_CALL_LINES)
      .join('')
      .startsWith(wanted);
  const at = lines.findIndex(beginsCall);
  return source && at !== -1 ? { file: source.path, line: at + 1, isGuess: true } : undefined;
}
