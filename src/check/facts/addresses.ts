import { connect } from 'node:net';
import { networkInterfaces } from 'node:os';
import type { Address } from '../../model/addresses.js';
import { addressesIn, addressText } from '../../model/addresses.js';
import type { Attempt, Setting } from '../../model/events.js';
import { fieldName } from '../../model/fields.js';
import { CHECK } from '../../model/timing.js';

const ADDRESSES_TRIED = 4;

/** Opens and closes a connection to each address in the entry, for a server that no hook watches. It sends nothing. */
export function tryEntryAddresses(settings: Setting[]): Promise<Attempt[]> {
  // A bare --host or HOST is where the server itself would listen.
  const isOwn = ({ field }: Setting): boolean =>
    /^(?:--)?(?:host|addr(?:ess)?|(?:mcp|listen|bind|server)[-_].*)$/i.test(fieldName(field) ?? '');
  const addresses = addressesIn(settings).filter(
    ({ port, heldBy }) => port && port < 2 ** 16 && !heldBy.some((one) => isOwn(one) || one.isPlaceholder),
  );
  return Promise.all(addresses.slice(0, ADDRESSES_TRIED).map(tryAddress));
}

export function isOffline(): boolean {
  return Object.values(networkInterfaces())
    .flat()
    .every((one) => one?.internal);
}

function tryAddress({ host, port = 0 }: Address): Promise<Attempt> {
  return new Promise((resolve) => {
    const socket = connect({ host, port, timeout: CHECK.shortestTrial });
    const end = (outcome: string): void => {
      socket.destroy();
      resolve({ kind: 'connection', subject: addressText({ host, port }), outcome, isOurs: true });
    };
    socket.on('connect', () => end('ok')).on('timeout', () => end('ETIMEDOUT'));
    socket.on('error', (error: NodeJS.ErrnoException) => end(error.code ?? 'UNKNOWN'));
  });
}
