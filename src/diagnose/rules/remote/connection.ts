// The name, the connection and TLS.

import { isOnThisMachine, parseAddress } from '../../../model/addresses.js';
import type { Evidence } from '../../../model/evidence.js';
import { isCertificateError, isNotTls } from '../../../model/http.js';
import type { RemoteCause, RemoteFacts } from './remote-cause.js';
import { addressField, addressOf, helpedBy, useOtherAddress, withQuote } from './remote-cause.js';

const isLocal = ({ fault }: RemoteFacts): boolean =>
  isOnThisMachine(parseAddress(fault.proxy ?? URL.parse(fault.url)?.host ?? ''));
const errnoIs =
  (...names: string[]) =>
  ({ fault }: RemoteFacts): Evidence | undefined =>
    names.includes(fault.errno ?? '') ? fault : undefined;

export const CONNECTION_CAUSES: RemoteCause[] = [
  {
    code: 'unusable-proxy',
    verdict: 'inconclusive',
    meaning: 'A variable names a proxy that a check cannot use, so it sent nothing.',
    remedy: 'Give that variable an http:// or https:// address, or name the server in NO_PROXY.',
    shownBy: ({ fault }) => fault.proxyVariable !== undefined && !fault.proxy && fault,
    says: ({ fault }) => `nothing was sent: ${fault.proxyVariable} names no HTTP proxy`,
  },
  {
    code: 'no-such-host',
    verdict: 'unreachable',
    meaning: "The name in the server's address does not resolve.",
    remedy: 'Correct the name in the address. If it is right, connect to the network or VPN that it belongs to.',
    shownBy: errnoIs('ENOTFOUND'),
    says: (facts) => `the name ${addressOf(facts)} does not resolve`,
    fix: (facts) =>
      `Correct the name in ${facts.fault.proxyVariable ?? addressField(facts)}. If it is right, connect to the network or VPN that it belongs to.`,
  },
  {
    code: 'connection-refused',
    verdict: 'unreachable',
    meaning: "Nothing listens at the server's address.",
    remedy: 'Correct the host and port in the address. If they are right, the service is down.',
    shownBy: errnoIs('ECONNREFUSED'),
    says: (facts) => `nothing listens at ${addressOf(facts)}`,
    fix(facts) {
      if (facts.fault.proxy) return `Start that proxy, or correct ${facts.fault.proxyVariable} or NO_PROXY.`;
      return isLocal(facts)
        ? `Start the server that should listen at ${addressOf(facts)}: a host does not start one that has a URL. Or correct the port.`
        : `Correct the host and port in ${addressField(facts)}. If they are right, the service is down.`;
    },
  },
  {
    code: 'other-ip-family',
    verdict: 'unreachable',
    meaning: 'The server listens only on IPv4 or only on IPv6, and the entry names the other.',
    remedy: 'Use the address on which it listens.',
    shownBy: (facts) => helpedBy('hostname', facts),
    says: (facts) => `nothing listens at ${addressOf(facts)}, and a server answers at ${facts.retrial.address?.url}`,
    fix: useOtherAddress,
  },
  {
    code: 'wrong-scheme',
    verdict: 'http-error',
    meaning: 'The entry says http:// where the server wants TLS, or https:// where it has none.',
    remedy: 'Use the other scheme.',
    shownBy: (facts) => helpedBy('scheme', facts),
    says: ({ retrial: { address }, fault }) =>
      address?.scheme === 'https'
        ? `the server wants TLS, and the entry has ${fault.url}`
        : `the server speaks plain HTTP, and the entry has ${fault.url}`,
    fix: useOtherAddress,
  },
  {
    code: 'tls-failed',
    verdict: 'unreachable',
    meaning: 'The TLS handshake with the server failed.',
    remedy:
      "If the certificate is your own or your company's, name its authority's file in NODE_EXTRA_CA_CERTS where the host starts. Otherwise its owner has to renew it.",
    shownBy: ({ fault }) =>
      (isCertificateError(fault) || isNotTls(fault) || /TLS|SSL/.test(fault.errno ?? '')) && fault,
    says: (facts) => `TLS with ${addressOf(facts)} failed (${facts.fault.errno})`,
    fix(facts) {
      const { errno, bridgeAt } = facts.fault;
      if (isNotTls(facts.fault))
        return `That port does not speak TLS. Correct the port in ${addressField(facts)}, or use http:// if the network is your own.`;
      if (errno === 'CERT_HAS_EXPIRED')
        return "The server's owner has to renew its certificate. If it is valid, correct this machine's clock.";
      if (errno === 'ERR_TLS_CERT_ALTNAME_INVALID')
        return `The certificate is for another name. Put that name in ${addressField(facts)}, or have its owner add this one.`;
      const place = bridgeAt === undefined ? 'where the host starts' : 'under "env" in the entry';
      return isCertificateError(facts.fault)
        ? `If the certificate is your own or your company's, name its authority's file in NODE_EXTRA_CA_CERTS ${place}. Otherwise its owner has to send the whole chain.`
        : "The server's owner has to look at its TLS settings.";
    },
  },
  {
    code: 'no-answer',
    verdict: 'unreachable',
    meaning: "The server's address gave no HTTP response.",
    remedy: 'Check the address, and any firewall, proxy or VPN on the way to it.',
    shownBy: ({ fault }) => fault.step === 'connection' && fault,
    says: (facts) =>
      facts.fault.errno === 'ETIMEDOUT'
        ? `there is no answer from ${addressOf(facts)}`
        : withQuote(`the connection to ${addressOf(facts)} failed`, facts.fault),
    details: { isFallback: true },
  },
];

/** The docs have this code's entry with the rules for a local server. */
export const OFFLINE: RemoteCause = {
  code: 'no-network',
  verdict: 'unreachable',
  meaning: 'This machine, or its name service, has no connection.',
  remedy: 'Connect to the network. Behind a proxy, set HTTPS_PROXY where the host starts.',
  shownBy(facts) {
    const hasNoNetwork = facts.run.latest('settings')?.isOffline === true || errnoIs('EAI_AGAIN', 'ENETUNREACH')(facts);
    return facts.fault.errno !== undefined && !isLocal(facts) && hasNoNetwork && facts.fault;
  },
  says: (facts) => `there is no network to reach ${addressOf(facts)}`,
  details: { explains: ['no-such-host'] },
};
