const HEADER = /^\s*Content-(?:Length: ?\d+|Type: ?application\/[\w.+-]*json[^\r\n]*)\s*$/i;

/** Whether a line is a header of the Language Server Protocol's framing. */
export function isFramingHeader(bytes: Buffer): boolean {
  // Two cheap tests spare most lines from being decoded. Setting bit 0x20 makes an ASCII letter lower case.
  const hasHeaderLength = bytes.length > 14 && bytes.length < 100;
  const startsWithC = ((bytes[0] ?? 0) | 0x20) === 0x63;
  return hasHeaderLength && startsWithC && HEADER.test(bytes.toString('latin1'));
}
