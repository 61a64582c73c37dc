import { MIB } from '../text/format.js';

/** A longer line is forwarded but not inspected. */
export const MAX_LINE_BYTES = 48 * MIB;
/** A longer message is validated without building its values, which can take twenty times its size. */
export const MAX_PARSED_BYTES = 2 * MIB;
/** Nesting that the scanner follows. */
export const MAX_DEPTH = 200_000;
/** Messages that are cut out of one line. */
export const MAX_MESSAGES_PER_LINE = 10_000;
/** Lines that one piece of multi-line JSON may span. */
export const MAX_JSON_LINES = 200_000;
