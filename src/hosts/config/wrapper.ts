import { existsSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { ownCommand } from '../../platform/installation.js';
import { type ProxyOptions, readProxyFlags } from '../../proxy/options.js';
import { baseName } from '../../text/format.js';
import { type Entry, wordsOf } from './entries.js';

/** The proxy's words at the start of an entry's command. */
export interface Wrapper {
  /** What starts mcp-doctor, such as Node and a script. */
  launcher: string[];
  /** An `env NAME=VALUE` among those words, which is the server's too. */
  settings: string[];
  options: ProxyOptions;
  /** How many words the wrapper takes, with the `--`. */
  length: number;
}

const OUR_NAME = /^mcp-(?:stdio-)?doctor(?:@.*|\.cmd|\.exe)?$/;
const SCRIPT = /(?:^|[/\\])dist[/\\]cli\.js$/;
const LAUNCHER_WORD = /^(?:(?:node|nodejs|npx|bunx|pnpm|dlx|env|cmd)(?:\.exe|\.cmd)?|c|-.+)$/;
const SETTING = /^\w+=/;

/** Recognises the proxy in a command, whether `wrap` or a person put it there. */
export function findWrapper(words: string[]): Wrapper | undefined {
  const dashes = words.indexOf('--');
  const at = words.findIndex(
    (word, index) =>
      !LAUNCHER_WORD.test(baseName(word)) &&
      !SETTING.test(word) &&
      word !== process.execPath &&
      !/^(?:-p|--package)$/.test(words[index - 1] ?? '') &&
      !word.startsWith('--package='),
  );
  const settings = words.slice(0, at).filter((word) => SETTING.test(word));
  if (at === -1 || dashes <= at || dashes === words.length - 1) return undefined;
  const flags = words.slice(at + 1, dashes);
  const options = readProxyFlags(flags);
  return options && isOurs(words[at] ?? '', flags)
    ? {
        launcher: words.slice(0, at + 1),
        settings: settings.length > 0 ? ['env', ...settings] : [],
        options,
        length: dashes + 1,
      }
    : undefined;
}

/** The path of this wrapper that no longer exists, if one does not. */
export function stalePathOf({ launcher }: Wrapper): string | undefined {
  return launcher.find((word) => isAbsolute(word) && word !== '/c' && !existsSync(word));
}

/** A checkout can have any name, so there the script is known by the flags that follow it. */
function isOurs(program: string, flags: string[]): boolean {
  if (OUR_NAME.test(baseName(program)) || program === ownCommand()[1]) return true;
  const hasOurFlags = flags[0] === 'proxy' || flags.includes('--tell-client');
  return SCRIPT.test(program) && (hasOurFlags || /mcp-(?:stdio-)?doctor/.test(program));
}

export function wrapperOf(entry: Entry): Wrapper | undefined {
  const words = wordsOf(entry);
  return Array.isArray(words) ? findWrapper(words) : undefined;
}

export function hasRepair(entry: Entry): boolean {
  return wrapperOf(entry)?.options.repair === true;
}
