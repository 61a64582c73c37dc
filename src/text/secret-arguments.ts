import { baseName } from './format.js';
import { isSecretUnder } from './secret-names.js';
import { isBareToken, isPlaceholderOrPath, looksGenerated, looksRandom } from './secret-values.js';

const USER_FLAG = /^(?:-u|--user(?:name)?)$/i;
/** For these launchers, -p is a package, a project or a Python version. */
const LAUNCHER = /^(?:npx|bunx|uvx|dlx|exec|run|compose|mkdir)$/;

/** The end of this word that is a secret: `--token X`, `--token=X`, `API_KEY=X`, `X-Api-Key: X` or `-u me:X`. */
export function secretIn(command: readonly string[], at: number): string {
  const secret = valueOfFlag(command, at) ?? endAfterLabel(command[at] ?? '');
  return isPlaceholderOrPath(secret) ? '' : secret;
}

function valueOfFlag(command: readonly string[], at: number): string | undefined {
  const [word = '', flag = ''] = [command[at], command[at - 1]];
  const isKeyLike = /^[\w+=-]+$/.test(word) && !word.startsWith('--') && looksGenerated(word);
  if (!/^--?[\w-]+$/.test(flag) || flag.startsWith('--no-') || word.startsWith('-')) {
    // As in `--header X-Api-Key VALUE`. After `-e API_KEY` comes an image, so the value must look like a key.
    return isKeyLike && /^[\w-]+$/.test(flag) && isSecretUnder(flag, word) ? word : undefined;
  }
  if (isSecretUnder(flag, word) || (/^-[aktsw]$/i.test(flag) && isKeyLike)) return word;
  if (/^-p$/i.test(flag)) return isPassword(command, at) ? word : undefined;
  if (flag === '-b' && /^[\w.-]+=./.test(word)) return word;
  return USER_FLAG.test(flag) ? /^[^:/]+:(?!\d+$|\/\/)(.+)/.exec(word)?.[1] : undefined;
}

/** -p is as often a port, a package or a profile. */
function isPassword(command: readonly string[], at: number): boolean {
  const word = command[at] ?? '';
  if (/^[\d.:]+(?:\/\w+)?$/.test(word)) return false;
  if (looksLikePassword(word)) return true;
  const owner = command.slice(Math.max(0, at - 8), at).findLast((earlier) => !earlier.startsWith('-')) ?? '';
  if (LAUNCHER.test(baseName(owner))) return false;
  const hasUser = [at - 5, at - 3, at + 1].some((near) => USER_FLAG.test(command[near] ?? ''));
  return hasUser || baseName(owner) === 'sshpass' || (/^[a-z\d]{6,}$/i.test(word) && /\d/.test(word));
}

function endAfterLabel(word: string): string {
  const glued = /^-p=?([^=]+)$/.exec(word)?.[1];
  if (glued && looksLikePassword(glued)) return glued;
  const [, name = '', value = ''] = /^(?:--?[\w-]+=)??([\w.-]+)(?:=|: ?)(.*)$/s.exec(word) ?? [];
  if (isSecretUnder(name, value)) return value;
  const bare = word.replace(/^[\w-]+=(?=.{16})/, '');
  if (bare !== word && /^[\w-]+[=:]/.test(bare)) return endAfterLabel(bare);
  // No commit hash has 32 digits, and many keys do.
  return isBareToken(bare) || /^[\da-f]{32}$/.test(word) ? bare : '';
}

function looksLikePassword(word: string): boolean {
  const kinds = [/[a-z]/, /[A-Z]/, /\d/, /[!#$%&*+?^]/].filter((kind) => kind.test(word)).length;
  const isMixed = kinds >= 3 || looksRandom(word) || (/^\w+$/.test(word) && looksGenerated(word));
  return word.length >= 6 && isMixed && !/[/\\:]|@\d/.test(word);
}
