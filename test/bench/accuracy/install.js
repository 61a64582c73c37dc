import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, digest } from './cache.js';

const UV = 'uv==0.13.8';
export const UV_FOLDER = join(CACHE, UV.replace('==', '-'), 'bin');
const READ_SCRIPTS = `
import importlib.metadata, json, sys
points = importlib.metadata.distribution(sys.argv[1]).entry_points
print(json.dumps({point.name: point.value for point in points if point.group == "console_scripts"}))`;

const run = (...command) => promisify(execFile)('nice', command, { cwd: CACHE, maxBuffer: 2 ** 26 });
let uvInstalled;

/** Installs a server unless the cache has it, and says where its command and its code are. */
export async function install(server) {
  const pin = [
    server.registry,
    server.name.replace(/\W+/g, '-'),
    server.version,
    digest(server.with ?? []).slice(0, 6),
  ];
  const folder = join(CACHE, 'packages', pin.join('_'));
  const stamp = join(folder, 'installed.json');
  if (!existsSync(stamp)) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const installer = server.registry === 'npm' ? installFromNpm : installFromPypi;
    writeFileSync(stamp, JSON.stringify(await installer(server, folder)));
  }
  const { programs, binFolder, code } = JSON.parse(readFileSync(stamp, 'utf8'));
  const bin = server.bin ?? Object.keys(programs)[0];
  return { ...server, folder, code: join(folder, code), command: join(folder, binFolder, bin), main: programs[bin] };
}

async function installFromNpm({ name, version }, folder) {
  await run('npm', 'install', '--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', `${name}@${version}`);
  const code = join('node_modules', name);
  const { bin } = JSON.parse(readFileSync(join(folder, code, 'package.json'), 'utf8'));
  const programs = typeof bin === 'string' ? { [name.split('/').at(-1)]: bin } : bin;
  return { programs, binFolder: 'node_modules/.bin', code };
}

async function installFromPypi(server, folder) {
  uvInstalled ??= installUv();
  const uv = [await uvInstalled, '--cache-dir', join(CACHE, 'uv-cache'), '--system-certs'];
  const python = join(folder, 'bin/python');
  await run('python3', '-m', 'venv', '--without-pip', folder);
  // Only wheels are taken, because building from source runs the package's code.
  const options = ['--python', python, '--only-binary', ':all:', '--compile-bytecode'];
  await run(...uv, 'pip', 'install', ...options, `${server.name}==${server.version}`, ...(server.with ?? []));
  const scripts = await run(python, '-c', READ_SCRIPTS, server.name);
  const version = await run(python, '-c', 'import sys; print("%d.%d" % sys.version_info[:2])');
  const code = `lib/python${version.stdout.trim()}/site-packages`;
  // With this file, uvx takes the environment for a tool that it has installed.
  writeFileSync(
    join(folder, 'uv-receipt.toml'),
    `[tool]\nrequirements = [{ name = "${server.name}" }]\nentrypoints = []\n`,
  );
  return { programs: JSON.parse(scripts.stdout), binFolder: 'bin', code };
}

/** uv shares files between environments, so twenty of them take a fraction of pip's time and space. */
async function installUv() {
  const folder = join(CACHE, UV.replace('==', '-'));
  const uv = join(folder, 'bin/uv');
  if (existsSync(uv)) return uv;
  await run('python3', '-m', 'venv', folder);
  await run(join(folder, 'bin/python'), '-m', 'pip', 'install', '--only-binary', ':all:', UV);
  return uv;
}
