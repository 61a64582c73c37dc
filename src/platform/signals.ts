import { constants } from 'node:os';
import { statOf } from './processes.js';

const FIRST_REAL_TIME = 32;

/** A signal that Node has no name for goes by its number, as SIG34 does. */
export function signalNumber(name: string): number {
  return constants.signals[name as NodeJS.Signals] ?? Number(name.slice('SIG'.length));
}

/**
 * Node reports death by a real-time signal as status 0. Linux shows the truth until Node collects the process, and a
 * dying process's pipes end just before that.
 */
export function realTimeSignalOf(pid: number): string | undefined {
  const number = (statOf(pid)?.exitStatus ?? 0) & 0x7f;
  return number >= FIRST_REAL_TIME ? `SIG${number}` : undefined;
}
