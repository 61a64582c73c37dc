import { useShell } from '../text/shell.js';
import type { Platform } from './platform.js';
import { posix } from './posix.js';
import { windows } from './windows.js';

export function platformNamed(name: NodeJS.Platform): Platform {
  return name === 'win32' ? windows : posix;
}

export const platform = platformNamed(process.platform);

/** Each entry point calls this, so that the commands which we suggest are quoted for the user's shell. */
export function useUsersShell(): void {
  useShell(platform.shellOf(process.env));
}
