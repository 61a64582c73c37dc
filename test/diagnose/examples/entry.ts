import { closed, crashed, opened } from '../runs.js';

// Reading a config finds these, so here the near miss is a sibling mistake on the same line.
const mistaken = (code) =>
  closed(
    opened().event({ type: 'entry-mistake', code, problem: 'it is off', file: 'mcp.json', line: 4, fatal: false }),
  );
const afterCrash = (event) => crashed('Error: no account').event(event);

export default {
  'launcher-took-stdin': [
    (words) => closed(opened({ command: words })),
    ['npx', 'tsx', 'watch', 'server.ts'],
    ['npx', 'tsx', 'server.ts', 'watch'],
  ],
  'invalid-entry': [mistaken, 'invalid-entry', 'wrong-key'],
  'wrong-file': [mistaken, 'wrong-file', 'wrong-key'],
  'refused-syntax': [mistaken, 'refused-syntax', 'invalid-entry'],
  'misspelt-field': [mistaken, 'misspelt-field', 'invalid-entry'],
  'duplicate-name': [mistaken, 'duplicate-name', 'invalid-entry'],
  'not-approved': [mistaken, 'not-approved', 'invalid-entry'],
  'wrong-key': [mistaken, 'wrong-key', 'invalid-entry'],
  'unset-variable': [mistaken, 'unset-variable', 'missing-env-file'],
  'missing-env-file': [mistaken, 'missing-env-file', 'unset-variable'],
  'unreadable-setting': [mistaken, 'unreadable-setting', 'invalid-entry'],
  'helper-failed': [mistaken, 'helper-failed', 'invalid-entry'],
  'key-in-brackets': [
    (isInBrackets) =>
      closed(
        opened().event({ type: 'settings', settings: [{ field: { name: 'SHOP_KEY' }, value: '***', isInBrackets }] }),
      ),
    true,
    undefined,
  ],
  'fails-in-host': [
    (events) => closed(events.reduce((run, event) => run.event(event), opened())),
    [
      {
        type: 'host-failure',
        host: 'Cursor',
        headline: 'the server exited (1)',
        evidence: 'no',
        fix: 'Record it.',
        failedAt: '2026-01-02T03:04:05Z',
        differences: ['its PATH'],
      },
    ],
    [],
  ],
  'stale-wrapper': [mistaken, 'stale-wrapper', 'invalid-entry'],
  'host-environment': [
    afterCrash,
    { type: 'environment-gap', host: 'Cursor', variables: ['SHOP_TOKEN'] },
    { type: 'experiment', experiment: 'unchanged', answered: false },
  ],
};
