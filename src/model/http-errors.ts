// What the code of a failed connection says about TLS.
import type { HttpFault } from './events.js';

export function isCertificateError(fault: Pick<HttpFault, 'errno'> | undefined): boolean {
  return ['CERT', 'SIGNATURE', 'ISSUER'].some((part) => fault?.errno?.includes(part));
}

/** The other side answered a TLS greeting with something else. */
export function isNotTls({ errno }: Pick<HttpFault, 'errno'>): boolean {
  return ['WRONG_VERSION', 'PACKET_LENGTH', 'EPROTO'].some((part) => errno?.includes(part));
}
