import { expect, test } from 'vitest';
import { asked, called, crashed, gaveUp, nodeError, printed } from './runs.js';

const host = 'vscode';

test.for([
  ['an exit', crashed(nodeError('Error: jammed'), { host }), /^VS Code: Server exited before responding/],
  ['silence', gaveUp(asked({ host })), /^VS Code: Waiting for server to respond/],
  ['silence in a call', gaveUp(called({ host })), /^Not measured for VS Code/],
  ['a stray line', printed('open\n', { host }), /^VS Code logs "Failed to parse message"/],
])("%s is given in the host's own words", ([, run, words]) => {
  expect(run.diagnosis().clientSees).toMatch(words);
});
