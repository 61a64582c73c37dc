import type { Worded } from '../diagnose/word.js';
import type { TrackedRequest } from '../model/events.js';
import { findingJson } from '../render/json.js';
import { baseName, clip, clipStart } from '../text/format.js';
import { visible } from '../text/visible.js';
import { idToJson, type Message, reportsFailure } from '../wire/message.js';
import { CALL_TOOL, INTERNAL_ERROR } from '../wire/methods.js';

/** Claude Code cuts an error at 500 characters, its code included. */
const MAX_MESSAGE_CHARACTERS = 450;
/** Half a command is worse than none. */
const MAX_COMMAND_CHARACTERS = 200;

export interface Tidings extends Worded {
  /** The command that shows the whole report, if there is a log. */
  more: string | undefined;
  /** Whether the server was there to read the request. */
  reachedServer: boolean;
  lostReply: Message | undefined;
}

/** The line that answers a request in the server's place. */
export function errorReply(request: TrackedRequest, tidings: Tidings): Buffer {
  const { candidate, finding } = tidings;
  const data = { verdict: candidate.verdict, ...findingJson(finding) };
  const error = { code: INTERNAL_ERROR, message: errorMessage(request, tidings), data };
  return Buffer.from(`{"jsonrpc":"2.0","id":${idToJson(request.id)},"error":${JSON.stringify(error)}}\n`);
}

function errorMessage(
  { method }: TrackedRequest,
  { candidate, headline, finding, more, reachedServer, lostReply }: Tidings,
): string {
  const { location } = finding;
  const marked = candidate.verdict === 'line-merge' ? finding.exhibit?.marked.trim() : undefined;
  const cause = `mcp-doctor: ${headline}${marked ? `: "${clipStart(marked, 80)}"` : ''}`;
  const place = location
    ? ` (${location.certainty === 'likely' ? 'likely ' : ''}${clipStart(baseName(location.file), 80)}:${location.line})`
    : '';
  // Servers refuse an unknown tool or bad arguments in the same way as they report a tool's failure.
  const ran =
    candidate.verdict === 'server-exited' || (lostReply && reportsFailure(lostReply)) ? 'may have run' : 'did run';
  const sideEffects =
    method === CALL_TOOL && reachedServer ? ` The tool ${ran}, so check its effects before calling it again.` : '';
  const rest = visible(
    `${place}.${sideEffects}${more && more.length <= MAX_COMMAND_CHARACTERS ? ` More: ${more}` : ''}`,
  );
  return clip(
    clip(visible(cause.replace(/\.$/, '')), Math.max(100, MAX_MESSAGE_CHARACTERS - rest.length)) + rest,
    MAX_MESSAGE_CHARACTERS,
  );
}
