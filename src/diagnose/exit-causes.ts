import type { Runtime } from './runtime.js';

export interface CrashContext {
  /** The fatal error and the lines that belong to it. */
  text: string;
  runtime: Runtime;
  program: string;
  cwd: string;
}

export interface ExitCause {
  pattern: RegExp;
  meaning: string;
  fix: string;
  /** A fix fitted to this crash, where the text allows one. */
  fit?(context: CrashContext): string | undefined;
}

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
    mcp: 'mcp',
    fastmcp: 'fastmcp',
  }),
);
const VARIABLE = '[A-Z][A-Z\\d]{0,40}(?:_[A-Z\\d]{1,40}){1,8}';

/** Kinds of fatal error, by code. The first whose pattern matches wins, so the specific come before the general. */
export const EXIT_CAUSES = {
  'needs-terminal': {
    pattern:
      /input device is not a TTY|(?:is not|not a|requires an?|must be an?|needs an?) (?:interactive )?(?:a )?(?:tty|terminal)|Inappropriate ioctl|setRawMode|Raw mode is not supported/i,
    meaning: 'The command insists on a terminal, and a client gives it a pipe.',
    fix: 'Turn off whatever asks for a terminal. For docker run, use -i without -t.',
  },
  'docker-unavailable': {
    pattern:
      /Cannot connect to the Docker daemon|docker daemon (?:socket|is not running)|failed to connect to the docker API|error during connect:/i,
    meaning: 'The Docker client cannot reach its daemon.',
    fix: 'Start Docker, and check that `docker ps` works for the user that runs the client.',
  },
  'package-not-found': {
    pattern:
      /npm (?:error|ERR!) (?:404|code E404|code ETARGET|notarget|could not determine executable|request to .{1,300} cache mode)|No solution found when resolving|not found in the package registry|No matching distribution|pull access denied|manifest unknown|executable named .{1,100} is not provided/i,
    meaning: 'The launcher could not get the package or image that the command names.',
    fix: 'Check the spelling and version of the package or image, and that you are signed in to its registry.',
  },
  'crlf-script': {
    pattern:
      /(?:\r|\\r|\^M)['’"]?: (?:No such file|not found|command not found|bad interpreter)|use -\[v\]S to pass options/,
    meaning: 'A script has Windows line ends, so each line ends in a stray carriage return.',
    fix: 'Save the script with LF line ends (dos2unix FILE).',
  },
  'native-addon': {
    pattern:
      /ERR_DLOPEN_FAILED|NODE_MODULE_VERSION|invalid ELF header|\.node['":]|Could not locate the bindings|incompatible architecture|wrong ELF class|cannot open shared object|undefined symbol|GLIBC(?:XX)?_[\d.]{1,12}' not found|DLL load failed|Library not loaded|UnsatisfiedLinkError|DllNotFoundException|Exec format error|not a valid Win32/i,
    meaning: 'Native code is missing, or was built for another platform or runtime version.',
    fix: 'Reinstall or rebuild the native package on this machine, with the runtime that the client starts.',
    fit: ({ runtime }) =>
      runtime === 'node' ? 'Run `npm rebuild` on this machine, with the same Node that the client starts.' : undefined,
  },
  'esm-commonjs': {
    pattern:
      /ERR_REQUIRE_(?:ASYNC_MODULE|ESM)|is not defined in ES module scope|Cannot use (?:import statement|'import\.meta') outside a module|Unexpected token 'export'|is a CommonJS module|Named export .{1,100} not found|ERR_UNSUPPORTED_DIR_IMPORT|await is only valid in async/,
    meaning: 'ES module code was loaded as CommonJS, or the reverse.',
    fix: 'Make the file and its package agree: "type": "module" or .mjs for import, .cjs for require.',
    fit: ({ text }) =>
      /__(?:dir|file)name is not/.test(text)
        ? 'In an ES module, use import.meta.dirname or import.meta.filename.'
        : undefined,
  },
  'never-awaited': {
    pattern: /coroutine .{1,200} was never awaited/,
    meaning: 'An async function was called and never run.',
    fix: 'Await it, or start it with asyncio.run(...).',
  },
  'runtime-too-old': {
    pattern:
      /UnsupportedClassVersionError|You must install or update \.NET|requires? (?:a different )?(?:python|node|go|rustc)\b.{0,40}\d|(?:python|node(?:\.js)?|java) .{0,30}or (?:later|newer|higher|above) is required|future feature \w{1,20} is not defined|EBADENGINE|ERR_UNKNOWN_BUILTIN_MODULE|bad option: --|Cannot find module 'node:|\b(?:fetch|structuredClone|TransformStream|ReadableStream|AbortController|File) is not defined|\.(?:toSorted|findLast|replaceAll|withResolvers|groupBy|fromAsync) is not a function|Unexpected token '(?:\?|\?\?=|\.|with)'|No module named '(?:tomllib|zoneinfo)'|cannot import name .{1,60} from '(?:typing|enum|datetime|itertools)'|'type' object is not subscriptable|unsupported operand type\(s\) for \|: '|^ {1,8}(?:type \w{1,60}(?:\[.{0,80}\])? = |match .{1,200}:$|except\*|(?:def|class) \w{1,60}\[)[^\n]{0,200}\n[ ^~]{1,300}\nSyntaxError/im,
    meaning: 'The code needs a newer runtime than the one that ran it.',
    fix: "Put the full path of a newer runtime in the command. A client's PATH often finds an older one than your terminal's.",
  },
  'missing-file': {
    pattern:
      /can't open file|Cannot find module '(?:[./]|[A-Z]:\\)|Unable to access jarfile|Failed to spawn: \S{1,300}\.py\b|: cannot open |Could not read package\.json/,
    meaning:
      'A file that the server needs is not there. A relative path depends on the folder that the client starts in.',
    fix: 'Use an absolute path. If the file is build output, build it first.',
    fit: ({ cwd }) =>
      `Use an absolute path: a relative one is looked up from ${cwd}. If the file is build output, build it first.`,
  },
  'missing-module': {
    pattern:
      /No module named|Cannot find (?:module|package)|ERR_MODULE_NOT_FOUND|ERR_PACKAGE_PATH_NOT_EXPORTED|cannot import name|does not provide an export named|ClassNotFoundException|NoClassDefFoundError|Could not find or load main class|Could not load file or assembly|no required module provides|cannot load such file/,
    meaning: 'The server imports something that its runtime does not have.',
    fix: 'Install the dependency, in the version that the server expects, for the runtime that the client starts.',
    fit: fitMissingModule,
  },
  'address-in-use': {
    pattern:
      /EADDRINUSE|address already in use|port is already allocated|port \d{1,5} is (?:already )?in use|Only one usage of each socket address|BindException/i,
    meaning: 'A port that the server opens is taken. Clients often start two copies of a server.',
    fix: 'Stop the other copy, or let this one choose a free port. A stdio server needs no port for MCP itself.',
  },
  'lock-held': {
    pattern:
      /database is locked|SQLITE_BUSY|(?:could not|cannot|failed to|unable to) (?:set|acquire|obtain|get|take) .{0,40}lock|lock.{0,60}(?:is held|already held|already exists|being held)|another (?:instance|process|copy)|already (?:running|in use)|ELOCKED|BlockingIOError: \[Errno (?:11|35)\]|EEXIST.{0,200}\.(?:lock|pid)|File exists.{0,200}\.(?:lock|pid)/i,
    meaning: 'Another process holds a lock that the server needs. Clients often start two copies of a server.',
    fix: 'Stop the other copy, or give each its own data folder. Remove the lock file if its owner is gone.',
  },
  'encoding-error': {
    pattern: /Unicode(?:En|De)codeError|codec can't (?:en|de)code|MalformedInputException|did not contain valid UTF-8/,
    meaning: 'The server met text that its default encoding cannot handle.',
    fix: 'Read and write UTF-8 explicitly.',
    fit: ({ runtime }) =>
      runtime === 'python'
        ? "Set PYTHONUTF8=1 and PYTHONIOENCODING=utf-8 in the server's env, and open files with the encoding that they have."
        : undefined,
  },
  'out-of-memory': {
    pattern:
      /out of memory|MemoryError|OutOfMemory|Cannot allocate memory|memory allocation of \d{1,20} bytes failed|bad_alloc/i,
    meaning: 'The server ran out of memory.',
    fix: 'Load less at once, or raise the limit.',
    fit: ({ runtime }) =>
      runtime === 'node' ? 'Load less at once, or raise the limit with node --max-old-space-size=4096.' : undefined,
  },
  'missing-variable': {
    pattern: new RegExp(
      `KeyError: '${VARIABLE}'|\\b${VARIABLE}\\b.{0,60}(?:not (?:set|defined|found|provided|configured)|required|missing|must be|unset|is empty|unbound variable|NotPresent)|(?:[Mm]issing|[Ss]et|[Rr]equire[sd]|[Nn]o|[Pp]rovide)\\b.{0,60}\\b${VARIABLE}\\b|[Ee]nv(?:ironment)? var|environ\\[|Field required \\[type=missing`,
    ),
    meaning: 'The server needs an environment variable that it did not get. Many clients pass on only a few.',
    fix: 'Set it under "env" in the server\'s entry in the client\'s config.',
    fit: ({ text }) => {
      const name = new RegExp(`\\b(?!ERR_)${VARIABLE}\\b`).exec(text)?.[0];
      return (
        name && `Set ${name} under "env" in the server's entry. Many clients do not pass on your shell's variables.`
      );
    },
  },
  'inner-command-not-found': {
    pattern:
      /env: .{1,200}No such file|command not found|: not found$|is not recognized as an internal|Failed to spawn|spawn \S{1,200} ENOENT|executable file not found|child_exception_type\(.{0,80}\nFileNotFoundError/m,
    meaning: "The command started, but a program that it runs is not on the server's PATH.",
    fix: 'Call that program by its full path, or add its folder to PATH under "env" in the server\'s entry.',
  },
  'permission-denied': {
    pattern:
      /EACCES|EPERM|EROFS|Permission denied|Read-only file system|Operation not permitted|AccessDenied|UnauthorizedAccess/i,
    meaning: 'The server may not use a file or folder. Desktop clients can start it in a read-only folder such as /.',
    fix: 'Use an absolute path to a place that this user may access.',
  },
  'missing-path': {
    pattern:
      /ENOENT|No such file|(?:File|Directory)NotFound|NoSuchFile|cannot find the (?:file|path)|(?:file|directory|folder|path).{0,100}(?:does not exist|not found)/i,
    meaning:
      'The server opened a path that does not exist. A relative path depends on the folder that the client starts in.',
    fix: "Build the path from the script's own location, or pass an absolute one.",
    fit: ({ cwd }) =>
      `Build the path from the script's own location, or pass an absolute one: a relative path is looked up from ${cwd}.`,
  },
  'usage-text': {
    pattern:
      /^\s{0,8}usage(?: of \S{1,200})?:|unrecognized arguments|unknown (?:option|command|flag|argument)|arguments are required|flag provided but not defined|unexpected argument|no such (?:option|command)|missing (?:required )?(?:argument|command|option)/im,
    meaning: 'The program rejected its arguments, or needs a subcommand to serve MCP.',
    fix: 'Correct the arguments. Look in its usage text for one such as serve, stdio or --transport stdio.',
  },
  'connection-failed': {
    pattern:
      /ECONNREFUSED|ENOTFOUND|EAI_AGAIN|ETIMEDOUT|Connection ?refused|Name or service not known|name resolution|no such host|UnknownHostException|CERTIFICATE_VERIFY_FAILED|dns error/i,
    meaning: 'The server could not reach a service that it depends on.',
    fix: "Start that service or correct its address. Check that proxy and certificate variables reach the server's env.",
  },
  'syntax-error': {
    pattern: /SyntaxError(?!.{0,200}JSON)|IndentationError|ERR_UNKNOWN_FILE_EXTENSION/,
    meaning: 'The runtime could not parse the source.',
    fix: 'Correct that line. If it runs in your terminal, the client is starting an older runtime: give the full path of the right one.',
  },
} satisfies Record<string, ExitCause>;

export type ExitCode = keyof typeof EXIT_CAUSES;

export function matchExitCause(text: string): (ExitCause & { code: ExitCode }) | undefined {
  const code = (Object.keys(EXIT_CAUSES) as ExitCode[]).find((key) => EXIT_CAUSES[key].pattern.test(text));
  return code && { ...EXIT_CAUSES[code], code };
}

/** The name comes from the server, and an import name need not be a package's: only known ones go into a command. */
function fitMissingModule({ text, program }: CrashContext): string | undefined {
  if (/is not a package|partially initialized module/.test(text)) {
    return 'A file of yours likely has the same name as that package, and hides it. Rename the file.';
  }
  if (/Cannot find (?:module|package)/.test(text)) {
    return "Run `npm install` in the server's folder, and check that its package.json lists that package.";
  }
  const [, module, submodule] = /No module named '?(\w{1,100})(\.)?/.exec(text) ?? [];
  if (!module) return undefined;
  if (submodule)
    return `The installed ${module} likely lacks that part. Install the version of it that the server was written for.`;
  const name = PYPI_NAMES.get(module) ?? 'PACKAGE';
  if (/\buvx?(?:\.exe)?$/.test(program)) return `Add it to the server's dependencies, or pass --with ${name} to uv.`;
  const python = /^[\w./-]*python[\d.]*$/.test(program) ? program : 'python';
  return `Install it for the interpreter that runs the server (${python} -m pip install ${name}), or put the full path of your virtual environment's python in the command.`;
}
