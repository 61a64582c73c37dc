import { spawnSync } from 'node:child_process';
import which from 'which';
import { only } from '../../hosts/common.js';
import { REPLAY } from '../../model/timing.js';
import { packageFile } from '../../platform/installation.js';
import { UsageError } from '../../text/usage-error.js';

export interface Python {
  /** The interpreter itself, not a version manager's shim. */
  executable: string;
  version: string;
  /** The SDK, if any, that `hello.py` will run on. */
  runsOn: string;
}

export function findPython(given: string | undefined): Python {
  const program = given ?? ['python3', 'python', 'py'].find((name) => which.sync(name, { nothrow: true }));
  if (program === undefined) {
    throw new UsageError(
      'these scenarios need Python 3.7 or later, and none is on the PATH. Install it, or give --python PATH. These need none: notes-flush, notes-noeol',
    );
  }
  // The scenarios run without these variables, so they must not decide which SDK is found.
  const env = only(process.env, (name) => !name.startsWith('PYTHON'));
  const { stdout, stderr, status, error } = spawnSync(program, [packageFile('scenarios/runtime.py')], {
    env,
    encoding: 'utf8',
    timeout: REPLAY.patient,
  });
  const [executable, version, runsOn] = status === 0 ? stdout.trim().split(/\r?\n/).slice(-3) : [];
  if (executable && version && runsOn) return { executable, version, runsOn };
  const reason = error?.message ?? (stderr.trim().split('\n').at(-1) || `it ended with status ${status} and no answer`);
  throw new UsageError(`${program} does not work as Python 3.7 or later: ${reason}`);
}
