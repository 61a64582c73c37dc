import { chmodSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { usesIn, withTree } from '../../src/diagnose/locate/parser.js';
import { Journal, readState } from '../../src/fix/journal.js';
import { mendFile } from '../../src/fix/source.js';
import { withWords } from '../../src/hosts/config/change-entry.js';
import { findEntries } from '../../src/hosts/config/discover.js';
import { wordsOf } from '../../src/hosts/config/entries.js';
import { withField } from '../../src/hosts/config/entry-fields.js';
import { seeded } from '../support/pipeline.js';
import { read, scratch } from '../support/run.js';

beforeEach(() => {
  const home = scratch();
  vi.stubEnv('HOME', home);
  vi.stubEnv('USERPROFILE', home);
});
afterEach(() => vi.unstubAllEnvs());

const stateOf = (text) => ({ bytes: Buffer.from(text).toString('latin1'), mode: 0o644 });
const textOf = ({ bytes }) => Buffer.from(bytes, 'latin1').toString();

/** Only a stray write is moved, and only the transport is flushed, ended or compacted. */
async function mend(path, state, goal = 'to-stderr') {
  const uses = await usesIn({ path, text: textOf(state) });
  const wantsTransport = ['flush', 'newline', 'compact'].includes(goal);
  const changes = uses
    .filter((use) => use.looksLikeTransport === wantsTransport && use.edits[goal])
    .map((use) => ({ kind: 'source', file: path, edits: use.edits[goal] }));
  return mendFile(path, state, changes);
}

/** In a case, «old→new» marks each edit. One with no mark must stay as it is. */
function edits(path, goal, cases) {
  test.for(cases)(`${goal}: %j`, async (marked) => {
    const [before, after] = ['$1', '$2'].map((side) => marked.replace(/«(.*?)→(.*?)»/gs, side));
    const mended = await mend(path, stateOf(before), goal);
    expect(mended && textOf(mended)).toBe(after);
    if (goal === 'to-stderr') expect(await mend(path, mended)).toEqual(mended);
  });
}

describe('Python', () => {
  const SYS = '«→import sys\n»';
  edits('a.py', 'compact', [
    'import json\nreply = json.dumps(m«, indent=2→»)\nprint(reply)\n',
    'import json\ndef encode(m):\n    return json.dumps(m«, indent=2→»)\ndef send(m):\n    print(encode(m))\n',
    'import json\ndef send(m):\n    shown = json.dumps(rows, indent=2)\n    line = json.dumps(m«, indent=2→»)\n    print(line)\n',
  ]);
  edits('a.py', 'to-stderr', [
    'import subprocess, sys\nsubprocess.run(["ls"], stdout=«None→sys.stderr»)\n',
    'import sys\nhandler.setStream(sys.«stdout→stderr»)\n',
    `${SYS}print("up"«→, file=sys.stderr»)\nprint(«→file=sys.stderr»)\n`,
    'import sys\nprint(\n    "up",\n    port«→, file=sys.stderr»,  # why\n)\n',
    `#!/usr/bin/env python3\n"""Doc."""\nfrom __future__ import annotations\n${SYS}print(*words«→, file=sys.stderr»)\n`,
    `${SYS}print("early"«→, file=sys.stderr»)\nimport sys\n`,
    `${SYS}say = print\nsay("up"«→, file=sys.stderr»)\n`,
    `${SYS}from pprint import pprint as show\nshow(rows«→, stream=sys.stderr»)\n`,
    `${SYS}from sys import stdout\n«stdout→sys.stderr».write("up")\n`,
    'import sys\nprint("up", file=sys.«stdout→stderr»)\nsys.«stdout→stderr».buffer.write(b"up")\n',
    'import os, click\nos.write(«1→2», b"up")\nclick.echo("up"«→, err=True»)\n',
    'import logging, sys\nlogging.basicConfig(stream=sys.«stdout→stderr»)\nlogging.StreamHandler(sys.«stdout→stderr»)\n',
    'LOGGING = {"stream": "ext://sys.«stdout→stderr»"}\n',
    'from rich.console import Console\nconsole = Console(«→stderr=True»)\n',
    'import structlog, sys\nstructlog.configure(«→logger_factory=structlog.PrintLoggerFactory(sys.stderr)»)\n',
    'import subprocess, sys\nsubprocess.run(["ls"]«→, stdout=sys.stderr»)\nsubprocess.check_output(["ls"])\n',
    'import os, subprocess, sys\n«os.system→subprocess.call»("ls"«→, shell=True, stdin=subprocess.DEVNULL, stdout=sys.stderr»)\n',
    '# print("up")\ntext = \'print("up")\'\nprint("up", file=log)\npage.print("up")\n',
    `${SYS}print("up", «**options→**dict({'file': sys.stderr}, **options)»)\n`,
    `${SYS}from functools import partial\nsay = partial(print, flush=True)\nsay("up"«→, file=sys.stderr»)\n`,
    'import functools, sys\nprint = functools.partial(print, file=sys.stderr)\nprint("up")\n',
    `${SYS}import structlog\n«→if not structlog.is_configured():\n    structlog.configure(logger_factory=structlog.PrintLoggerFactory(sys.stderr))\n»log = structlog.get_logger()\n`,
    'def print(text):\n    pass\nprint("up")\n',
    'def send(line):\n    sys.stdout.write(line)\nprint(json.dumps(message), flush=True)\n',
  ]);
  edits('a.py', 'to-stderr', ['import sys\nLOGGING = {"stream": sys.«stdout→stderr»}\n']);
  edits('logging.ini', 'to-stderr', ['[handler_c]\n# not sys.stdout\nargs=(sys.«stdout→stderr»,)\n']);
  edits('a.py', 'newline', ['import sys\njson.dump(m, sys.stdout)«→\nsys.stdout.write("\\n")»\n']);
  edits('a.py', 'flush', ['import sys\nsys.stdout.write(reply)\nsys.stdout.write("\\n")«→\nsys.stdout.flush()»\n']);
  edits('a.py', 'own-stdin', ['import subprocess\nsubprocess.run(["ls"]«→, stdin=subprocess.DEVNULL»)\n']);
  edits('a.py', 'flush', [
    'print(json.dumps(m)«→, flush=True»)\n',
    'print(json.dumps(m), flush=«False→True»)\n',
    'import sys\ndef send(m):\n\tsys.stdout.write(m)  # out«→\n\tsys.stdout.flush()»\n',
    'import sys\nif ready: sys.stdout.write(reply)«→; sys.stdout.flush()»\n',
  ]);
  edits('a.py', 'newline', [
    'print(json.dumps(m)«, end=""→», flush=True)\n',
    'import sys\nsys.stdout.buffer.write(reply«→ + b"\\n"»)\n',
    'import sys\nsys.stdout.write(«→(»reply if ok else error«→) + "\\n"»)\n',
  ]);
  edits('a.py', 'compact', [
    'def send(m):\n    text = json.dumps(m«, indent=2→», default=str)\n    print(text)\n',
    'print(reply.model_dump_json(«indent=2, →»by_alias=True))\n',
    'print(reply.model_dump_json(«indent=2,→»))\n',
  ]);
});

describe('JavaScript and TypeScript', () => {
  edits('a.js', 'to-stderr', [
    'console\n  .«log→error»(\n    "up", // why\n  );\nconsole.«info→error»(`up`);\n',
    'const { log: say } = console;\n«say→console.error»("up");\n',
    'const say = console.log.bind(console);\n«say→console.error»("up");\n',
    'import { stdout } from "node:process";\n«stdout→process.stderr».write("up");\n',
    'require("fs").writeSync(«1→2», "up");\n',
    'require("dotenv").config(«→{ quiet: true }»);\nrequire("dotenv").config({ «→quiet: true, »path });\n',
    'import pino from "pino";\npino({ level }«→, process.stderr»);\npino(pino.destination(«1→2»));\n',
    'import pino from "pino";\npino({ transport: { target: "pino-pretty"«→, options: { destination: 2 }» } });\n',
    `import { transports } from "winston";\nnew transports.Console(«→{ stderrLevels: ['error', 'warn', 'info', 'http', 'verbose', 'debug', 'silly'] }»);\n`,
    `import { spawn } from "child_process";\nspawn("ls", { stdio: «"inherit"→['ignore', 2, 2]» });\n`,
    'import { spawn } from "child_process";\nspawn("ls", { stdio: ["pipe", «"inherit"→2»] });\nspawn("ls");\n',
    'const log = { info: console.«log→error», debug: console.«debug→error».bind(console) };\nload().then(console.«log→error»);\n',
    'console«[level]→.error»(text);\n',
    'import pino from "pino";\nconst options = { level };\npino(options«→, process.stderr»);\npino(stream);\n',
    'child.stdout.pipe(process.«stdout→stderr»);\n',
    'process.stdin.pipe(child.stdin);\nchild.stdout.pipe(process.stdout);\n',
    '// console.log("up")\nconst text = \'console.log("up")\';\nlogger.log("up");\n',
    'function send(line) { process.stdout.write(line); }\nconsole.log(JSON.stringify(message));\n',
  ]);
  edits('a.js', 'to-stderr', ['«console→new console.Console(process.stderr)».table(rows);\n']);
  edits('a.ts', 'to-stderr', ['const up = <T>(port: T): void => console.«log→error»("on", port as string);\n']);
  edits('a.js', 'own-stdin', [`require("child_process").spawn("ls", { stdio: [«0→'ignore'», "pipe"] });\n`]);
  edits('a.js', 'newline', [
    "process.stdout.write(JSON.stringify(m)«→ + '\\n'», done);\n",
    "process.stdout.write(«→(»reply ?? error«→) + '\\n'»);\n",
  ]);
  edits('a.js', 'compact', [
    'console.log(JSON.stringify(m«, null, 2→»));\n',
    'function send(m) {\n  const text = JSON.stringify(m, replacer«, 2→»);\n  console.log(text);\n}\n',
  ]);
});

describe('Go', () => {
  const file = (imports, body) => `package main\n\nimport ${imports}\n\nfunc main() {\n\t${body}\n}\n`;
  edits('a.go', 'to-stderr', [
    file('"fmt"«→\nimport "os"»', 'fmt.«Println(→Fprintln(os.Stderr, »"up")\n\tfmt.«Println(→Fprintln(os.Stderr»)'),
    file('(\n\t"fmt"«→\n\t"os"»\n\t"time"\n)', 'fmt.«Printf→Fprintf»(\n\t\t«→os.Stderr, »"up %d",\n\t\tport,\n\t)'),
    file('f "fmt"«→\nimport "os"»', 'f.«Println(→Fprintln(os.Stderr, »"up")'),
    file('"os"', 'log.SetOutput(os.«Stdout→Stderr»)\n\tcmd.Stdout = os.«Stdout→Stderr»'),
    file('"os"', 'fmt.Fprintln(os.«Stdout→Stderr», "up")\n\tos.«Stdout→Stderr».WriteString("up")'),
    file('"go.uber.org/zap"', 'config.OutputPaths = []string{"«stdout→stderr»"}'),
    file('"go.uber.org/zap"', 'config := zap.Config{OutputPaths: []string{"«stdout→stderr»"}}'),
    file('"os"', 'json.NewEncoder(os.Stdout).Encode(m)\n\tfmt.Println(string(reply))'),
    file('"os"', 'catalog.Serve(os.Stdin, os.Stdout)'),
  ]);
  const buffered = (body) => file('"os"', `w := bufio.NewWriter(os.Stdout)\n\t${body}`);
  edits('a.go', 'to-stderr', [file('"os"', 'log.SetOutput(io.MultiWriter(os.«Stdout→Stderr», file))')]);
  edits('a.go', 'flush', [buffered('w.Write(reply)\n\tw.WriteByte(10)«→\n\tw.Flush()»')]);
  edits('a.go', 'newline', [
    buffered('w.WriteString(reply«→ + "\\n"»)'),
    file('"os"', "os.Stdout.Write(«→append(»reply«→, '\\n')»)"),
  ]);
  edits('a.go', 'compact', [
    file('"os"', 'reply, _ := json.Marshal«Indent→»(m«, "", "  "→»)\n\tfmt.Println(string(reply))'),
  ]);
  edits('a.go', 'newline', [file('"fmt"', 'fmt.Print(reply«→, "\\n"»)')]);
});

describe('Rust', () => {
  const main = (body) => `fn main() {\n    ${body}\n}\n`;
  edits('a.rs', 'to-stderr', [
    main('«→e»println!(\n        "up {}",\n        port\n    );\n    «std::→e»print!("up");'),
    main('tracing_subscriber::fmt()«→.with_writer(std::io::stderr)».init();'),
    main('tracing_subscriber::fmt«::init()→().with_writer(std::io::stderr).init()»;'),
    main('Builder::new().target(Target::«Stdout→Stderr»).init();'),
    main('println!("{}", serde_json::to_string(&m)?);\n    let out = std::io::stdout();'),
  ]);
  edits('a.rs', 'to-stderr', [
    main('writeln!(«io::stdout→std::io::stderr»(), "up now").ok();\n    writeln!(file, "up now").ok();'),
  ]);
  edits('a.rs', 'newline', [main('let mut out = stdout().lock();\n    write«→ln»!(out, "{}", reply)?;')]);
  edits('a.rs', 'flush', [
    main('let mut out = BufWriter::new(stdout());\n    writeln!(out, "{}", reply)?;«→\n    out.flush().ok();»'),
  ]);
  edits('a.rs', 'compact', [main('let reply = serde_json::to_string«_pretty→»(&m)?;\n    println!("{}", reply);')]);
  edits('a.rs', 'newline', [main('print«→ln»!("{}", reply);')]);
});

describe('Java', () => {
  const main = (body) => `class A {\n  void run() {\n    ${body}\n  }\n}\n`;
  edits('A.java', 'to-stderr', [
    main('System.«out→err»\n      .printf("up %d", port);\n    error.printStackTrace(System.«out→err»);'),
    `import static java.lang.System.out;\n${main('«out→System.err».println("up");')}`,
    main('out.println("up");'),
    main('var log = System.out;\n    «log→System.err».println("up now");'),
    main(
      'builder.«inheritIO()→redirectOutput(ProcessBuilder.Redirect.DISCARD).redirectError(ProcessBuilder.Redirect.INHERIT)».start();',
    ),
    main('log.addHandler(new StreamHandler(System.«out→err», format));'),
    main('System.out.println(reply);\n    serve(System.in, System.out);'),
  ]);
  edits('A.java', 'flush', [
    main('var out = new PrintWriter(System.out);\n    out.println(reply);«→\n    out.flush();»'),
  ]);
  edits('A.java', 'newline', [main('System.out.print«→ln»(reply);')]);
  edits('logback.xml', 'to-stderr', [
    '<appender class="ch.qos.logback.core.ConsoleAppender">«→<target>System.err</target>»\n</appender>\n',
  ]);
  edits('log4j2.xml', 'to-stderr', ['<Console name="a" target="SYSTEM_«OUT→ERR»"/>\n']);
});

describe('Ruby', () => {
  edits('a.rb', 'to-stderr', [
    '«→$stderr.»puts "up",\n  port\n«STDOUT→$stderr».print("up")\n',
    'log = Logger.new(«$stdout→$stderr»)\n',
    'puts JSON.generate(m)\nfile.puts "up"\n',
    'value = «p(rows)→rows.tap { |shown| warn(shown.inspect) }»\n',
  ]);
  edits('a.rb', 'to-stderr', [
    '«pp rows→warn(rows.inspect)»\nsystem("ls"«→, out: :err»)\n::Logger.new(«STDOUT→$stderr»)\n',
  ]);
  edits('a.rb', 'compact', ['puts JSON.«pretty_→»generate(reply)\n']);
  edits('a.rb', 'flush', ['«→$stdout.sync = true; »puts m.to_json\n']);
  edits('a.rb', 'newline', ['$stdout.«write→puts»(m.to_json)\n']);
});

describe("Node's console by other names", () => {
  edits('a.js', 'to-stderr', [
    '«globalThis.console?.log→console.error»?.("up");\n',
    'const log = new console.Console({ stdout: process.«stdout→stderr» });\n',
  ]);
});

describe('a stream in Ruby', () => {
  edits('a.rb', 'to-stderr', ['«$stdout→$stderr» << "up now" << "\\n"\nrows << "up now"\n']);
});

describe('C#', () => {
  edits('a.cs', 'to-stderr', ['Console.«→Error.»WriteLine("up now");\nlog.WriteLine("up now");\n']);
});

describe('PHP', () => {
  edits('a.php', 'newline', ['<?php\nfwrite(STDOUT, json_encode($m)«→ . "\\n"»);\n']);
  edits('a.php', 'compact', ['<?php\necho json_encode($m, JSON_HEX_TAG« | JSON_PRETTY_PRINT→»);\n']);
  edits('a.php', 'to-stderr', [
    '<?php\n«echo →fwrite(STDERR, »"up"\n  . $port«→)»;\n',
    `<?php\n«echo →fwrite(STDERR, implode('', [»"up", $port«→]))»;\n`,
    '<?php\n«printf(→fprintf(STDERR, »"up %d", $port);\nfwrite(«STDOUT→STDERR», "up");\n',
    '<?php\n«→fwrite(STDERR, »print_r($rows«→, true)»);\n$text = print_r($rows, true);\n',
    "<?php\n$log->pushHandler(new StreamHandler('php://«stdout→stderr»'));\n",
    '<?php\n«system→fwrite(STDERR, (string) shell_exec»("ls")«→)»;\n$last = system("ls");\n',
    '«\n\n→»<?php\nconst A = 1;\n',
    '#!/usr/bin/env php\n<?php\nconst A = 1;\n',
    '<?php\nconst A = 1;\n«?>\n\n→»',
    '<?php\nconst A = 1;\n?>\n',
    '<?php\necho json_encode($m), "\\n";\n$out = fopen("php://stdout", "w");\n',
  ]);
});

describe('shell', () => {
  edits('a.sh', 'to-stderr', [
    'cd app\necho "up" \\\n  "now"«→ >&2» # why\nnpm install«→ >&2»\nnode server.js\n',
    'port=$(echo 80)\necho up > log\necho up | tee log >&2\nexec node server.js\n',
    'if [ -f a.py ]; then\n  python3 -V«→ >&2»\n  exec python3 a.py\nelse\n  node a.js 2>log\nfi\n',
    'main() {\n  npm ci«→ >&2»\n  node a.js\n}\nmain "$@"\n',
    'pick() { echo node; }\nprogram=$(pick)\necho up«→ >&2»\nexec $program a.js\n',
    'echo up«→ >&2»\nnode server.js\nexit $?\n',
    'echo \'{"jsonrpc":"2.0"}\'\nnode server.js\n',
  ]);
});

describe('a file', () => {
  test('is not given an edit that breaks its syntax', async () => {
    const change = { kind: 'source', file: 'a.py', edits: [{ start: 0, end: 0, text: '(' }] };
    expect(await mendFile('a.py', stateOf('x = 1\n'), [change])).toBeUndefined();
  });

  test('gets LF line ends, and an execute bit for each reader', async () => {
    const state = { bytes: '#!/bin/sh\r\nls\r\n', mode: 0o640 };
    expect(await mendFile('a.sh', state, [{ kind: 'line-ends' }, { kind: 'executable' }])).toEqual({
      bytes: '#!/bin/sh\nls\n',
      mode: 0o750,
    });
  });

  const LANGUAGES = [
    ['a.py', '# TEXT\ndef work():\n', '', 'print("TEXT")', 'print(\n"TEXT",\n)', 'x = "TEXT"; print(x)  # TEXT'],
    ['a.js', '// TEXT\nfunction work() {\n', '}', 'console.log("TEXT");', '/* TEXT */ process.stdout.write(\n"TEXT");'],
    [
      'a.go',
      'package main\nimport "fmt"\n// TEXT\nfunc work() {\n',
      '}',
      'fmt.Println("TEXT")',
      'fmt.Print(\n"TEXT",\n)',
    ],
    ['a.rs', '// TEXT\nfn work() {\n', '}', 'println!("TEXT");', 'let x = "TEXT"; print!(\n"{}", x);'],
    ['A.java', '// TEXT\nclass A { void work() {\n', '} }', 'System.out.println(\n"TEXT");'],
    ['a.rb', '# TEXT\ndef work\n', 'end', 'puts "TEXT"', 'x = "TEXT"; $stdout.print(\nx)'],
    ['a.php', '<?php // TEXT\nfunction work() {\n', '}', 'echo "TEXT";', 'echo "TEXT",\n1;', 'print_r("TEXT");'],
    ['a.sh', '# TEXT\nwork() {\n', '}\nnode a.js', 'echo "TEXT"', 'printf "TEXT" # TEXT'],
  ];
  const ENCODINGS = [
    ['', 'utf8', ['up', 'é', '日本', '🧮']],
    ['\ufeff', 'utf8', ['up', 'é', '🧮']],
    // The last two begin, or are, a valid UTF-8 sequence.
    ['', 'latin1', ['up', 'é', 'ü', 'é°', 'Ã©']],
  ];

  test.for(LANGUAGES)('like %s parses, stays mended and can be restored', async ([name, head, tail, ...writes]) => {
    const files = fc.constantFrom(...ENCODINGS).chain(([mark, encoding, words]) =>
      fc
        .record({
          text: fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 3 }),
          body: fc.array(fc.constantFrom(...writes), { minLength: 1, maxLength: 4 }),
          indent: fc.constantFrom('\t', '  '),
          lineEnd: fc.constantFrom('\n', '\r\n'),
          last: fc.constantFrom('', '\n'),
        })
        .map(({ text, body, indent, lineEnd, last }) => {
          const source = `${mark}${head}${body.map((write) => indent + write).join('\n')}\n${tail}${last}`;
          return Buffer.from(source.replaceAll('TEXT', text.join(' ')).replaceAll('\n', lineEnd), encoding);
        }),
    );
    const path = join(scratch(), name);
    const traits = ({ bytes }) => [bytes.match(/[^\0-~]+/g), new Set(bytes.match(/\r?\n/g))];
    await fc.assert(
      fc.asyncProperty(files, fc.constantFrom(0o600, 0o755), async (bytes, mode) => {
        writeFileSync(path, bytes);
        chmodSync(path, mode);
        const before = readState(path);
        const after = await mend(path, before);
        expect(after.bytes).not.toBe(before.bytes);
        expect(traits(after)).toEqual(traits(before));
        expect(await withTree({ path, text: textOf(after) }, (root) => root.hasError)).toBe(false);
        expect(await mend(path, after)).toEqual(after);

        const journal = new Journal();
        journal.apply({ path, before, after });
        expect(readState(path)).toEqual({ bytes: after.bytes, mode: before.mode });
        expect(journal.undo()).toEqual([]);
        expect([readFileSync(path), readState(path).mode, existsSync(journal.file)]).toEqual([
          bytes,
          before.mode,
          false,
        ]);
      }),
      seeded(25),
    );
  });
});

describe('the journal', () => {
  function changing(journal, text) {
    const path = join(scratch({ 'a.txt': text }), 'a.txt');
    journal.apply({ path, before: readState(path), after: stateOf('ours') });
    return path;
  }

  test('does not write over a file that has changed since it was read', () => {
    const path = join(scratch({ 'a.txt': 'theirs' }), 'a.txt');
    expect(new Journal().apply({ path, before: stateOf('old'), after: stateOf('ours') })).toContain('left alone');
    expect(read(path)).toBe('theirs');
  });

  test.for(['undo', 'forget'])('keeps an original that it could not restore, through a later %s', (ending) => {
    const journal = new Journal();
    const path = changing(journal, 'the original');
    writeFileSync(path, 'theirs');
    expect(journal.undo()).toEqual([path]);
    changing(journal, 'another');
    journal[ending]();
    expect(read(path)).toBe('theirs');
    expect(read(journal.file)).toContain('the original');
  });
});

describe('a config entry', () => {
  function entryIn(name, text) {
    const cwd = scratch({ [name]: text });
    const place = { home: join(cwd, 'home'), cwd, platform: process.platform, env: {} };
    return findEntries({ config: join(cwd, name) }, place).entries[0];
  }
  const json = (fields) => ['mcp.json', `{"mcpServers": {"a": {${fields}}}}`];
  const jsonc = (fields) => [
    'mcp.jsonc',
    `\ufeff{\r\n\t// mine\r\n\t"servers": {"a": {\r\n\t\t${fields},\r\n\t}},\r\n}`,
  ];
  const toml = (fields) => ['config.toml', `# mine\n[mcp_servers.a]\n${fields}\n`];
  const sides = (marked) => ['$1', '$2'].map((side) => marked.replace(/«(.*?)→(.*?)»/gs, side));

  test.for([
    json('"command": "«node→/opt/node»", "args": ["a\\u002ejs"]'),
    json('"command": "npx", "args": [«→"-y", »"pkg"]'),
    json('"command": "«node a.js"→node", "args": ["a.js"]»'),
    json('"command": "«./a.py→python3»", "args": [«→"./a.py", »"-v"]'),
    json('"command": "docker", "args": ["run", «"-t", →»"image"]'),
    json('"command": "mcp-doctor", "args": ["proxy", "--", "npm", «→"--silent", »"start"]'),
    jsonc('"command": "a", /* why */ "args": ["--transport", /* how */ "«sse→stdio»",]'),
    jsonc('"command": "a", "args": [\r\n\t\t\t"-v"«→,\r\n\t\t\t"--stdio"» // why\r\n\t\t]'),
    toml(`command = 'npx' # why\nargs = [«→"-y", »'pkg']`),
    toml(`command = "a" # why«→\nargs = ["C:\\\\my files"]»`),
    toml(`command = "mcp-doctor"\nargs = ["proxy", "--", «'node'→"/opt/node"», 'a.js']`),
  ])('in %s gets new words: %j', ([name, marked]) => {
    const [before, after] = sides(marked);
    expect(withWords(entryIn(name, before), wordsOf(entryIn(name, after))).file.document.text).toBe(after);
  });

  test.for([
    json('"command": "a"«→, "env": { "MODE": "1" }»'),
    json('"command": "a", "env": {«→ "MODE": "1" »}'),
    json('"command": "a", "env": {"MODE": "«0→1»"}'),
    json('"command": "mcp-doctor", "args": ["proxy", "--", "a"], "env": {"B": "2"«→, "MODE": "1"»}'),
    jsonc('"command": "a"«→,\r\n\t\t"env": { "MODE": "1" }»'),
    toml('command = "a" # why«→\nenv = { MODE = "1" }»'),
    toml('command = "a"\nenv = { B = "2"«→, MODE = "1"» }'),
    toml('command = "a"\nenv.B = "2"«→\nenv.MODE = "1"»'),
    toml('command = "a"\n[mcp_servers.a.env]«→\nMODE = "1"»'),
    toml('command = "mcp-doctor"\nargs = ["proxy", "--", "a"]\n[mcp_servers.a.env]\nB = "2"«→\nMODE = "1"»'),
  ])('in %s gets a variable: %j', ([name, marked]) => {
    const [before, after] = sides(marked);
    expect(withField(entryIn(name, before), { name: 'MODE' }, '1').file.document.text).toBe(after);
  });
});
