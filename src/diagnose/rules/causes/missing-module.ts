import { basename, dirname, join } from 'node:path';
import type { Change, Fix } from '../../../model/finding.js';
import type { ServerError } from '../../../runtimes/runtime.js';
import { shellLine } from '../../../text/shell.js';
import { adviceFor, type FindingContext, fixWith } from '../rule.js';
import { authorOf, commandAfter } from '../wording.js';
import type { Failure } from './cause.js';

// What to do about an import that failed.

/** Packages whose name on PyPI is not the name that one imports. */
const PYPI_NAMES = new Map(
  Object.entries({
    yaml: 'PyYAML',
    dotenv: 'python-dotenv',
    PIL: 'Pillow',
    bs4: 'beautifulsoup4',
    cv2: 'opencv-python',
    sklearn: 'scikit-learn',
    git: 'GitPython',
    jwt: 'PyJWT',
    dateutil: 'python-dateutil',
    pkg_resources: 'setuptools<81',
    mcp: 'mcp',
    fastmcp: 'fastmcp',
  }),
);
const ONE_SYSTEMS_MODULE = /^No module named '(?:winreg|msvcrt|winsound|fcntl|termios|pwd|grp|resource)'/;

/** The fix that adds a package to the server's environment, in its launcher's syntax where it has one. */
export function adding(requirement: string, context: FindingContext<unknown>): Fix {
  const { launcher, language, command, installation } = context;
  const change: Change | undefined = launcher?.launcher?.addPackage?.(command, requirement, programOf(context));
  if (change) return fixWith(commandAfter(context, change), change);
  if (language?.id === 'node')
    return fixWith(
      `run \`${shellLine(['npm', 'install', requirement])}\` where the server is installed, with the same version under "overrides"`,
    );
  const python = /^[\w./-]*python[\d.]*$/.test(command[0] ?? '') ? (command[0] as string) : 'python';
  return fixWith(
    `run \`${shellLine([...(installation.installer ?? [python, '-m', 'pip', 'install']), requirement])}\``,
  );
}

/** A pin names a package that is installed already, so `fix` may offer to install that version. */
export function pinning(requirement: string, context: FindingContext<unknown>): Fix {
  const added = adding(requirement, context);
  const { script = '' } = context.installation;
  const tool = /[/\\]uv[/\\]tools[/\\]([\w.-]+)[/\\]/.exec(script)?.[1];
  if (added.changes.length > 0 || !tool) return added;
  // `uv tool install` would drop the tool's other extras, so the step that we take changes this one package only.
  const command = ['uv', 'pip', 'install', '--python', join(dirname(script), 'python'), requirement];
  const lasting = shellLine(['uv', 'tool', 'install', '--with', requirement, tool]);
  return fixWith(`run \`${lasting}\``, { kind: 'run', command, folder: dirname(script) });
}

/** The link in a launcher's cache that was started. */
function programOf({ run }: FindingContext<unknown>): string | undefined {
  return (
    run
      .all('origin')
      .map(({ via, file = '' }) => via === 'start' && /_npx.*[/\\]\.bin[/\\]([\w.-]+)$/.exec(file)?.[1])
      .findLast(Boolean) || undefined
  );
}

/** The name comes from the server, and an import name need not be a package's: only known ones go into a command. */
export function fixMissingModule(
  { error, installation }: Failure,
  context: FindingContext<unknown>,
): Fix | string | undefined {
  if (/is not a package|partially initialized module/.test(error.message))
    return 'A file of yours likely has the same name as that package, and hides it. Rename the file.';
  if (error.message.startsWith('attempted relative import')) return runAsModule(context);
  const ownImport = fixOwnImport(error, context);
  if (ownImport) return ownImport;
  const { ownInterpreter } = installation;
  if (ownInterpreter && /python[\d.]*(?:\.exe)?$/.test(context.command[0] ?? '')) {
    const change: Change = { kind: 'words', at: 0, remove: 1, insert: [ownInterpreter] };
    return fixWith(`Start it with the project's own virtual environment: ${commandAfter(context, change)}`, change);
  }
  const { install, removes, folder = '' } = installation.project ?? {};
  if (install && context.isAuthor && /^(?:No module named '\w+'|Cannot find (?:module|package))/.test(error.message))
    return fixWith(
      `Install the project's dependencies: in ${folder}, run \`${shellLine(install)}\`. If the module is still missing, the project does not declare it.`,
      { kind: 'run', command: install, folder, removes },
    );
  if (error.type === 'PackageNotFoundError')
    return 'The server looks up its own installed version. Install the project for that interpreter, as with `pip install -e .` in its folder.';
  const [, module, submodule] = /No module named '?(\w{1,100})(\.)?/.exec(error.message) ?? [];
  const forAuthor = context.isAuthor ? '' : ` Tell ${authorOf(context)} that the package does not declare it.`;
  if (!module)
    return context.isAuthor
      ? adviceFor(context, 'missing-module')
      : `Install the server again. If that does not bring the module, install that beside it.${forAuthor}`;
  if (submodule)
    return `The installed ${module} likely lacks that part. Install the version of it that the server was written for.`;
  const name = PYPI_NAMES.get(module);
  // Adding a package is installing software, which `fix` leaves to the user.
  const { text } = adding(name ?? 'PACKAGE', context);
  const otherwise =
    context.isAuthor && !context.launcher
      ? " Or put the full path of your virtual environment's python in the command."
      : '';
  return `Add the package that provides ${module}: ${text}.${otherwise}${forAuthor}`;
}

/** Installing cannot supply a module that is the project's own, or that belongs to another operating system. */
function fixOwnImport(
  { message }: ServerError,
  { installation, run }: FindingContext<unknown>,
): Fix | string | undefined {
  const { moduleRoot } = installation;
  if (ONE_SYSTEMS_MODULE.test(message))
    return 'That module is part of Python on another operating system. Run the server there, or import it only there.';
  if (/^Cannot find \w+ '[@~]\//.test(message))
    return 'That is a path alias, which only a compiler or bundler knows. Make the import relative, or start it with tsx.';
  if (!moduleRoot) return undefined;
  if (!message.startsWith('No module named'))
    return `That code is in ${moduleRoot}. Begin the import with ./ or ../, or Node takes it for a package.`;
  const isSet = run.start.variables?.includes('PYTHONPATH');
  return fixWith(
    `That module is in ${moduleRoot}, where Python does not look. Put that folder in PYTHONPATH under "env" in the entry.`,
    ...(isSet ? [] : [{ kind: 'variable' as const, name: 'PYTHONPATH', value: moduleRoot }]),
  );
}

/** Python only knows a file's package when it is started with -m. */
function runAsModule(context: FindingContext<unknown>): Fix | string {
  const { command, installation, run } = context;
  const { script = '' } = installation;
  const [root, name] = [dirname(dirname(script)), `${basename(dirname(script))}.${basename(script, '.py')}`];
  const at = command.findIndex((word) => word.endsWith('.py'));
  if (!/^\w+\.\w+$/.test(name) || at < 1 || run.start.variables?.includes('PYTHONPATH'))
    return 'Start it with python -m PACKAGE.MODULE, with the folder above the package in PYTHONPATH.';
  const change: Change = { kind: 'words', at, remove: 1, insert: ['-m', name] };
  return fixWith(
    `Set PYTHONPATH=${root} under "env" in the entry, and start it as a module: ${commandAfter(context, change)}`,
    change,
    { kind: 'variable', name: 'PYTHONPATH', value: root },
  );
}
