import { basename, isAbsolute } from 'node:path';
import type { Observation } from '../../../model/evidence.js';
import { argumentsOf, isSameField } from '../../../model/fields.js';
import type { Change, Fix } from '../../../model/finding.js';
import { languageOfFile } from '../../../runtimes/index.js';
import { lowestOf } from '../../../runtimes/versions.js';
import { capitalize } from '../../../text/format.js';
import { shellLine } from '../../../text/shell.js';
import { mendPath } from '../bad-paths.js';
import { type FindingContext, fixWith } from '../rule.js';
import { authorOf, commandAfter } from '../wording.js';
import type { Failure } from './cause.js';
import { type Cause, cause, onDisk } from './cause.js';
import { askFor, offerMoved } from './entry-values.js';
import { fixMissingModule, pinning } from './missing-module.js';

// The runtime could not load the server's code, or something that it imports.

/** A log has no package metadata to go by, and a name that moved in the Python SDK is by far the commonest case. */
const MOVED_IN_SDK = /No module named 'mcp\.server\.fastmcp|cannot import name '(?:McpError|FastMCP)' from 'mcp\b/;

/** The errors that the use of a missing feature gives. */
const MAY_LACK_FEATURE = /^(?:Syntax|Reference|Name|Type|Attribute|Import|ModuleNotFound|NoMethod)Error$/;

const runtimeTooOld = cause({
  code: 'runtime-too-old',
  explains: ['syntax-error', 'missing-module', 'esm-commonjs', 'package-not-found'],
  stage: 'loading',
  meaning: 'The code needs a newer runtime than the one that ran it.',
  remedy:
    "Put the full path of a newer runtime in the command. A client's PATH often finds an older one than your terminal's.",
  // Many packages run on an older runtime than they declare, so that counts only beside the error of a missing feature.
  shownBy: (failure) =>
    failure.installation.tooOld &&
    !failure.installation.moved &&
    MAY_LACK_FEATURE.test(failure.error.type ?? '') &&
    // An error with a code is one that the runtime raises on purpose.
    !failure.error.code &&
    onDisk(failure),
  isInferred: () => true,
  reason: ({ installation: { tooOld } }) =>
    tooOld && `${tooOld.by ?? 'its code'} needs ${tooOld.runtime} ${tooOld.needs}, and this is ${tooOld.has}`,
  fix({ installation: { tooOld }, error }, context) {
    const needs = tooOld?.needs ?? /Python ?(>=? ?[\d.]+)/.exec(error.message)?.[1];
    const version = needs && lowestOf(needs);
    const change = version ? context.launcher?.launcher?.chooseRuntime?.(context.command, version) : undefined;
    if (change) return fixWith(`Ask for Python ${version} or newer: ${commandAfter(context, change)}`, change);
    if (!tooOld)
      return version
        ? `Run it on Python ${version} or newer. With uvx, add --python ${version} before the package's name.`
        : undefined;
    const { runtime, has } = tooOld;
    const how = /[/\\]node(?:\.exe)?$/.test(context.command[0] ?? '')
      ? 'make its full path the command'
      : runtime === 'Python'
        ? "create the server's environment again with it"
        : 'put its folder first in PATH under "env" in the entry';
    return `Run it on ${runtime} ${version} or later: ${tooOld.by ?? 'the package'} declares ${needs}, and this is ${has}. Install that, and ${how}.`;
  },
});

export const LOADING_CAUSES: Cause[] = [
  runtimeTooOld,
  cause({
    code: 'moved-dependency',
    explains: ['missing-module', 'missing-file', 'syntax-error', 'esm-commonjs'],
    stage: 'loading',
    meaning:
      'The server was written for an earlier version of a dependency, and the installed one lacks a name that it uses.',
    remedy: 'Pin that dependency to the version that the server was written for.',
    isInferred: () => true,
    shownBy: (failure) => (failure.installation.moved ? onDisk(failure) : isMovedInSdk(failure)),
    suggestedBy: (failure) => MOVED_IN_SDK.test(failure.error.message) && !failure.installation.ownInterpreter,
    fix({ installation: { moved = { name: 'mcp', installed: '2.x', pin: 'mcp<2' } } }, context) {
      const { text, changes } = pinning(moved.pin, context);
      const rest = context.isAuthor
        ? `Or update the code for ${moved.name} ${moved.installed}.`
        : `Tell ${authorOf(context)} that it fails with ${moved.name} ${moved.installed}.`;
      return { text: `Pin ${moved.name}, of which ${moved.installed} is installed: ${text}. ${rest}`, changes };
    },
  }),
  cause({
    code: 'native-addon',
    explains: ['missing-file', 'missing-module', 'missing-path'],
    stage: 'loading',
    meaning: 'Native code is missing, or was built for another platform or runtime version.',
    remedy: 'Reinstall or rebuild the native package on this machine, with the runtime that the client starts.',
    fix({ error, run }, { launcher, command }) {
      const isFetched = launcher?.id === 'npm' && launcher.launcher?.fetches?.(command);
      const again = isFetched
        ? "delete the package's folder under _npx in npm's cache, so that npx builds it again for this Node"
        : "run `npm rebuild` in the server's folder";
      const setting = run.start.variables?.find((name) => name.toLowerCase() === 'npm_config_ignore_scripts');
      if (/^Cannot find module|Could not locate the bindings/.test(error.message))
        return `The addon was never built, as happens when npm's install scripts are off. ${setting ? `Remove ${setting} from the entry` : 'Set ignore-scripts=false for npm'}, and ${again}.`;
      return isFetched ? `${capitalize(again)}. Install scripts must be allowed for that.` : undefined;
    },
  }),
  cause({
    code: 'uncompiled-typescript',
    explains: ['syntax-error', 'esm-commonjs', 'runtime-too-old'],
    stage: 'loading',
    meaning: 'Plain Node was given a TypeScript file that it cannot run.',
    remedy: 'Start it with `npx -y tsx FILE`, or compile it with tsc and start the .js file.',
    fix: (_failure, { command }) =>
      `Start it through tsx: ${shellLine(['npx', '-y', 'tsx', ...(command.length > 1 ? command.slice(1) : ['FILE'])])}. Or compile it with tsc, and start the .js file.`,
    requires: ({ run }) =>
      !run.start.command.some((word) => /\b(?:tsx|ts-node|bun|deno)$/.test(word.replace(/\.tsx$/, ''))),
  }),
  cause({
    code: 'esm-commonjs',
    explains: ['syntax-error', 'missing-module'],
    stage: 'loading',
    meaning: 'ES module code was loaded as CommonJS, or the reverse.',
    remedy: 'Make the file and its package agree: "type": "module" or .mjs for import, .cjs for require.',
    needsAuthor: true,
    fix: ({ error }) =>
      /__(?:dir|file)name is not/.test(error.message)
        ? 'In an ES module, use import.meta.dirname or import.meta.filename.'
        : undefined,
  }),
  cause({
    code: 'never-awaited',
    stage: 'loading',
    meaning: 'An async function was called and never run.',
    remedy: 'Await it, or start it with asyncio.run(...).',
    needsAuthor: true,
  }),
  cause({
    code: 'compile-error',
    stage: 'loading',
    meaning: 'The launcher builds the server first, and the build failed.',
    remedy: 'Correct that line. Then build ahead of time, and start what was built.',
    needsAuthor: true,
  }),
  cause({
    code: 'missing-file',
    explains: ['missing-module', 'missing-path', 'inner-command-not-found'],
    stage: 'loading',
    meaning: 'A file that the server needs is not there.',
    remedy: 'Use an absolute path. If the file is build output, build it first.',
    fix: (failure, context) => fixMissingScript(context) ?? adviseOnMissingFile(failure, context),
  }),
  cause({
    code: 'missing-module',
    explains: ['syntax-error', 'compile-error', 'missing-path'],
    stage: 'loading',
    meaning: 'The server imports something that its runtime does not have.',
    remedy: 'Install the dependency, in the version that the server expects, for the runtime that the client starts.',
    fix: fixMissingModule,
  }),
  cause({
    code: 'syntax-error',
    stage: 'loading',
    meaning: 'The runtime could not parse the source.',
    remedy:
      'Correct that line. If it runs in your terminal, the client is starting an older runtime: give the full path of the right one.',
    fix({ error, installation: { script = '' } }, { isAuthor }) {
      const written = languageOfFile(script);
      const isInScript = basename(error.frames[0]?.file ?? '') === basename(script);
      const isRunAsOtherLanguage = error.runtime?.language && error.runtime !== written;
      if (isInScript && isRunAsOtherLanguage && written?.language?.interpreter)
        return `${basename(script)} is not in the language of the program that starts it. Make ${written.language.interpreter} the command.`;
      return isAuthor
        ? undefined
        : 'Run it on a newer runtime: published code that does not parse is most often newer than the runtime that the client found.';
    },
  }),
];

function isMovedInSdk({ installation, error }: Failure): Observation | undefined {
  const isParsed = error.runtime !== undefined && !installation.script && MOVED_IN_SDK.test(error.message);
  return isParsed ? { type: 'error-field', value: error.type ?? '' } : undefined;
}

function adviseOnMissingFile({ run, error }: Failure, context: FindingContext<unknown>): string {
  const hasQuotesInPath = /^Cannot find module '[^']*[/\\]"/.test(error.message);
  if (hasQuotesInPath) return 'Leave the quotes out of that path in the entry: no shell is there to remove them.';
  const isImport = /^Cannot find module '\.|imported from/.test(error.message);
  if (!isImport)
    return `Use an absolute path: a relative one is looked up from ${run.start.cwd || 'the folder that the host starts in'}. If the file is build output, build it first.`;
  return context.isAuthor
    ? `Correct that import${error.message.includes('imported from') ? ", which in an ES module needs the file's extension" : ''}. If the file is build output, build it first.`
    : `Install the server again. If the file is still missing, pin an earlier version, and tell ${authorOf(context)}.`;
}

export function fixMissingScript(context: FindingContext<unknown>): Fix | undefined {
  return mendPath(context) ?? buildFirst(context) ?? replaceMissingScript(context);
}

/** A script that is not there, in a project that has a build, is likely that build's output. */
function buildFirst({ installation: { project, script } }: FindingContext<unknown>): Fix | undefined {
  if (script || !project?.build) return undefined;
  const commands = [project.install, project.build].filter((command) => command !== undefined);
  const text = `Build the server first: in ${project.folder}, run ${commands.map((command) => `\`${shellLine(command)}\``).join(' and then ')}.`;
  return fixWith(
    text,
    ...commands.map(
      (command): Change => ({
        kind: 'run',
        command,
        folder: project.folder,
        removes: command === project.install ? project.removes : undefined,
      }),
    ),
  );
}

function replaceMissingScript({
  installation: { badPaths = [], script },
  command,
  run,
}: FindingContext<unknown>): Fix | undefined {
  const path = script
    ? undefined
    : argumentsOf(command).find(({ field }) => 'at' in field && field.at === badPaths[0]?.at);
  if (!path) return undefined;
  const movedTo = run.latest('settings')?.settings.find(({ field }) => isSameField(field, path.field))?.movedTo;
  if (movedTo) return offerMoved({ ...path, movedTo });
  const similar = badPaths[0]?.similar;
  if (similar) return askFor(`Correct ${path.value} under "args" in the entry. Its folder has ${similar}.`, [path]);
  const hint = isAbsolute(path.value)
    ? ''
    : ` A relative path is looked up from ${run.start.cwd}, so give an absolute path.`;
  return askFor(`Replace ${path.value} under "args" in the entry with the place where that file is.${hint}`, [path]);
}
