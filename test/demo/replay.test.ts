import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli, pythonOf, scratch } from '../support/run.js';

test('one scenario comes with its report and its line, and --repair makes it return 5', async (context) => {
  const { stdout, status } = await cli(['replay', 'noeol', '--repair', '--python', pythonOf(context)]);
  expect(stdout).toMatch(/→ 5\n.*hello\.py:\d+\n.*print\(text, end="", flush=True\)/s);
  expect(status).toBe(0);
});

test('a server that never becomes ready is not taken for the expected timeout', async () => {
  const cwd = scratch({
    python: '#!/bin/sh\ncase $1 in *runtime.py) printf "%s\\n3\\nnothing\\n" "$0";; *) sleep 3;; esac',
  });
  const { stdout, status } = await cli(['replay', 'hang', '--python', join(cwd, 'python')]);
  expect([status, stdout]).toEqual([
    1,
    expect.stringMatching(/^✖ 1 of 1 scenario did not go as expected.*never became ready/s),
  ]);
});

test.for([
  [['nope'], {}, 'there is no scenario "nope". These are: clean,'],
  [['--python', 'false'], {}, 'false does not work as Python'],
  [['--python', '/no/python'], {}, '/no/python does not work as Python'],
  [[], { PATH: '/nowhere' }, 'none is on the PATH'],
])('replay %s gets a clear message', async ([args, env, message]) => {
  expect(await cli(['replay', ...args], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});
