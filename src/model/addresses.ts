import type { Setting } from './events.js';
import { fieldName } from './fields.js';
import type { AddressChange } from './http.js';

export interface Address {
  host: string;
  port?: number;
}

const USUAL_PORTS: Record<string, number> = {
  http: 80,
  ws: 80,
  https: 443,
  wss: 443,
  postgres: 5432,
  postgresql: 5432,
  mysql: 3306,
  mariadb: 3306,
  redis: 6379,
  rediss: 6379,
  mongodb: 27017,
  amqp: 5672,
  bolt: 7687,
  neo4j: 7687,
};
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1?|0\.0\.0\.0)$/;

/** Reads `host:port`, a bare host or a socket's path. */
export function parseAddress(text: string): Address {
  const [, host = text, port] = /^\[?(.*?)\]?:(\d{1,5})$/.exec(text) ?? [];
  return { host, port: port ? Number(port) : undefined };
}

export function addressText({ host, port }: Address): string {
  return port === undefined ? host : `${host.includes(':') ? `[${host}]` : host}:${port}`;
}

export function isOnThisMachine({ host }: Address): boolean {
  return LOOPBACK.test(host) || host.startsWith('/');
}

/** The addresses that an entry names, each with the settings that hold it: a URL, or a host and its port. */
export function addressesIn(settings: Setting[]): (Address & { heldBy: Setting[] })[] {
  const nameOf = ({ field }: Setting): string => fieldName(field)?.toLowerCase() ?? '';
  return settings.flatMap((setting) => {
    const [, scheme = '', authority] =
      /^(?:jdbc:)?([a-z\d]+)(?:\+\w+)?:\/\/(?:[^/?#]*@)?([^/?#;,]+)/i.exec(setting.value) ?? [];
    const stem = /^(.*?)(?:host(?:name)?|server|addr(?:ess)?)$/.exec(nameOf(setting))?.[1];
    if (!authority && (stem === undefined || !/^[\w.:[\]-]+$/.test(setting.value))) return [];
    const { host, port } = parseAddress(authority ?? setting.value);
    const portSetting = authority || port ? undefined : settings.find((other) => nameOf(other) === `${stem}port`);
    return {
      host,
      port: port ?? (Number(portSetting?.value) || USUAL_PORTS[scheme]),
      heldBy: [setting, ...(portSetting ? [portSetting] : [])],
    };
  });
}

/** The settings that hold an address. A server may have resolved its host's name, so the port alone can tell. */
export function settingsHolding(address: Address, settings: Setting[]): Setting[] {
  const named = addressesIn(settings);
  const isSameHost = (one: Address): boolean =>
    one.host.toLowerCase() === address.host.toLowerCase() || (isOnThisMachine(one) && isOnThisMachine(address));
  const fits = (one: Address): boolean =>
    isSameHost(one) && (one.port === undefined || address.port === undefined || one.port === address.port);
  const byPort = settings.filter(({ value }) => value === String(address.port));
  const found = named.filter(fits).flatMap(({ heldBy }) => heldBy);
  return found.length > 0 ? found : byPort;
}

export function withAddress(url: string, { scheme, hostname, path }: AddressChange): string {
  const [, start = '', authority = '', ownPath = '', rest = ''] =
    /^(\w+:\/\/)?((?:\$?\{[^}]*\}|[^/?#])*)([^?#]*)(.*)/s.exec(url) ?? [];
  const host = hostname ? authority.replace(/^(?:\[.*\]|[^:$]+)/, hostname) : authority;
  return `${scheme && start ? `${scheme}://` : start}${host}${path ?? ownPath}${rest}`;
}

/** Reads `Name: value`. */
export function parseHeader(text: string): [name: string, value: string] | undefined {
  const [, name, value = ''] = /^([\w-]+): *([ -~]*)$/.exec(text) ?? [];
  return name ? [name, value] : undefined;
}
