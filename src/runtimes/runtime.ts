import type { Node } from '@vscode/tree-sitter-wasm';
import type { Code } from '../model/codes.js';
import type { Frame, Installation, ProjectCommands } from '../model/events.js';
import type { Change, Goal, TextEdit } from '../model/finding.js';
import type { Environment } from '../text/secrets.js';

/** All that we know of one language or launcher. It applies only to that runtime's output and files. */
export interface Runtime {
  id: string;
  /** The names of the runtime's programs. */
  programs: RegExp;
  /** A shell only starts another program, whose runtime matters more. */
  isShell?: boolean;
  /** Finds the errors that are in the runtime's own format. */
  readErrors?(lines: string[]): ServerError[];
  /**
   * By the code of a cause: the types and codes of its exceptions that are of that kind. Its texts are in `messages/`.
   */
  kinds?: Partial<Record<Code, string[]>>;
  /** By the code of a cause: a test for errors that a type alone does not identify. It never sees the message. */
  signs?: Partial<Record<Code, (error: Pick<ServerError, 'type' | 'code' | 'frames' | 'source'>) => boolean>>;
  /**
   * The types of error that the language raises for a mistake in the code.
   * Their words are about the code, whatever they sound like.
   */
  bugs?: RegExp;
  /** The command that installs the runtime, by platform. `other` serves the rest. */
  install?: { darwin?: string; win32?: string; other?: string };
  /** By the code of a finding: the fix in the runtime's own terms. */
  advice?: Partial<Record<Code | 'child-output', string>>;
  /** What the runtime writes on stderr around an error, or in every run. */
  chatter?: RegExp;
  language?: Language;
  launcher?: Launcher;
}

export interface Language {
  sources: RegExp;
  /** The files that mark the root of a project. */
  manifests: string[];
  /** Whether an edit only counts after a build. */
  isCompiled?: boolean;
  /** The program that runs one of its source files. */
  interpreter?: string;
  /**
   * The commands that build the project in this folder, and that install its declared dependencies into its own
   * environment.
   */
  projectCommands?(folder: string, disk: Disk): ProjectCommands;
  /** The files in which the server's package describes itself. */
  documentsOf?(input: SurveyInput): string[];
  /** The variables that make the runtime write UTF-8. */
  utf8Variables?: Record<string, string>;
  printToStderr: string;
  /** How to keep a dependency's text off stdout. */
  silenceCall?: string;
  flush?: string;
  /** Whose a frame is, if not the user's: a package's name, or the runtime's own. */
  ownerOf?(frame: Frame, disk: Disk): { package: string } | 'runtime' | undefined;
  /** The end of the path that a frame stands for, where frames give less than a path. */
  pathSuffixOf?(frame: Frame): string | undefined;
  /** The grammar of a file, and the uses of stdout in its tree. */
  syntax?: {
    grammarOf(file: string): string;
    findUses(root: Node): StdoutUse[];
    /** The paths that a file's imports could stand for. Without this, all of a project's files count. */
    findImports?(root: Node, file: string, entry: string): string[];
  };
  /** Set-up files that can point a logger at stdout. */
  settings?: { files: RegExp; findUses(text: string): StdoutUse[] };
  /** The variables that load the runtime's hook, or that make a crash say more. */
  instrument?(env: Environment, packageFile: (path: string) => string): Environment;
  /** How to make a process of this runtime show its stacks. */
  dump?: StackDump;
  survey?(scene: SurveyInput): Installation;
}

export interface Launcher {
  /** The id of the language that the launcher starts, if it only starts one. */
  runs?: string;
  /** Whether this command downloads someone else's server. */
  fetches?(command: string[]): boolean;
  /** What the launcher writes on stdout itself, and the word or variable that stops that. */
  banner?: {
    pattern: RegExp;
    silencer?: string;
    variable?: { name: string; value: string };
    advice?: string;
    isUnmistakable?: boolean;
  };
  /** Each gives the words to add, and after which word of the command. */
  addPackage?(command: string[], requirement: string, program: string | undefined): Change | undefined;
  chooseRuntime?(command: string[], version: string): Change | undefined;
  /** Gives nothing for an option that is the server's, and not the launcher's. */
  addOption?(command: string[], option: string): Change | undefined;
  /** The words that pass on whichever of these variables the launcher would withhold from the server. */
  passVariables?(command: string[], names: string[]): Change | undefined;
  /** Mends a mistake in the launcher's options that explains a failure with this code. */
  mendOptions?(command: string[], code: Code): Change | undefined;
}

export interface StackDump {
  /** Whether this executable is the runtime's, for a dump that SIGQUIT gives. Otherwise its hook writes one. */
  isOwnProcess?(executable: string, holds: (marker: string) => boolean): boolean;
  endsProcess?: boolean;
  /** The stacks that could be stuck, the likeliest first. */
  read(lines: string[]): Frame[][];
}

/** An error, taken apart. */
export interface ServerError {
  /** Unknown for a message in a program's own words. */
  runtime?: Runtime;
  type?: string;
  code?: string;
  message: string;
  /** The error in one line. */
  line: string;
  /** The error and the lines that explain it, without stack frames. */
  quote: string[];
  /** The innermost first. */
  frames: Frame[];
  /** The line of code that the runtime printed with it. */
  source?: string;
  /** The lines of output that the error takes up, the end excluded. */
  span: [start: number, end: number];
  /** What the runtime's own words show. An `aftermath` only says that something earlier failed. */
  fate?: 'fatal' | 'survived' | 'aftermath';
}

/** A place in the source that writes to stdout, or lets something else do so. */
export interface StdoutUse {
  kind: 'write' | 'logger' | 'child' | 'banner';
  line: number;
  endLine: number;
  /** How to move the output to stderr, in a sentence. */
  advice: string;
  /** Why the code is not safe to edit. */
  obstacle?: string;
  /** The fixed parts of the text that is written. */
  literals: string[];
  /** How the output starts, where that is set by the function and not by its text. */
  shape?: RegExp;
  looksLikeTransport: boolean;
  /** A logger with its library's defaults, which another file may well have changed. */
  isDefault?: boolean;
  /** The variable that holds the logger, if a program may also print its results through that object. */
  variable?: string;
  /** Where the use starts in its file's syntax tree. */
  offset?: number;
  /** The code only runs when its file is the program. */
  isForScript?: boolean;
  /** The code writes to a buffer that nothing in its file flushes. */
  isNeverFlushed?: boolean;
  edits: Partial<Record<Goal, TextEdit[]>>;
}

/** The files that a diagnosis may look at. Each gives nothing where it cannot read. */
export interface Disk {
  read(path: string): string | undefined;
  list(folder: string): string[];
  realPath(path: string): string | undefined;
}

export const NO_DISK: Disk = { read: () => undefined, list: () => [], realPath: () => undefined };

/** What a survey of a failed server starts from. */
export interface SurveyInput {
  command: string[];
  cwd: string;
  script: string | undefined;
  error: ServerError | undefined;
  disk: Disk;
  /** The full path of a program on the server's PATH, and what it prints for --version. */
  which(program: string): string | undefined;
  versionOf(program: string): string | undefined;
}
