import type { Node } from '@vscode/tree-sitter-wasm';
import type { Code } from '../model/codes.js';
import type { Frame, Installation, ProjectCommands } from '../model/events.js';
import type { Change, Goal, TextEdit } from '../model/finding.js';
import type { Environment } from '../text/secrets.js';

/** All that we know of one language or launcher. It applies only to that runtime's output and files. */
export interface Runtime {
  id: string;
  /** The names of its programs. */
  programs: RegExp;
  /** It only starts another program, whose runtime matters more. */
  isShell?: boolean;
  /** Finds the errors that are in its own format. */
  readErrors?(lines: string[]): ServerError[];
  /** By the code of a cause: the types and codes of its exceptions that are of that kind. Its texts are in `messages/`. */
  kinds?: Partial<Record<Code, string[]>>;
  /** The same for a kind that takes the frames to tell. A sign never sees the message. */
  signs?: Partial<Record<Code, (error: Pick<ServerError, 'type' | 'code' | 'frames' | 'source'>) => boolean>>;
  /** The types of error that the language raises for a mistake in the code. Their words are about the code, whatever they sound like. */
  bugs?: RegExp;
  /** The command that installs it, by platform. `other` serves the rest. */
  install?: { darwin?: string; win32?: string; other?: string };
  /** By the code of a finding: the fix in its own terms. */
  advice?: Partial<Record<Code | 'child-output', string>>;
  /** What it writes on stderr around an error, or in every run. */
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
  /** The commands that build the project in this folder, and that install its declared dependencies into its own environment. */
  projectCommands?(folder: string, disk: Disk): ProjectCommands;
  /** The files in which the server's package describes itself. */
  documentsOf?(input: SurveyInput): string[];
  /** The variables that make it write UTF-8. */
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
  /** The variables that load its hook, or that make a crash say more. */
  instrument?(env: Environment, packageFile: (path: string) => string): Environment;
  /** How to make a process of this runtime show its stacks. */
  dump?: StackDump;
  survey?(scene: SurveyInput): Installation;
}

export interface Launcher {
  /** The id of the language that it starts, if it only starts one. */
  runs?: string;
  /** Whether this command downloads someone else's server. */
  fetches?(command: string[]): boolean;
  /** What it writes on stdout itself, and the word or variable that stops that. */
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
  /** Gives nothing for an option that is the server's, and not its own. */
  addOption?(command: string[], option: string): Change | undefined;
  /** The words that hand the server those of these variables that it would keep back. */
  passVariables?(command: string[], names: string[]): Change | undefined;
  /** A mistake in its own options that explains a failure with this code. */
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
  /** The lines of output that it takes up, the end excluded. */
  span: [start: number, end: number];
  /** What the runtime's own words show. An `aftermath` only says that something earlier failed. */
  fate?: 'fatal' | 'survived' | 'aftermath';
}

/** A place in the source that writes to stdout, or lets something else do so. */
export interface StdoutUse {
  kind: 'write' | 'logger' | 'child' | 'banner';
  line: number;
  endLine: number;
  /** How to move it to stderr, in a sentence. */
  advice: string;
  /** Why it is not safe to edit. */
  obstacle?: string;
  /** The fixed parts of its text. */
  literals: string[];
  /** How its output starts, where that is set by the function and not by its text. */
  shape?: RegExp;
  looksLikeTransport: boolean;
  /** A logger with its library's defaults, which another file may well have changed. */
  isDefault?: boolean;
  /** The variable that holds it, if it is an object through which a program may also print its results. */
  variable?: string;
  /** Where it starts in its file's syntax tree. */
  offset?: number;
  /** It only runs when its file is the program. */
  isForScript?: boolean;
  /** It writes to a buffer that nothing in its file flushes. */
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
