import type { DiagnosedRun } from '../render/report.js';
import { DISCOVER, isHandshake } from '../wire/methods.js';
import type { Host } from './host.js';

/** Words a diagnosis for one host: its own error text, and whether it tolerates the fault. */
export function seenBy(host: Host, run: DiagnosedRun, hasRepair: boolean): DiagnosedRun {
  const { diagnosis } = run;
  const isMended = hasRepair && diagnosis.repairWouldHelp;
  const clientSees = isMended ? 'Nothing wrong: the entry has --repair, which mends this.' : hostWords(host, run);
  const repairWouldHelp = diagnosis.repairWouldHelp && !isMended;
  return { ...run, diagnosis: { ...diagnosis, clientSees: clientSees ?? diagnosis.clientSees, repairWouldHelp } };
}

function hostWords({ label, says, cap, quirks }: Host, { diagnosis, events }: DiagnosedRun): string | undefined {
  const { name, verdict, effect, command, findings, clientSees } = diagnosis;
  const { code, request } = findings[0] ?? {};
  const shows = (text: string): string =>
    `${label}: ${text.replace('<name>', () => name).replace('<command>', () => command[0] ?? '')}`;
  if (code === 'wrong-key') return `${label} does not list this server at all.`;
  if (code === 'invalid-entry' || code === 'missing-env-file') return undefined;
  if (verdict === 'message-too-large' && cap !== undefined) {
    const fits = events.every((event) => event.type !== 'message' || event.size <= cap);
    return fits ? `${label} reads a message of this size. TypeScript SDK clients hang up.` : shows(says.closed);
  }
  const losesOnlyProbe = request?.method === DISCOVER && (code === 'merged-line' || code === 'byte-order-mark');
  if (losesOnlyProbe && quirks?.includes('probes')) {
    return `${label} loses its first probe to this and, if the text comes only once, connects 3 s late. Most other hosts time out.`;
  }
  if (effect === 'skipped-line' && verdict === 'stray-output') return `${label} ${says.stray}.`;
  if (effect === 'not-started') return shows(says.spawn);
  // The hosts' own texts are those of a failed start.
  if (request && !isHandshake(request.method)) return clientSees && `${label}, likely: ${clientSees}`;
  return effect === 'closed' ? shows(says.closed) : effect === 'timeout' ? shows(says.timeout) : undefined;
}
