import { errorsMatching } from '../reading.js';
import type { Runtime } from '../runtime.js';
import { readErrors, readStacks } from './errors.js';
import { findLogSettings, findUses } from './syntax.js';

export const jvm: Runtime = {
  id: 'jvm',
  programs: /^(?:javaw?|kotlin|jbang)$/,
  readErrors,
  bugs: /^(?:NullPointer|ClassCast|Arithmetic|\w*IndexOutOfBounds)Exception$/,
  chatter: /^Picked up \w+_OPTIONS|^SLF4J/,
  kinds: {
    'runtime-too-old': ['UnsupportedClassVersionError'],
    'missing-module': ['ClassNotFoundException', 'NoClassDefFoundError'],
    'native-addon': ['UnsatisfiedLinkError'],
    'compile-error': ['compile'],
    'address-in-use': ['BindException'],
    'encoding-error': ['MalformedInputException'],
    'out-of-memory': ['OutOfMemoryError'],
    'permission-denied': ['AccessDeniedException'],
    'missing-path': ['NoSuchFileException'],
    'connection-failed': ['UnknownHostException', 'ConnectException'],
  },
  advice: {
    'missing-module': 'Put the jar or folder that has that class on the class path (-cp), by its absolute path.',
    'not-utf8': 'Start Java with -Dstdout.encoding=UTF-8 -Dfile.encoding=UTF-8.',
    'out-of-memory': 'Load less at once, or raise the limit with -Xmx.',
  },
  language: {
    sources: /\.(?:java|kt|scala|jar)$/,
    manifests: ['pom.xml', 'build.gradle', 'build.gradle.kts'],
    isCompiled: true,
    printToStderr: 'System.err.println(...)',
    flush: 'out.flush()',
    ownerOf: ({ name = '' }) =>
      /^(?:(?:java|jdk)\.[\w.]+(?:@[^/]*)?\/|javax?\.|jdk\.|sun\.|kotlin\.|scala\.)/.test(name) ? 'runtime' : undefined,
    // A frame has only a file's name, and its class says in which folder.
    pathSuffixOf: ({ file, name }) => name && [...name.replace(/^.*\//, '').split('.').slice(0, -2), file].join('/'),
    syntax: { grammarOf: (file) => (file.endsWith('.java') ? 'java' : ''), findUses },
    settings: { files: /(?:logback(?:-spring)?|log4j2)\.xml$/, findUses: findLogSettings },
    dump: { isOwnProcess: (executable) => /[/\\]java$/.test(executable), read: readStacks },
  },
};

export const maven: Runtime = {
  id: 'maven',
  programs: /^mvnw?$/,
  readErrors: (lines) =>
    errorsMatching(lines, /^\[ERROR\] (\S+\.(?:java|kt)):\[(\d+),\d+\] (.*)/, ([, file = '', line, message], at) => ({
      type: 'compile',
      message,
      frames: [{ file, line: Number(line) }],
      span: [at, lines.length],
      fate: 'fatal',
    })).slice(0, 1),
  kinds: { 'compile-error': ['compile'] },
  chatter: /^\[ERROR\](?: (?:->|To see|Re-run|For more|\[Help).*)?$|^\[INFO\] /,
  launcher: { runs: 'jvm', banner: { pattern: /^\[(?:INFO|WARNING)\]|^Download(?:ing|ed) from /, silencer: '-q' } },
};

export const gradle: Runtime = {
  id: 'gradle',
  programs: /^gradlew?$/,
  chatter:
    /^(?:FAILURE: |BUILD FAILED|\* (?:What went wrong|Try|Get more help)|> (?:Run with|Get more|Process|Compilation)|Execution failed for task)/,
  launcher: {
    runs: 'jvm',
    banner: {
      pattern: /^> (?:Task|Configure project) :|^BUILD SUCCESSFUL|^Starting a Gradle Daemon|actionable tasks?:/,
      silencer: '-q',
    },
  },
};
