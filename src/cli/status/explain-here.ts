import { REMOTE } from '../../diagnose/rules/client-errors.js';
import type { Place } from '../../hosts/client.js';
import { configuredMask } from '../../hosts/config/configured-mask.js';
import { labelOf } from '../../hosts/index.js';
import type { Explained } from '../../logs/explanation.js';
import { explanationOf } from '../../logs/explanation.js';
import type { KnownServer } from '../../render/explanation.js';
import type { ServerStatus } from '../../render/status.js';
import { isFailing } from '../../render/status.js';
import { literally } from '../../text/format.js';
import { nextCommand, statusOf } from './status.js';

/** Explains a text. If it holds no cause and names a configured server, that server's entry or last run may. Nothing is started. */
export function explainHere(text: string, place: Place): { explanation: Explained; known?: KnownServer } {
  const explanation = explanationOf(configuredMask(place)(text));
  const isOpen =
    explanation.kind === 'unknown' ||
    (explanation.kind === 'term' && explanation.term === 'inconclusive') ||
    (explanation.kind === 'client-error' &&
      ['closed', 'timeout', 'vague', 'spawn', 'not-connected', 'no-such-tool', 'config', 'remote'].includes(
        explanation.error.about,
      ));
  if (!isOpen) return { explanation };
  // A host marks a server's name with quotes, brackets or a prefix such as "MCP server".
  const isNamed = (name: string): boolean =>
    name === explanation.server ||
    new RegExp(`(?:^|["'\`[(=]|MCP (?:server )?|mcp__)${literally(name)}(?:["'\`\\]):]|$| -| \\w+=|__)`, 'm').test(
      text,
    );
  const { servers } = statusOf(place, undefined, isNamed);
  const [name, another] = new Set(servers.map((one) => one.name));
  const server = another ? undefined : servers.find(isFailing);
  if (!server)
    return {
      explanation: another ? explanation : fittedTo(servers, { ...explanation, server: explanation.server ?? name }),
    };
  const last = server.lastCheck ?? server.lastRun;
  const mistake = server.mistakes.find(({ fatal }) => fatal);
  const { problem, fix } = mistake ?? { problem: last?.headline ?? '', fix: last?.fix ?? null };
  return {
    explanation,
    known: {
      name: server.name,
      host: labelOf(server.host),
      problem,
      fix,
      startedAt: mistake ? undefined : (server.lastCheck?.checkedAt ?? server.lastRun?.startedAt),
      next: nextCommand(servers),
    },
  };
}

/** An entry with a URL has no command that could be missing, and no process that could exit. */
function fittedTo(servers: ServerStatus[], explanation: Explained): Explained {
  const isRemote = servers.length > 0 && servers.every(({ idleKind }) => idleKind === 'remote');
  const isAboutProcess =
    explanation.kind === 'client-error' && ['vague', 'closed', 'not-connected'].includes(explanation.error.about);
  return isRemote && isAboutProcess ? { ...explanation, error: REMOTE } : explanation;
}
