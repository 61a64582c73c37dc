/**
 * Windows PowerShell writes UTF-16, with a byte order mark. `start` holds the first bytes, if these are a later part.
 */
export function decodeText(bytes: Buffer, start = bytes): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[start.toString('hex', 0, 2)];
  return new TextDecoder(encoding).decode(bytes);
}
