import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

const ENVIRONMENTS = { bare: undefined, sdk1: 'mcp==1.30.0', sdk2: 'mcp==2.4.1' };

/** Makes a virtual environment with no SDK, and one for each major version of it. */
export default function setup(project) {
  for (const [name, requirement] of Object.entries(ENVIRONMENTS)) {
    try {
      project.provide(name, { python: create(resolve('.venv', name), requirement) });
    } catch (error) {
      const reason = `no Python environment "${name}": ${String(error.stderr || error.message)
        .trim()
        .split('\n')
        .at(-1)}`;
      if (process.env.REQUIRE_PYTHON) throw new Error(reason);
      console.warn(`Skipping some tests: ${reason}`);
      project.provide(name, { reason });
    }
  }
}

function create(folder, requirement) {
  const python = join(folder, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  const stamp = join(folder, `made-${requirement}`);
  if (existsSync(stamp) && existsSync(python)) return python;
  execFileSync('python3', ['-m', 'venv', '--clear', ...(requirement ? [] : ['--without-pip']), folder], {
    stdio: 'pipe',
  });
  if (requirement) execFileSync(python, ['-m', 'pip', 'install', '--quiet', requirement], { stdio: 'pipe' });
  writeFileSync(stamp, '');
  return python;
}
