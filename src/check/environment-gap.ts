import { delimiter } from 'node:path';
import type { EnvironmentGap } from '../model/events.js';
import { CHECK } from '../model/timing.js';
import { isSecretUnder } from '../text/secret-names.js';
import type { Environment } from '../text/secrets.js';
import { type Conditions, tryHandshake } from './experiments.js';
import type { CheckTarget } from './target.js';

type Works = (items: string[]) => Promise<boolean>;

/** These say where programs and libraries are. No other value of the terminal's is ever lent to a server. */
const TOOLCHAIN =
  /^(?:PATH|LANG|LC_(?:ALL|CTYPE)|(?:LD_|DYLD_)LIBRARY_PATH|(?:PYTHON|NODE_|GO|CLASS|GEM_)PATH|VIRTUAL_ENV|CONDA_PREFIX|(?:JAVA|GEM|CARGO|RUSTUP|VOLTA|PNPM|PYTHON)_?HOME|(?:PYENV|RBENV|DOTNET|GO)_?ROOT|(?:PYENV|RBENV)_VERSION|(?:NVM|ASDF|ASDF_DATA)_DIR|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|SYSTEMROOT|(?:LOCAL)?APPDATA|TMPDIR)$/i;
export const MADE_UP_VALUE = 'made-up-by-mcp-doctor';

/**
 * For a server that failed under its host's environment: which of the terminal's variables make it start. What the
 * entry sets always stands, and a secret that the host withholds is tried with a made-up value.
 */
export async function findEnvironmentGap(
  { launch, timeout, terminalEnv = {}, entryEnv = {} }: CheckTarget,
  conditions: Conditions,
): Promise<Omit<EnvironmentGap, 'host'> | undefined> {
  const isWithheld = (name: string): boolean => launch.env[name] === undefined && isSecretUnder(name, MADE_UP_VALUE);
  const differing = Object.keys(terminalEnv).filter(
    (name) =>
      !(name in entryEnv) && terminalEnv[name] !== launch.env[name] && (TOOLCHAIN.test(name) || isWithheld(name)),
  );
  const borrowed = (names: string[]): Environment =>
    Object.fromEntries(names.map((name) => [name, TOOLCHAIN.test(name) ? terminalEnv[name] : MADE_UP_VALUE]));
  let limit = timeout;
  const starts = async (extra: Environment): Promise<boolean> =>
    (await tryHandshake({ ...launch, env: { ...launch.env, ...extra } }, limit, conditions)) === 'answered';

  const startedAt = performance.now();
  if (differing.length === 0 || !(await starts(borrowed(differing)))) return undefined;
  limit = Math.min(timeout, Math.max(CHECK.shortestTrial, 4 * (performance.now() - startedAt)));
  // A second start can succeed by itself, once a download is cached.
  if (await starts({})) return undefined;

  const variables = await neededOf(differing, (names) => starts(borrowed(names)));
  const folders = variables.includes('PATH') ? (terminalEnv.PATH ?? '').split(delimiter) : [];
  const [pathEntry, another] = await neededOf(folders, (some) =>
    starts({ ...borrowed(variables), PATH: [...some, launch.env.PATH].join(delimiter) }),
  );
  return conditions.signal.aborted ? undefined : { variables, pathEntry: another ? undefined : pathEntry };
}

/** Given that all the items work and none do not, finds a few that are enough, by halving. */
async function neededOf(items: string[], works: Works, given: string[] = []): Promise<string[]> {
  if (items.length <= 1) return items;
  const first = items.slice(0, Math.ceil(items.length / 2));
  const second = items.slice(first.length);
  if (await works([...given, ...first])) return neededOf(first, works, given);
  if (await works([...given, ...second])) return neededOf(second, works, given);
  const fromFirst = await neededOf(first, works, [...given, ...second]);
  return [...fromFirst, ...(await neededOf(second, works, [...given, ...fromFirst]))];
}
