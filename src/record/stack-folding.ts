const KEPT_AT_EACH_END = 60;
const NUMBERS = /\d+/g;

/**
 * Keeps the last lines of some output, without letting a deep stack or a loop's prints crowd out the error above them:
 * a long run of frames, or of lines that differ only in numbers, loses its middle first.
 */
export function lastLines<Line>(lines: Line[], count: number, textOf: (line: Line) => string): Line[] {
  if (lines.length <= count) return lines;
  const kept: Line[] = [];
  let frames: Line[] = [];
  let below = '';
  const keepFrames = (): void => {
    if (frames.length > 2 * KEPT_AT_EACH_END) frames.splice(KEPT_AT_EACH_END, frames.length - 2 * KEPT_AT_EACH_END);
    kept.push(...frames);
    frames = [];
  };
  for (let at = lines.length - 1; at >= 0 && kept.length < count; at--) {
    const line = lines[at] as Line;
    const text = textOf(line);
    if (isFrame(text, below) || areAlike(text, below)) frames.push(line);
    else {
      keepFrames();
      kept.push(line);
    }
    below = text;
  }
  keepFrames();
  return kept.slice(0, count).reverse();
}

function areAlike(text: string, below: string): boolean {
  return text.replace(NUMBERS, '') === below.replace(NUMBERS, '');
}

/**
 * Runtimes indent their frames. Go indents only the file under each function, and lists one goroutine after another.
 */
function isFrame(text: string, below: string): boolean {
  return /^(?:\s|$|#\d+ |goroutine \d)/.test(text) || (/^\t\S+\.(?:go|s):\d/.test(below) && !text.includes(': '));
}
