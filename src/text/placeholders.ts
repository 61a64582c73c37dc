// Values that a README gives for its reader to replace.

const NOUN = 'api|key|token|secret|pass(?:word)?|user(?:name)?|url|host|id|name|path|dir(?:ectory)?|domain|email|value';
const MARKS = [
  /(?:^|:\/\/|@)(?:[\w-]+\.)*example\.(?:com|org|net)(?:[:/]|$)/i,
  /<[a-z][\w ./|-]{1,80}>|^\[[a-z][a-z _-]{3,60}\]$/i,
  /(?:^|[/\\])(?:path|absolute)[/\\_-](?:to|path)(?:[/\\_-]|$)/i,
  /^(?:[A-Z]:)?[/\\]+(?:Users|home)[/\\]+(?:user_?name|your\w*|you)(?:[/\\]|$)/i,
  /(?:^|[/\\:@={[])your[-_.][\w.-]|^your(?: \w+){1,5}$/i,
  new RegExp(`(?:^|[-_ ])your[-_ ]?(?:[a-z]+[-_ ]){0,3}(?:${NOUN})(?![a-z])|(?:${NOUN})[-_ ](?:goes[-_ ])?here$`, 'i'),
  /^(?:replace|insert|fill)[-_ ]?(?:me|this|in|with\b.{0,60})$|^(?:\w{1,10}[-_]){0,2}(?:x{5,}|\.{3})$/i,
];
/** Markup, an expression or a sentence may hold the same marks without being a placeholder. */
const NOT_A_VALUE = /<\/|\(\?P?<|[\n;]|(?:\S+ ){7}/;
const VARIABLE_NAME = /^(?:[A-Z][A-Z\d]{0,20}_){1,6}(?:KEY|TOKEN|SECRET|PASSWORD|URL|URI|ID|HOST|PATH)$/;
/** Such a field takes the name of a variable. */
const TAKES_A_NAME = /^-e$|env|var|name|pass-?through|allow|header|prefix/i;

/** `field` is the variable or the option that has this value, if there is one. */
export function isPlaceholder(value: string, field: string | undefined): boolean {
  if (/^<[~.]?(?:\/[\w .-]+){2,}\/?>$/.test(value) || (value === field && value.includes('_'))) return true;
  if (VARIABLE_NAME.test(value)) return field !== undefined && !TAKES_A_NAME.test(field);
  return value.length < 500 && !NOT_A_VALUE.test(value) && MARKS.some((mark) => mark.test(value));
}

/** The parts of an address, a header or a list of options. A path is one part. */
const PART = /<[^<>]+>|[^\s:/@?&=;,]+/g;

/**
 * Where the first placeholder stands in a value.
 * Unless it is a part with other text around it, that is the whole value.
 */
export function placeholderSpan(value: string): [start: number, end: number] {
  const isMarked = ({ 0: part }: RegExpMatchArray): boolean => part.startsWith('<') || isPlaceholder(part, 'part');
  const isCompound = /:\/\/|^[\w-]+: |^(?:Bearer|Basic|Token) |<.+>/i.test(value);
  const part = isCompound ? [...value.matchAll(PART)].find(isMarked) : undefined;
  return part ? [part.index, part.index + part[0].length] : [0, value.length];
}
