import { execFile } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';

const ENVIRONMENTS = { bare: undefined, sdk1: 'mcp==1.30.0', sdk2: 'mcp==2.4.1', clients: 'requests aiohttp' };
const run = promisify(execFile);

/** Makes a virtual environment with no SDK, one for each major version of it, and one with HTTP clients. */
export default async function setup(project) {
  // TEST_PYTHON names another interpreter for the tests that need no SDK.
  const given = { bare: process.env.TEST_PYTHON && { python: process.env.TEST_PYTHON } };
  const provide = async ([name, requirement]) =>
    project.provide(name, given[name] || (await environment(name, requirement)));
  await Promise.all(Object.entries(ENVIRONMENTS).map(provide));
}

async function environment(name, requirement) {
  try {
    return { python: await create(resolve('.venv', name), requirement) };
  } catch (error) {
    const lastLine = String(error.stderr || error.message)
      .trim()
      .split('\n')
      .at(-1);
    const reason = `no Python environment "${name}": ${lastLine}`;
    if (process.env.REQUIRE_PYTHON) throw new Error(reason);
    console.warn(`Skipping some tests: ${reason}`);
    return { reason };
  }
}

async function create(folder, requirement) {
  const python = join(folder, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  const stamp = join(folder, `made-${requirement}`);
  if (existsSync(stamp) && existsSync(python)) return python;
  await run('python3', ['-m', 'venv', '--clear', ...(requirement ? [] : ['--without-pip']), folder]);
  if (requirement) await run(python, ['-m', 'pip', 'install', '--quiet', ...requirement.split(' ')]);
  writeFileSync(stamp, '');
  return python;
}
