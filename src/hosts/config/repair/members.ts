// Moves the members of JSON objects as text, so that their layout and comments survive.

import type { Splice } from '../splices.js';
import { lineBreakBefore } from '../splices.js';
import type { Member, Node } from '../tree.js';
import { membersOf } from '../tree.js';

export function sliceOfMembers(text: string, members: Member[]): string {
  return text.slice(members[0]?.start, members.at(-1)?.value.end);
}

export function addingMembers(text: string, object: Node, members: string): Splice {
  const last = membersOf(object).at(-1);
  const at = last ? last.value.end : object.start + 1;
  return { start: at, end: at, text: last ? `,${lineBreakBefore(text, last.start) ?? ' '}${members}` : ` ${members} ` };
}

/** Takes a member out with one of the commas beside it. */
export function removingMember(object: Node, member: Member): Splice {
  const members = membersOf(object);
  const [before, after] = [-1, 1].map((step) => members[members.indexOf(member) + step]);
  if (before) return { start: before.value.end, end: member.value.end, text: '' };
  return after
    ? { start: member.start, end: after.start, text: '' }
    : { start: object.start + 1, end: object.end - 1, text: '' };
}
