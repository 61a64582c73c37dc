import { shortenHome } from '../text/format.js';
import type { Environment } from '../text/secrets.js';
import type { Place } from './host.js';

// What each host passes on of its own environment.

const SDK_POSIX = /^(?:HOME|LOGNAME|PATH|SHELL|TERM|USER)$/;
const SDK_WINDOWS =
  /^(?:(?:LOCAL)?APPDATA|HOMEDRIVE|HOMEPATH|PATH|PROCESSOR_ARCHITECTURE|PROGRAMFILES|SYSTEMDRIVE|SYSTEMROOT|TEMP|USERNAME|USERPROFILE)$/i;
const CODEX_EXTRAS = /^(?:LANG|LC_ALL|TMPDIR|TZ|__CF_USER_TEXT_ENCODING|PATHEXT|COMSPEC|TMP)$/i;
const GEMINI_SECRET = /TOKEN|SECRET|PASSWORD|PASSWD|KEY|AUTH|CREDENTIAL|CREDS|PRIVATE|CERT/i;
/** Claude Desktop builds its own PATH from the usual places. What a project or a virtual environment adds is not on it. */
const DESKTOP_FOLDER = /^\/(?:usr|s?bin|opt|snap)(?:\/|$)|^~\/(?:bin$|\.(?!venv|virtualenvs))/;

export function sdkEnvironment({ env, platform }: Place): Environment {
  return only(env, (name) => (platform === 'win32' ? SDK_WINDOWS : SDK_POSIX).test(name));
}

export function desktopEnvironment(place: Place): Environment {
  const env = sdkEnvironment(place);
  if (place.platform === 'win32') return env;
  const folders = (env.PATH ?? '').split(':').filter((folder) => DESKTOP_FOLDER.test(shortenHome(folder, place.home)));
  return { ...env, PATH: [...new Set([...folders, '/usr/local/bin', '/usr/bin', '/bin'])].join(':') };
}

export function codexEnvironment(place: Place): Environment {
  return { ...sdkEnvironment(place), ...only(place.env, (name) => CODEX_EXTRAS.test(name)) };
}

export function geminiEnvironment({ env }: Place): Environment {
  return only(env, (name) => name.startsWith('GEMINI_CLI_') || !GEMINI_SECRET.test(name));
}

export function only(env: Environment, keeps: (name: string) => boolean): Environment {
  return Object.fromEntries(Object.entries(env).filter(([name]) => keeps(name)));
}
