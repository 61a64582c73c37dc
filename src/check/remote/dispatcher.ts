import tls from 'node:tls';
import { EnvHttpProxyAgent } from 'undici';
import type { HttpFault } from '../../model/http.js';
import type { Remote } from '../../platform/child.js';
import { REAL_DISK } from '../../platform/disk.js';
import type { Environment } from '../../text/secrets.js';

/** Where Linux and macOS keep the system's CA certificates, for a Node that cannot ask for them. */
const SYSTEM_BUNDLES = ['/etc/ssl/certs/ca-certificates.crt', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/ssl/cert.pem'];

/** Connects as the host would: through the proxies of its environment, and trusting the authorities that it trusts. */
export function dispatcherFor({ trustsSystem }: Remote, env: Environment): EnvHttpProxyAgent {
  const files = [env.NODE_EXTRA_CA_CERTS ?? env.SSL_CERT_FILE ?? '', ...(trustsSystem ? SYSTEM_BUNDLES : [])];
  const { getCACertificates } = tls as { getCACertificates?(type: string): string[] };
  const extra = [
    ...files.flatMap((file) => REAL_DISK.read(file) ?? []),
    ...((trustsSystem && getCACertificates?.('system')) || []),
  ];
  const trust = extra.length > 0 ? { ca: [...tls.rootCertificates, ...extra] } : {};
  // The check keeps its own time, so the library's limits are off.
  return new EnvHttpProxyAgent({
    httpProxy: proxyIn(variable(env, 'http_proxy')?.value)?.href ?? '',
    httpsProxy: proxyIn(variable(env, 'https_proxy')?.value)?.href ?? '',
    noProxy: variable(env, 'no_proxy')?.value ?? '',
    connect: trust,
    requestTls: trust,
    headersTimeout: 0,
    bodyTimeout: 0,
  });
}

/** The proxy variable that applies to this address. The result has no `proxy` if we cannot use the value. */
export function proxyFor(url: URL, env: Environment): Pick<HttpFault, 'proxy' | 'proxyVariable'> {
  const isExempt = variable(env, 'no_proxy')
    ?.value.split(/[\s,]+/)
    .some((rule) => exempts(rule, url));
  const found = (url.protocol === 'https:' && variable(env, 'https_proxy')) || variable(env, 'http_proxy');
  return isExempt || !found ? {} : { proxy: proxyIn(found.value)?.host, proxyVariable: found.name };
}

/** undici makes the request and does not say which way it went, so this reads a NO_PROXY rule as undici does. */
function exempts(rule: string, { protocol, hostname, port }: URL): boolean {
  const [, domain = '', onlyPort] = /^(?:\*?\.)?(.*?)(?::(\d+))?$/.exec(rule.toLowerCase()) ?? [];
  const isPortExempt = onlyPort === undefined || onlyPort === (port || (protocol === 'https:' ? '443' : '80'));
  return rule === '*' || (isPortExempt && `.${hostname}`.endsWith(`.${domain}`));
}

function variable(env: Environment, lowerCase: string): { name: string; value: string } | undefined {
  const name = [lowerCase, lowerCase.toUpperCase()].find((one) => env[one]);
  return name ? { name, value: env[name] as string } : undefined;
}

/** curl and Python take a proxy with no scheme for an HTTP one. */
function proxyIn(value = ''): URL | undefined {
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}
