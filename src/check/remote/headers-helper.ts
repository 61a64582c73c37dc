import { exec } from 'node:child_process';
import { promisify } from 'node:util';
import { parseHeader } from '../../model/addresses.js';
import { CHECK } from '../../model/timing.js';
import { entriesIn, isObject, parseJson } from '../../wire/message.js';
import type { CheckTarget } from '../target.js';
// The HTTP code is imported early, so that loading it does not count towards a check's timeout.
import './connect.js';

/** Runs the entry's own command for its headers, once for the whole check, as its host does for each connection. */
export async function withHelpersHeaders(target: CheckTarget): Promise<CheckTarget> {
  const { launch, mistakes = [], name } = target;
  const { remote, cwd } = launch;
  if (!remote?.headersHelper || target.isUnstartable) return target;
  const env = { ...launch.env, CLAUDE_CODE_MCP_SERVER_NAME: name, CLAUDE_CODE_MCP_SERVER_URL: remote.url };
  // The helper's output may hold a token, so it is never quoted.
  const { printed, failure = 'printed no headers' }: { printed?: unknown; failure?: string } = await promisify(exec)(
    remote.headersHelper,
    { cwd, env, timeout: CHECK.helper, windowsHide: true },
  ).then(
    ({ stdout }) => ({ printed: parseJson(stdout) }),
    ({ code, killed }) => ({ failure: killed ? 'took too long' : `exited with status ${code}` }),
  );

  const given = entriesIn(printed).map(([header, value]) => parseHeader(`${header}: ${value}`));
  if (isObject(printed) && given.every((pair) => pair !== undefined)) {
    const headers = { ...remote.headers, ...Object.fromEntries(given) };
    return { ...target, launch: { ...launch, remote: { ...remote, headers, headersHelper: undefined } } };
  }
  const problem = `its ${target.host?.remote?.headersHelper} ${failure}`;

  return { ...target, mistakes: [...mistakes, { code: 'helper-failed', problem, file: '', line: 0, fatal: false }] };
}
