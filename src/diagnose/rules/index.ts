import { acceptance } from './acceptance.js';
import { calls } from './calls.js';
import { entries } from './entry.js';
import { exits } from './exit.js';
import { framing } from './framing.js';
import { hostHabits } from './host-habits.js';
import { inconclusive } from './inconclusive.js';
import { merges } from './merge.js';
import { protocol } from './protocol.js';
import { remote } from './remote/index.js';
import type { Rule, RuleGroup } from './rule.js';
import { silences } from './silence/index.js';
import { sizes } from './size.js';
import { spawns } from './spawn.js';
import { strays } from './stray.js';
import { unreached } from './unreached.js';
import { warnings } from './warnings.js';

/** `explain` and docs/codes.md read this list too. */
export const RULE_GROUPS: RuleGroup[] = [
  strays,
  merges,
  framing,
  protocol,
  acceptance,
  sizes,
  exits,
  silences,
  calls,
  spawns,
  remote,
  entries,
  hostHabits,
  inconclusive,
  warnings,
  unreached,
];

export const RULES = new Map<string, Rule<never>>(
  RULE_GROUPS.flatMap(({ rules }) => rules.map((rule) => [rule.code, rule])),
);
