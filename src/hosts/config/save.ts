import { accessSync, closeSync, constants, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { writeWholeFile } from '../../platform/write-file.js';

import { messageOf, UsageError } from '../../text/usage-error.js';
import type { ConfigDocument } from './document.js';

const PART_BYTES = 32 * 1024;

/** Writes a config file, unless it has changed since it was read. */
export function saveConfig({ path, text: read }: Pick<ConfigDocument, 'path' | 'text'>, text: string): void {
  try {
    if (!holds(path, read)) throw new Error('it changed while it was being edited. Try again.');
    // A rename would replace even a file that was made read-only on purpose.
    accessSync(path, constants.W_OK);
    writeWholeFile(path, Buffer.from(text));
  } catch (error) {
    throw new UsageError(`cannot write ${path}: ${messageOf(error)}`);
  }
}

/** Compares part by part, as one more copy of a large file would cost three times its size. */
function holds(path: string, text: string): boolean {
  const bytes = Buffer.alloc(PART_BYTES);
  const decoder = new StringDecoder();
  const descriptor = openSync(path, 'r');
  try {
    let at = 0;
    for (let size = readSync(descriptor, bytes); size > 0; size = readSync(descriptor, bytes)) {
      const part = decoder.write(bytes.subarray(0, size));
      if (text.slice(at, at + part.length) !== part) return false;
      at += part.length;
    }
    return at === text.length && decoder.end() === '';
  } finally {
    closeSync(descriptor);
  }
}
