import type { Change, Fix } from '../../model/finding.js';
import { type FindingContext, fixWith } from './rule.js';
import { commandAfter } from './wording.js';

const NETWORK_TRANSPORT =
  /^(--(?:transport|mode|protocol)(?:-type)?=)?(?:sse|https?|streamable[-_]?http|http[-_]?stream)$/i;
const NETWORK_FLAG = /^--(?:sse|http|streamable-?http)$/i;
/** An arbitrary subcommand might do anything, so these names count only on a line that mentions stdio. */
const SERVING_WORD = /^\s+(?:[\w.-]+ )?(serve|server|mcp|start|run)\s{2,}.*\bstdio\b/im;

/** A usage line gives only an option's short form, as in `-t {sse,stdio}`. */
const OPTION_WITH_CHOICES = /(?<![\w-])(--?[a-z][\w-]*)[ =][{<[][\w,|-]{0,100}\bstdio\b/;

/** The fix that puts a server into stdio mode, if its entry or its own output shows how. */
export function askForStdio(context: FindingContext<unknown>): Fix | undefined {
  const { command, run } = context;
  const said = [...run.stderr.lines(), ...run.stdout.strays.all(), ...run.stdout.lateStrays.all()]
    .map(({ text }) => text)
    .join('\n');
  const at = command.findIndex((word, index) => index > 0 && (NETWORK_TRANSPORT.test(word) || NETWORK_FLAG.test(word)));
  const word = command[at] ?? '';
  const named = namedIn(said);
  const other = NETWORK_FLAG.test(word) ? (named ?? []) : [`${NETWORK_TRANSPORT.exec(word)?.[1] ?? ''}stdio`];
  const change: Change | undefined =
    at !== -1
      ? { kind: 'words', at, remove: 1, insert: other }
      : named && !named.every((one) => command.includes(one))
        ? { kind: 'words', at: command.length, remove: 0, insert: named }
        : undefined;
  if (change) return fixWith(`Start it in stdio mode: ${commandAfter(context, change)}`, change);
  const name = /\b([A-Z_]*(?:TRANSPORT|MODE)[A-Z_]*)=["']?stdio\b/.exec(said)?.[1];
  return name
    ? fixWith(`Set ${name}=stdio under "env" in the entry.`, { kind: 'variable', name, value: 'stdio' })
    : undefined;
}

/** A run keeps only the names of its variables, so this change is a guess until `fix` has tried it. */
export function changeTransportVariable({ run }: FindingContext<unknown>): Fix | undefined {
  const name = run.start.variables?.find((one) => /(?:^|_)TRANSPORT(?:_TYPE|_MODE)?$|^MCP_(?:SERVER_)?MODE$/.test(one));
  const text = `Set ${name}=stdio under "env" in the entry: that variable is set, and likely chooses the transport.`;
  return name ? fixWith(text, { kind: 'variable', name, value: 'stdio' }) : undefined;
}

function namedIn(output: string): string[] | undefined {
  if (/(?<![\w-])--stdio\b/.test(output)) return ['--stdio'];
  const option =
    /(--(?:transport|mode)[\w-]*)[ =].{0,100}?\bstdio\b/.exec(output)?.[1] ?? OPTION_WITH_CHOICES.exec(output)?.[1];
  if (option) return [option, 'stdio'];
  const subcommand =
    /^\s+(?:[\w.-]+ )?(stdio)(?:\s{2,}|$)|[{,<|](stdio)[,}>|]/m.exec(output)?.slice(1).find(Boolean) ??
    SERVING_WORD.exec(output)?.[1];
  return subcommand ? [subcommand] : undefined;
}
