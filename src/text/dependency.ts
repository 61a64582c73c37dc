// The build replaces this file with one that loads its own copies. scripts/vendor.js lists them.
import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

/** Loads a library at its first use, for one that is slow to load and seldom needed. */
export function loadDependency<Library>(name: string): Library {
  return require(name);
}

/** The path of a data file of a library. */
export function dependencyFile(name: string): string {
  return require.resolve(name);
}
