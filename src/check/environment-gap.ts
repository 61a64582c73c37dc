import { delimiter } from 'node:path';
import type { Failure } from '../diagnose/rules/causes/cause.js';
import { VALUE_NAME } from '../diagnose/rules/causes/entry-values.js';
import { suspectedVariables } from '../diagnose/rules/causes/variables.js';
import type { EnvironmentGap } from '../model/events.js';
import { CHECK } from '../model/timing.js';
import type { Environment } from '../text/secrets.js';
import { type Conditions, neededOf, tryHandshake } from './experiments.js';
import { madeUpValue } from './made-up-values.js';
import type { CheckTarget } from './target.js';

/** These say where programs and libraries are. No other value of the terminal's is ever lent to a server. */
const TOOLCHAIN =
  /^(?:PATH|LANG|LC_(?:ALL|CTYPE)|(?:LD_|DYLD_)LIBRARY_PATH|(?:PYTHON|NODE_|GO|CLASS|GEM_)PATH|VIRTUAL_ENV|CONDA_PREFIX|(?:JAVA|GEM|CARGO|RUSTUP|VOLTA|PNPM|PYTHON)_?HOME|(?:PYENV|RBENV|DOTNET|GO)_?ROOT|(?:PYENV|RBENV)_VERSION|(?:NVM|ASDF|ASDF_DATA)_DIR|SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS|SYSTEMROOT|(?:LOCAL)?APPDATA|TMPDIR)$/i;

/** A made-up address could break a server that did without one, so it takes a reason to try that. */
const ADDRESS_NAME = /(?:host|port|ur[il]|endpoint|dsn)$/i;

/**
 * For a server that failed under its host's environment: which of the terminal's variables make it start. What the
 * entry sets always stands, and any other variable that the host withholds is tried with a made-up value.
 */
export async function findEnvironmentGap(
  { launch, timeout, terminalEnv = {}, entryEnv = {} }: CheckTarget,
  failure: Failure,
  conditions: Conditions,
): Promise<Omit<EnvironmentGap, 'host'> | undefined> {
  const suspects = suspectedVariables(failure);
  const isWithheld = (name: string): boolean =>
    launch.env[name] === undefined && VALUE_NAME.test(name) && (suspects.includes(name) || !ADDRESS_NAME.test(name));
  const differing = Object.keys(terminalEnv).filter(
    (name) =>
      !(name in entryEnv) && terminalEnv[name] !== launch.env[name] && (TOOLCHAIN.test(name) || isWithheld(name)),
  );
  const borrowed = (names: string[]): Environment =>
    Object.fromEntries(names.map((name) => [name, TOOLCHAIN.test(name) ? terminalEnv[name] : madeUpValue(name)]));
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
