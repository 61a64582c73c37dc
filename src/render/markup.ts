import { visibleLines } from '../text/visible.js';

/** Makes text safe in XML and HTML, as content or as a quoted attribute. */
export function escapeMarkup(text: string): string {
  return visibleLines(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
