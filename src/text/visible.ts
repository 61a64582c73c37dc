// Controls, zero-width and direction marks, line separators, lone surrogates and non-characters.
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\ufffe\uffff]/gu;
const SHORT_ESCAPES: Record<string, string> = { '\n': '\\n', '\r': '\\r', '\t': '\\t' };

/** Spells out every character that a terminal would hide or obey. The result is one line. */
export function visible(text: string): string {
  return text.replace(INVISIBLE, spell);
}

/** As `visible`, but line ends and tabs keep their meaning. */
export function visibleLines(text: string): string {
  return text
    .replaceAll('\r\n', '\n')
    .replace(INVISIBLE, (character) => (character === '\n' || character === '\t' ? character : spell(character)));
}

function spell(character: string): string {
  const point = character.codePointAt(0) ?? 0;
  const hex = point.toString(16);
  if (point > 0xffff) return `\\u{${hex}}`;
  return SHORT_ESCAPES[character] ?? (point > 0xff ? `\\u${hex.padStart(4, '0')}` : `\\x${hex.padStart(2, '0')}`);
}
