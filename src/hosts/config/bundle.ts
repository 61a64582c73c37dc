import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { unzipSync } from 'fflate';
import { removeIfPossible } from '../../platform/clean-up.js';
import { readInput } from '../../platform/read-input.js';
import { formatSize, MIB, plural } from '../../text/format.js';
import { messageOf, UsageError } from '../../text/usage-error.js';
import { isWithin } from '../common.js';

const MAX_BUNDLE_BYTES = 256 * MIB;
const MAX_UNPACKED_BYTES = 1024 * MIB;
const MAX_FILES = 100_000;

/** Unpacks an extension's bundle into a folder that lasts until we exit, and gives the path of its manifest. */
export function unpackBundle(path: string): string {
  const files = unzip(path);
  if (!files['manifest.json']) throw new UsageError(`${path} is no bundle: it has no manifest.json at its top`);
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'mcp-doctor-bundle-')));
  process.once('exit', () => removeIfPossible(folder));
  for (const [name, bytes] of Object.entries(files)) {
    const file = resolve(folder, name.replaceAll('\\', '/'));
    if (!isWithin(file, folder))
      throw new UsageError(`${path} was not checked: its file ${name} would lie outside its folder`);
    const isFolder = /[/\\]$/.test(name);
    mkdirSync(isFolder ? file : dirname(file), { recursive: true });
    // The zip library gives no file modes or links. Every file is executable, since a bundle may hold a program.
    if (!isFolder) writeFileSync(file, bytes, { mode: 0o700 });
  }
  return join(folder, 'manifest.json');
}

function unzip(path: string): Record<string, Uint8Array> {
  const zip = readInput(path, 'bundle', MAX_BUNDLE_BYTES);
  let [count, bytes] = [0, 0];
  try {
    // The first pass only adds up the sizes, and no file is unpacked past the size that it declares.
    unzipSync(zip, {
      filter({ originalSize, size }) {
        bytes += Math.max(originalSize, size);
        if (++count > MAX_FILES || bytes > MAX_UNPACKED_BYTES)
          throw new Error(`it holds more than ${plural(MAX_FILES, 'file')} or ${formatSize(MAX_UNPACKED_BYTES)}`);
        return false;
      },
    });
    return unzipSync(zip);
  } catch (error) {
    throw new UsageError(`cannot unpack ${path}: ${messageOf(error)}`);
  }
}
