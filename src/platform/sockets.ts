import { readlinkSync } from 'node:fs';
import type { Address } from '../model/addresses.js';
import { REAL_DISK } from './disk.js';

export interface OpenSocket {
  state: 'listening' | 'connecting';
  address: Address;
}

const STATES: Record<string, OpenSocket['state']> = { '0A': 'listening', '02': 'connecting' };

/** The ports on which a process listens, and the connections that it is still making. Only Linux shows them. */
export function socketsOf(pid: number): OpenSocket[] {
  const inodes = new Set(openFilesOf(pid).flatMap((file) => /^socket:\[(\d+)/.exec(file)?.[1] ?? []));
  if (inodes.size === 0) return [];
  const rows = ['tcp', 'tcp6'].flatMap((table) => (REAL_DISK.read(`/proc/${pid}/net/${table}`) ?? '').split('\n'));
  return rows.flatMap((row) => {
    const [, local = '', remote = '', code = '', , , , , , inode = ''] = row.trim().split(/\s+/);
    const state = STATES[code];
    return state && inodes.has(inode) ? [{ state, address: decode(state === 'listening' ? local : remote) }] : [];
  });
}

export function openFilesOf(pid: number): string[] {
  return REAL_DISK.list(`/proc/${pid}/fd`).map((descriptor) => linkOf(`/proc/${pid}/fd/${descriptor}`));
}

/** The table gives each 32-bit word of an address in the machine's byte order. */
function decode(text: string): Address {
  const [hex = '', port = ''] = text.split(':');
  const bytes = Buffer.from(hex, 'hex').swap32();
  const long = `[${bytes.toString('hex').replace(/.{4}(?!$)/g, '$&:')}]`;
  return {
    host: bytes.length === 4 ? bytes.join('.') : new URL(`http://${long}`).hostname.slice(1, -1),
    port: Number.parseInt(port, 16),
  };
}

function linkOf(path: string): string {
  try {
    return readlinkSync(path);
  } catch {
    return '';
  }
}
