import type { Code } from '../../model/codes.js';

/** The fixed text of a named program. To add one, add a row: its sample is its test. */
export interface KnownMessage {
  code: Code;
  /** `*` is a blank. `^` and `$` tie the text to the start or the end of a line. */
  text: string;
  /** The type or code of the exception that carries the message. With that exception, a match counts as a fact. */
  of?: string;
  /** Replaces the usual fix for that code. */
  remedy?: string;
  /** What that program really wrote. */
  sample: string;
}

export interface Writer {
  by: string;
  /** The id of the runtime that has to be involved, for texts that other programs could write too. */
  runtime?: string;
  messages: KnownMessage[];
}
