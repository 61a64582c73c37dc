import { Argument, Command, Option } from 'commander';
import { HOSTS, hostWithId } from '../hosts/index.js';
import { ownVersion } from '../platform/installation.js';
import { PROXY_FLAGS } from '../proxy/options.js';
import { FORMATS } from '../render/report.js';
import { ForgottenDashes, UsageError } from '../text/usage-error.js';
import { CallList, collectCode, collectHeader, collectVariable, parseDuration } from './option-values.js';

type ServerWords = string[] | undefined;

/** The command line. Each command's code is loaded only when it runs. */
export function createProgram(server: ServerWords): Command {
  const program = new Command('mcp-doctor')
    .description('Says why an MCP server fails: it died, it is silent, or a print merged with its reply.')
    .version(ownVersion())
    .exitOverride()
    .configureOutput({ outputError: () => {} })
    .hook('preAction', (_program, command) => {
      if (server && !['proxy', 'check', 'fix', 'explain', 'completion-server'].includes(command.name())) {
        throw new UsageError(`${command.name()} takes no server command, so nothing goes after --`);
      }
    });
  examples(
    program,
    ['', 'start here: check all, and fix'],
    ['status', 'all servers at a glance'],
    ['check', 'test the servers in your config files'],
    ['check -- python3 server.py', 'test one command'],
    ['fix notes', 'mend one, and prove that it worked'],
    ['record notes', 'watch one fail inside its host'],
    ['explain -32000', "explain a client's error"],
  );
  const groups = {
    'Find out what is wrong:': [addStatus, addCheck, addRecord, addReport, addExplain],
    'Mend it:': [addFix],
    'Watch it inside the host:': [addWrap, addUnwrap, addProxy],
    'For a coding agent:': [addServe],
    'Learn:': [addReplay, addNotesServer],
    'Your shell:': [addCompletion],
  };
  for (const [heading, commands] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const add of commands) add(program, server);
  }
  for (const command of program.commands)
    if (command.registeredArguments[0]?.name().startsWith('NAME')) addServerOption(command);
  program.helpCommand('help [command]', 'show the help for a command');
  return program;
}

function addStatus(program: Command): void {
  const command = program
    .command('status')
    .description('show every configured server and how its last run ended; starts nothing')
    .addOption(hostOption("only this host's servers"))
    .option('--config <FILE>', 'only the servers in this file')
    .addOption(formatOption(['text', 'json']))
    .action(async (options) => finish((await import('./commands/status.js')).status(options)));
  examples(command, ['status'], ['status --host cursor']);
}

function addCheck(program: Command, server: ServerWords): void {
  const command = serverCommand(program, 'check', 'start a server, talk to it and diagnose it')
    .option('--rerun [NAME|LOG]', 'send the requests of a recorded run again; it needs --log-payloads')
    .option('--log-dir <DIR>', 'where --rerun finds the run logs')
    .addOption(new Option('--watch', 'check again whenever the source or the entry is saved').conflicts('rerun'))
    .addOption(
      new Option('--url <URL>', 'check a remote server, with no config file').conflicts([
        'config',
        'rerun',
        'watch',
        'host',
      ]),
    )
    .option('--header <HEADER>', "for --url: 'NAME: VALUE'; may be repeated", collectHeader)
    .option('--strict', 'give status 1 for a warning too')
    .option('--ignore <CODE>', 'for --strict: waive this warning; may be repeated', collectCode)
    .option('--tools', "also show each tool's description and schema")
    .option('--no-locate', 'do not look for the line of code at fault')
    .option('-y, --yes', 'start servers from config files, and send recorded requests, without asking')
    .addOption(formatOption(FORMATS))
    .action(async (names, options) => {
      const run = options.watch
        ? (await import('./commands/check-watch.js')).watchAndCheck
        : (await import('./commands/check.js')).check;
      await finish(run(names, server, options));
    });
  examples(
    command,
    ['check -- python3 server.py'],
    [`check --call add --args '{"a":2,"b":3}' -- node server.js`],
    ['check --host claude-desktop -- uvx mcp-server-time'],
    ['check --url https://example.com/mcp'],
    ['check --config .mcp.json --format junit'],
  );
}

function addFix(program: Command, server: ServerWords): void {
  const command = serverCommand(program, 'fix', 'change the source or the entry, check again, and undo if that fails')
    .option('--build <COMMAND>', 'run this after each change to the source')
    .option('--keep-partial', 'keep the changes that removed a fault, though another is left')
    .option('--dry-run', 'print the first change as a diff, and write nothing')
    .option('-y, --yes', 'start the servers and apply the changes without asking')
    .addOption(formatOption(['text', 'json']))
    .action(async (names, options) =>
      finish((await import('./commands/fix.js')).fix(names, server, { ...options, locate: true })),
    );
  examples(command, ['fix -- python3 server.py'], ['fix notes --dry-run'], ["fix --build 'go build' -- ./server"]);
}

/** What `check` and `fix` share. */
function serverCommand(program: Command, name: string, description: string): Command {
  const calls = new CallList();
  return program
    .command(name)
    .description(description)
    .usage(`[options] -- COMMAND...\n       mcp-doctor ${name} [options] [NAME...]`)
    .argument('[NAME...]', "servers in your hosts' config files")
    .option('--call <TOOL>', 'also call this tool; may be repeated', (tool) => calls.addCall(tool))
    .option('--args <JSON>', 'the arguments of the --call before it', (json) => calls.addArguments(json))
    .option('--calls <FILE>', 'make the calls in this JSON list of {"name", "arguments"}')
    .option('--exercise', 'also call read-only tools, read resources and get prompts')
    .option('--scan', 'also find writes to stdout in the source that the run did not reach')
    .option('--env <KEY=VALUE>', 'set a variable for the server; may be repeated', collectVariable)
    .option('--cwd <DIR>', "the server's working folder")
    .option('--timeout <DURATION>', "the wait for each reply (default: 30s, or the host's own)", parseDuration)
    .addOption(hostOption('start the server as this host would'))
    .option('--config <FILE>', 'take the servers from this file')
    .hook('preAction', () => calls.finish());
}

function addProxy(program: Command, server: ServerWords): void {
  const command = program
    .command('proxy')
    .description('stand between a client and a server (the default)')
    .usage('[options] -- COMMAND...');
  for (const option of proxyOptions()) command.addOption(option);
  command.allowExcessArguments().action(async (options) => {
    if (command.args.length > 0 && !server) throw new ForgottenDashes();
    if (command.args.length > 0) throw new UsageError(`proxy takes only options before --, not '${command.args[0]}'`);
    if (!server?.length)
      throw new UsageError("give the server's command after --, as in: mcp-doctor -- node server.js");
    await (await import('./commands/proxy.js')).proxy(server, options);
  });
  examples(command, ['-- python3 server.py'], ['proxy --name notes --tell-client --repair -- node server.js']);
}

function addRecord(program: Command): void {
  const command = program
    .command('record')
    .description('watch a server inside its host, and diagnose its first failure there')
    .argument('[NAME]', 'a server in your config files')
    .option('--config <FILE>', 'take the server from this file')
    .addOption(hostOption("take the server from this host's files"))
    .addOption(formatOption(FORMATS))
    .action(async (name, options) => finish((await import('./commands/record.js')).record(name, options)));
  examples(command, ['record notes'], ['record notes --host cursor']);
}

function addReport(program: Command): void {
  const command = program
    .command('report')
    .description("diagnose a server's last run, from the proxy's log or the host's")
    .argument('[NAME|FILE]', "a server's name or a log (default: the proxy's newest run)")
    .option('--log-dir <DIR>', 'where the run logs are')
    .option('--run <ID>', 'the run that an error message named')
    .addOption(new Option('--list', 'list the recorded runs').conflicts(['timeline', 'follow']))
    .option('--timeline', 'also show the exchange, message by message')
    .option('--follow', 'show the exchange as it happens, and the diagnosis when it ends')
    .addOption(formatOption(FORMATS))
    .action(async (target, options) => finish((await import('./commands/report.js')).report(target, options)));
  examples(command, ['report'], ['report notes --timeline'], ['report --format markdown > bug.md']);
}

function addExplain(program: Command, server: ServerWords): void {
  const command = program
    .command('explain')
    .description("explain a client's error, a pasted log or one of our codes")
    .argument('[TEXT...]', 'the error, or a file that holds it (default: read stdin)')
    .addOption(formatOption(['text', 'json']))
    .allowUnknownOption()
    .action(async (words, options) =>
      finish((await import('./commands/explain.js')).explain([...words, ...(server ?? [])], options)),
    );
  examples(command, ['explain -32000'], ['explain "Server disconnected."'], ['explain < mcp-server-notes.log']);
}

function addWrap(program: Command): void {
  const command = configCommand(program, 'wrap', 'put the proxy into config files').option(
    '--portable',
    'write plain mcp-doctor instead of absolute paths, for a shared file',
  );
  for (const option of proxyOptions()) if (option.long !== '--name') command.addOption(option);
  command.option('--no-tell-client', "leave the client's own errors as they are");
  command.action(async (names, options) => finish((await import('./commands/wrap.js')).wrap(names, options)));
  examples(command, ['wrap --dry-run'], ['wrap notes --repair'], ['wrap --host claude-desktop']);
}

function addUnwrap(program: Command): void {
  const command = configCommand(program, 'unwrap', 'take the proxy out of config files').action(
    async (names, options) => finish((await import('./commands/wrap.js')).unwrap(names, options)),
  );
  examples(command, ['unwrap'], ['unwrap notes --config .mcp.json']);
}

function addServe(program: Command): void {
  const command = program
    .command('serve')
    .description('offer the diagnosis as MCP tools')
    .argument('[NAME...]', 'entries of this project that it may start, besides those approved in the host')
    .action(async (names) => (await import('./commands/serve.js')).serve(names));
  examples(command, ['serve'], ['serve notes']);
}

function addReplay(program: Command): void {
  const command = program
    .command('replay')
    .description('watch each failure happen, with a real SDK client')
    .argument('[SCENARIO...]', 'the scenarios to run (default: all)')
    .option('--list', 'list the scenarios')
    .option('--python <PATH>', 'the interpreter for the Python scenarios')
    .option('--repair', 'run the proxy with --repair')
    .addOption(formatOption(['text', 'json']))
    .action(async (names, options) => finish((await import('./commands/replay.js')).replay(names, options)));
  examples(command, ['replay'], ['replay noeol'], ['replay noeol --repair']);
}

function addNotesServer(program: Command): void {
  const command = program
    .command('notes-server')
    .description('the example server; MODE=flush, noeol, stderr, crash or hang injects a fault')
    .option('--sdk', 'serve through the official TypeScript SDK')
    .action(async (options) => (await import('./commands/notes-server.js')).notesServer(options));
  examples(command, ['check -- mcp-doctor notes-server'], ['check --env MODE=noeol -- mcp-doctor notes-server']);
}

function addCompletion(program: Command): void {
  const command = program
    .command('completion')
    .description('print the script that completes commands and server names')
    .addArgument(new Argument('<SHELL>').choices(['bash', 'zsh', 'fish']))
    .action(async (shell) => (await import('./commands/completion.js')).printCompletionScript(shell));
  examples(command, ['completion bash >> ~/.bashrc']);
  program
    .command('completion-server', { hidden: true })
    .action(async () => (await import('./commands/completion.js')).complete(program));
}

function configCommand(program: Command, name: string, description: string): Command {
  return program
    .command(name)
    .description(description)
    .argument('[NAME...]', "servers to change (default: all in this folder's config files)")
    .option('--config <FILE>', 'change this file')
    .addOption(hostOption("change this host's files, user-wide ones too"))
    .option('--dry-run', 'show the change, and write nothing');
}

/** A name that starts with a dash cannot stand among the operands, so this option adds it to them. */
function addServerOption(command: Command): void {
  const names: string[] = [];
  command.option('--server <NAME>', 'a NAME that starts with a dash', (name) => void names.push(name));
  command.hook('preAction', ({ processedArgs }) => {
    if (Array.isArray(processedArgs[0])) processedArgs[0].push(...names);
    else processedArgs[0] ??= names[0];
  });
}

function proxyOptions(): Option[] {
  return PROXY_FLAGS.map((spec) => new Option(`--${spec.flag}${'value' in spec ? ` <${spec.value}>` : ''}`, spec.help));
}

function hostOption(help: string): Option {
  const option = new Option('--host <HOST>', help).choices(HOSTS.map(({ id }) => id));
  const checkChoice = option.parseArg;
  return option.argParser((id) => hostWithId(checkChoice?.(id, '')));
}

function formatOption(formats: readonly string[]): Option {
  return new Option('--format <FORMAT>', 'how to write the result').choices(formats).default('text');
}

function examples(command: Command, ...calls: [call: string, purpose?: string][]): void {
  const lines = calls.map(([call, purpose]) => `  mcp-doctor ${purpose ? `${call.padEnd(26)}  # ${purpose}` : call}`);
  command.addHelpText('after', `\nExamples:\n${lines.join('\n')}`);
}

async function finish(status: Promise<number> | number): Promise<void> {
  process.exitCode = await status;
}
