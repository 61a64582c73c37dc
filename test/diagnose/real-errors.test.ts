import { expect, test } from 'vitest';
import { read } from '../support/run.js';
import { crashed } from './runs.js';

// test/bench/errors/collect.js made real clients write these.
const SAMPLES = JSON.parse(read('test/fixtures/real-errors.json'));
const NO_CAUSE = 'fatal-error';
const RIGHT = {
  'nothing listens': 'connection-failed',
  'a refused key': 'refused-credentials',
  'a missing right': 'refused-credentials',
};

function codeOf({ runtime, stderr }) {
  const command = runtime === 'node' ? ['node', 'server.mjs'] : ['python', 'server.py'];
  return crashed(stderr, { command }).diagnosis().findings[0].code;
}

test.for(SAMPLES)('$client with $situation gets its right cause or none', (sample) => {
  expect([RIGHT[sample.situation], NO_CAUSE]).toContain(codeOf(sample));
});

test('the errors whose cause is not named are these', () => {
  const unnamed = SAMPLES.filter((sample) => RIGHT[sample.situation] && codeOf(sample) === NO_CAUSE);
  expect(unnamed.map(({ client, situation }) => `${client}: ${situation}`)).toMatchSnapshot();
});
