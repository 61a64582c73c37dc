import { expect, test } from 'vitest';
import { RULE_GROUPS } from '../../src/diagnose/rules/index.js';
import { VERDICT_MEANINGS } from '../../src/model/finding.js';

const INTRODUCTION = `# Verdicts and codes

A run has one verdict: what stopped the client first or, if nothing did, the worst violation. Under it are findings,
each with a stable code and a role: \`cause\`, \`warning\` or \`bystander\`. For a code's usual fix, run
\`mcp-doctor explain CODE\`.

This page is made from \`src/diagnose/rules\`. To renew it, run \`npx vitest run codes --update\`.`;

function table(title, heading, rows) {
  const cells = rows.map(([name, ...texts]) => [`\`${name}\``, ...texts]);
  return `## ${title}\n\n${[heading, heading.map(() => '---'), ...cells].map((row) => `| ${row.join(' | ')} |`).join('\n')}`;
}

test('docs/codes.md says what the tables say', async () => {
  const groups = RULE_GROUPS.map(({ title, rules }) =>
    table(
      title,
      ['Code', 'Meaning'],
      rules.map(({ code, meaning }) => [code, meaning]),
    ),
  );
  const page = [INTRODUCTION, table('Verdicts', ['Verdict', 'Meaning'], Object.entries(VERDICT_MEANINGS)), ...groups];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../../docs/codes.md');
});
