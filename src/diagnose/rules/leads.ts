import { hostWithId } from '../../hosts/index.js';
import { languageOfFile, launcherOf } from '../../runtimes/index.js';
import { npm } from '../../runtimes/npm.js';
import type { Failure } from './causes/cause.js';

// A server that exits without an error leaves only its status, and how the host started it.

interface Lead {
  /** Follows "the server exited and gave no reason". */
  clause: string;
  fix: string;
}

/** npm exits with 256 minus the errno, and EACCES is 13. */
const NPM_EACCES = 243;

export function leadOf({ run, exit }: Failure): Lead | undefined {
  const { command, cwd, host, client } = run.start;
  if (run.exchange.lastReplyAt !== undefined) return undefined;
  if (exit?.code === NPM_EACCES && (command.length < 2 || launcherOf(command) === npm))
    return {
      clause: 'from npm or npx, that status means permission denied (EACCES)',
      fix: 'If npx starts it, run that command in a terminal to see the path. Likely an earlier sudo left files in npm\'s cache: sudo chown -R "$(id -u)" ~/.npm',
    };
  if (run.latest('log-outcome')?.isOwnNode)
    return {
      clause: `it ran on ${hostWithId(host)?.label}'s built-in Node, which may be why`,
      fix: "Try it on your own Node: switch off the built-in one in the extensions' advanced settings, or add the server to the config file with the full path of node. If it then works, tell its author.",
    };
  // A script that wrote something was found. Where the folder is known, so is the entry, and check can tell.
  const script =
    client !== 'text' || cwd || run.stderr.lines().length > 0
      ? undefined
      : command.slice(1).find((word) => languageOfFile(word));
  const namesFolder = command.some((word) => /^(?:--directory|--project|--prefix|--cwd|-C|cd|docker)$/.test(word));
  return script && /^[\w.][\w./\\-]*$/.test(script) && !namesFolder
    ? {
        clause: `its script ${script} is a relative path, which may be why`,
        fix: `Give the absolute path of ${script} in the entry: the host need not start in your project's folder.`,
      }
    : undefined;
}
