import { clientOf } from '../../hosts/index.js';
import type { EventOf, MessageRef } from '../../model/events.js';
import { PATIENCE } from '../../model/timing.js';
import type { History } from '../../record/history.js';
import { isReply } from '../../wire/message.js';
import { DISCOVER } from '../../wire/methods.js';
import type { Details, Words } from './rule.js';
import { requestOf } from './wording.js';

// What merges and faults of framing share: a line that holds a message which a client cannot read.

export type Broken = EventOf<'broken'>;

/** The first broken line of each kind, and how many there were. */
export function brokenLines(run: History, now: number): { broken: Broken; count: number }[] {
  const kinds = run.stdout.broken.firsts().map(({ item, count }) => ({ broken: item, count }));
  const { unfinished } = run.stdout;
  const isStalled = unfinished?.type === 'broken' && unfinished.breakage !== 'truncated-message';
  if (isStalled && (run.life.hangUp || now - unfinished.t >= PATIENCE.newline))
    kinds.push({ broken: unfinished, count: 1 });
  const header = kinds.find(({ broken }) => broken.breakage === 'content-length-framing')?.broken;
  // A process that exits in the middle of a write leaves half a message. The exit is the fault to report.
  const isCutByEnd = ({ breakage, lost }: Broken): boolean =>
    breakage === 'truncated-message' && lost.length === 0 && run.life.exit !== undefined;
  return kinds
    .filter(({ broken }) => !isCutByEnd(broken))
    .map(({ broken, count }) => {
      // A server that sends Content-Length headers leaves out the newline because of that framing.
      const isHeaderFramed = header && broken.recoverable && broken.breakage !== 'merged-line';
      return {
        broken: isHeaderFramed ? { ...broken, breakage: header.breakage, excerpt: header.excerpt } : broken,
        count,
      };
    });
}

export function lostIn({ lost }: Broken): MessageRef | undefined {
  return lost.find(isReply) ?? lost[0];
}

export function consequences(run: History, broken: Broken): Details {
  const reply = broken.lost.find(isReply);
  const repaired = run.start.repair && broken.recoverable;
  const isRead = clientOf(run)?.reads?.includes(broken.breakage) ?? false;
  return {
    at: broken.t,
    request: requestOf(reply),
    tool: run.exchange.requests.client.find(reply?.id)?.tool,
    effect: reply ? 'timeout' : 'skipped-line',
    stops: reply !== undefined && !repaired && !isRead && !losesOnlyProbe(run, broken),
    repairable: broken.recoverable,
    repaired,
  };
}

export function exhibited(run: History, broken: Broken, note: string | undefined, whenLost?: string): Words {
  const { excerpt, line, lost } = broken;
  const onlyProbe =
    'This client got past its opening request. One that starts with initialize gets -32001: Request timed out.';
  const otherwise =
    lost.length > 0 ? 'At most a parse error, and never this message. Go and Java clients give up.' : undefined;
  return {
    evidence: excerpt.before + excerpt.marked + excerpt.after,
    exhibit: { ...excerpt, label: line > 0 ? `stdout, line ${line}` : 'stdout', note },
    effectNote: losesOnlyProbe(run, broken) ? onlyProbe : lost.some(isReply) ? whenLost : otherwise,
  };
}

/** A probing client that loses its probe tries `initialize` next. */
function losesOnlyProbe({ start, exchange }: History, { lost }: Broken): boolean {
  return (
    lost.find(isReply)?.method === DISCOVER && start.client === 'proxy' && exchange.lastRequest?.method !== DISCOVER
  );
}
