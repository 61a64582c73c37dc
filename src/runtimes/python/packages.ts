import { basename, dirname, join, resolve, sep } from 'node:path';
import type { Frame, Installation } from '../../model/events.js';
import { parseJson, valueAt } from '../../wire/message.js';
import type { Disk, ServerError, SurveyInput } from '../runtime.js';
import { isOlder } from '../versions.js';

interface Distribution {
  name: string;
  version: string;
  folder: string;
}

const IN_PACKAGES = /^(.*[/\\](?:site|dist)-packages)[/\\]([^/\\.]+)/;
const STANDARD_LIBRARY =
  /^<|[/\\]lib[/\\]python[\d.t]*[/\\]|[/\\]Lib[/\\]|[/\\]hook[/\\](?:sitecustomize|mcp_doctor_\w+)\.py$/;
const IN_SCRIPTS = /[/\\](?:bin|Scripts)[/\\][^/\\.]+(?:\.exe[/\\]__main__\.py)?$/;
const VENV_PYTHONS = ['.venv/bin/python', 'venv/bin/python', '.venv/Scripts/python.exe', 'venv/Scripts/python.exe'];

export function ownerOf({ file }: Frame, disk: Disk): { package: string } | 'runtime' | undefined {
  const name = IN_PACKAGES.exec(file)?.[2];
  if (name) return { package: name };
  return STANDARD_LIBRARY.test(file) || isConsoleScript(file, disk) ? 'runtime' : undefined;
}

/** An installer writes a package's console script, which only calls the package's main function. */
function isConsoleScript(file: string, disk: Disk): boolean {
  const text = IN_SCRIPTS.test(file) ? (disk.read(file) ?? 'exit(main())') : '';
  return text.length < 1000 && /exit\([\w.]+\(\)\)/.test(text);
}

function moduleRunBy(consoleScript: string, disk: Disk): string | undefined {
  return /^from (\w+)/m.exec(disk.read(consoleScript) ?? '')?.[1];
}

export function survey(input: SurveyInput): Installation {
  const { error, disk, script } = input;
  const frames = error?.frames ?? [];
  const site = sitePackagesOf(input);
  const installed = site ? new Packages(site, disk) : undefined;
  const isScript = script !== undefined && isConsoleScript(script, disk);
  const isEditable = isScript && installed?.hasEditable(basename(script)) === true;
  const isInstalled = isScript && !isEditable;
  // A trace from another task or thread may hold only the frames of libraries.
  const server =
    installed?.owning(isInstalled ? moduleRunBy(script, disk) : undefined) ??
    frames.map(({ file }) => installed?.owning(IN_PACKAGES.exec(file)?.[2])).findLast(Boolean);
  const needs = isInstalled && server ? installed?.header(server, 'Requires-Python')[0] : undefined;
  const has = /python(\d\.\d+)/.exec(site ?? '')?.[1];
  return {
    isForeign: isScript ? isInstalled : undefined,
    package: isInstalled ? server?.name : undefined,
    tooOld: needs && has && isOlder(has, needs) ? { runtime: 'Python', needs, has } : undefined,
    moved: error && installed && findMoved(error, installed, disk),
    lacking: error && installed && findLacking(error, installed, disk),
    installer: site ? installerOf(site, disk) : undefined,
    ownInterpreter: ownInterpreterOf(input, site),
    variablePrefix: error?.message.includes('Field required') ? findPrefix(frames, disk) : undefined,
  };
}

/** Nothing is installed unless the project has an environment of its own. */
export function projectCommands(folder: string, disk: Disk): { install?: string[] } {
  const has = (file: string): boolean => disk.realPath(join(folder, file)) !== undefined;
  const python = VENV_PYTHONS.find(has);
  // A plain sync removes what the lock file lacks, and replaces an environment that has another Python.
  if (has('uv.lock'))
    return { install: ['uv', 'sync', '--inexact', ...(python ? ['--python', join(folder, python)] : [])] };
  const declared = has('requirements.txt')
    ? ['-r', 'requirements.txt']
    : has('pyproject.toml')
      ? ['-e', '.']
      : undefined;
  if (!python || !declared) return {};
  const interpreter = join(folder, python);
  const isByUv = isMadeByUv(interpreter, disk);
  return {
    install: [
      ...(isByUv ? ['uv', 'pip', 'install', '--python', interpreter] : [interpreter, '-m', 'pip', 'install']),
      ...declared,
    ],
  };
}

/** A distribution's metadata ends with its README. */
export function documentsOf(input: SurveyInput): string[] {
  const { script = '', disk } = input;
  const site = isConsoleScript(script, disk) ? sitePackagesOf(input) : undefined;
  const own = site && new Packages(site, disk).owning(moduleRunBy(script, disk));
  return own ? [join(own.folder, 'METADATA')] : ['server.json', 'README.md'].map((name) => join(dirname(script), name));
}

/** The installed distributions, by what their metadata says. */
class Packages {
  private readonly all: Distribution[];

  constructor(
    site: string,
    private readonly disk: Disk,
  ) {
    this.all = disk.list(site).flatMap((entry) => {
      const [, name, version = ''] = /^(.+?)-(\d[^-]*)\.dist-info$/.exec(entry) ?? [];
      return name ? [{ name: normalise(name), version, folder: join(site, entry) }] : [];
    });
  }

  named(name: string): Distribution | undefined {
    return this.all.find((one) => one.name === normalise(name));
  }

  owning(module: string | undefined): Distribution | undefined {
    if (!module) return undefined;
    const holds = ({ folder }: Distribution): boolean =>
      [`\n${module}/`, `\n${module}.py,`].some((start) =>
        `\n${this.disk.read(join(folder, 'RECORD'))}`.includes(start),
      );
    return this.named(module) ?? this.all.find(holds);
  }

  /** Whether this console script comes from a project that was installed with -e, and so runs the user's own files. */
  hasEditable(script: string): boolean {
    const read = (folder: string, name: string): string => this.disk.read(join(folder, name)) ?? '';
    const isEditable = (folder: string): boolean =>
      valueAt(parseJson(read(folder, 'direct_url.json')), 'dir_info', 'editable') === true;
    return this.all.some(({ folder }) => isEditable(folder) && read(folder, 'RECORD').includes(`/${script},`));
  }

  header({ folder }: Distribution, name: string): string[] {
    const lines = (this.disk.read(join(folder, 'METADATA')) ?? '').split(/\r?\n\r?\n/, 1)[0]?.split(/\r?\n/) ?? [];
    return lines.filter((line) => line.startsWith(`${name}: `)).map((line) => line.slice(name.length + 2));
  }

  /** The version range of each dependency that is not an optional extra. */
  requirements(distribution: Distribution | undefined): Map<string, string> {
    const lines = distribution
      ? this.header(distribution, 'Requires-Dist').filter((line) => !/extra ?==/.test(line))
      : [];
    const parts = lines.map((line) => /^([\w.-]+)(?:\[.*?\])?\s*\(?([^;)]*)/.exec(line) ?? []);
    return new Map(parts.map(([, name = '', range = '']) => [normalise(name), range.replaceAll(' ', '')]));
  }
}

/**
 * A name that a newer dependency no longer offers. The error may name that dependency, one of its classes, or neither.
 */
function findMoved(error: ServerError, installed: Packages, disk: Disk): Installation['moved'] {
  if (!/^(?:Import|ModuleNotFound|Attribute|Type)Error$/.test(error.type ?? '')) return undefined;
  const blamed = installed.owning(moduleBlamedBy(error, disk));
  const users = error.frames.flatMap(({ file }) => installed.owning(IN_PACKAGES.exec(file)?.[2]) ?? []);
  const user = users.find((one) => one !== blamed);
  const requirements = installed.requirements(user);
  const missing = /^No module named '(\w+)'/.exec(error.message)?.[1];
  const isUndeclared = missing !== undefined && !requirements.has(normalise(missing));
  const upgraded = [...requirements].flatMap(([name, range]) => {
    const one = installed.named(name);
    const hasUpperBound = range.includes('<');
    if (!one || hasUpperBound) return [];
    const writtenFor = floorOf(range) ?? (name === 'mcp' ? '1' : one.version);
    return majorOf(one.version) > majorOf(writtenFor) ? [one] : [];
  });
  // With no other evidence, a package that is missing came along with an earlier version of one that is there.
  const suspect =
    blamed ?? (isUndeclared ? (upgraded.find(({ name }) => name.includes('mcp')) ?? upgraded[0]) : undefined);
  if (!suspect || (users.length > 0 && !user)) return undefined;
  const range = requirements.get(suspect.name) ?? '';
  const pin = pinFor(suspect, range);
  return pin ? { name: suspect.name, installed: suspect.version, pin, neededBy: user?.name } : undefined;
}

function findLacking(error: ServerError, installed: Packages, disk: Disk): Installation['lacking'] {
  const isKeyword = error.type === 'TypeError' && error.message.includes('unexpected keyword argument');
  const blamed = isKeyword ? installed.owning(moduleBlamedBy(error, disk)) : undefined;
  return blamed && { name: blamed.name, installed: blamed.version };
}

function pinFor({ name, version }: Distribution, range: string): string | undefined {
  const floor = floorOf(range);
  if (floor && isOlder(version, range)) return name + range;
  if (majorOf(version) > Math.max(majorOf(floor ?? '0'), floor ? 0 : 1)) return `${name}<${majorOf(version)}`;
  const bare = (one: string): string => one.replace(/(?:\.0)+$/, '');
  return floor && bare(floor) !== bare(version) ? `${name}==${floor}` : undefined;
}

function moduleBlamedBy({ message, frames }: ServerError, disk: Disk): string | undefined {
  const named = /^(?:cannot import name '\w+' from|module|No module named) '(\w+)/.exec(message)?.[1];
  if (named) return named;
  const type =
    /^(?:type object )?'(\w+)'(?: object)? has no attribute|^(\w+)(?:\.\w+)?\(\) (?:got an unexpected|no longer)/.exec(
      message,
    );
  const imported =
    type && new RegExp(`^\\s*from (\\w+)[\\w.]* import (?:\\([^)]*?|[^\\n]*?)\\b${type[1] ?? type[2]}\\b`, 'm');
  return frames.map(({ file }) => imported?.exec(disk.read(file) ?? '')?.[1]).find(Boolean);
}

function sitePackagesOf({ error, command, cwd, script, disk, which }: SurveyInput): string | undefined {
  const shown = [
    ...(error?.frames ?? []).map(({ file }) => file),
    /\((\S+\.py)\)/.exec(error?.message ?? '')?.[1] ?? '',
  ];
  const fromTrace = shown.map((file) => IN_PACKAGES.exec(file)?.[1]).find(Boolean);
  const roots = [which(command[0] ?? ''), script].flatMap((file) =>
    file ? [dirname(dirname(resolve(cwd, file)))] : [],
  );
  const beside = roots.flatMap((root) => [
    ...disk.list(join(root, 'lib')).map((name) => join(root, 'lib', name, 'site-packages')),
    join(root, 'Lib', 'site-packages'),
  ]);
  return fromTrace ?? beside.find((folder) => /python|Lib/.test(folder) && disk.realPath(folder));
}

/** An environment that uv made has no pip. */
function installerOf(site: string, disk: Disk): string[] | undefined {
  const pythons = [join(site, '../../../bin/python'), join(site, '../../Scripts/python.exe')];
  const interpreter = pythons.find((path) => disk.realPath(path));
  if (!interpreter) return undefined;
  const hasPip = disk.realPath(join(site, 'pip')) !== undefined;
  const isByUv = isMadeByUv(interpreter, disk);
  if (hasPip) return [interpreter, '-m', 'pip', 'install'];
  return isByUv
    ? ['uv', 'pip', 'install', '--python', interpreter]
    : ['python3', '-m', 'pip', '--python', interpreter, 'install'];
}

function isMadeByUv(interpreter: string, disk: Disk): boolean {
  return /^uv = /m.test(disk.read(join(interpreter, '../../pyvenv.cfg')) ?? '');
}

function ownInterpreterOf({ script, cwd, disk }: SurveyInput, site: string | undefined): string | undefined {
  const folders = script ? [dirname(script), dirname(dirname(script)), cwd] : [cwd];
  const found = folders
    .flatMap((folder) => VENV_PYTHONS.map((path) => join(folder, path)))
    .find((path) => disk.realPath(path));
  return found && !site?.startsWith(dirname(dirname(found)) + sep) ? found : undefined;
}

/** pydantic names the field, and the variable has a prefix that only the source shows. */
function findPrefix(frames: Frame[], disk: Disk): string | undefined {
  const folders = new Set(frames.filter(({ file }) => !/pydantic|^</.test(file)).map(({ file }) => dirname(file)));
  const files = [...folders].flatMap((folder) =>
    disk
      .list(folder)
      .slice(0, 100)
      .map((name) => join(folder, name)),
  );
  const texts = files.filter((file) => file.endsWith('.py')).map((file) => disk.read(file) ?? '');
  return texts.map((text) => /env_prefix["']?\s*[=:]\s*["'](\w+)["']/.exec(text)?.[1]).find(Boolean);
}

function floorOf(range: string): string | undefined {
  return /(?:>=?|[~=]=)(\d+(?:\.\d+)*)/.exec(range)?.[1];
}

function majorOf(version: string): number {
  return Number.parseInt(version, 10);
}

function normalise(name: string): string {
  return name.toLowerCase().replace(/[-_.]+/g, '-');
}
