import { envFileSecrets } from '../../platform/launch-mask.js';
import type { Mask } from '../../text/secrets.js';
import { createMask, secretsIn, secretsUnderKeys } from '../../text/secrets.js';
import type { Place } from '../client.js';
import { findEntries } from './discover.js';
import { targetOfEntry } from './target.js';

/** For a text that could be about any server: masks the secrets of every entry that the user has. */
export function configuredMask(place: Place): Mask {
  const secrets = findEntries({ withUserFiles: true }, place).entries.flatMap((entry) => {
    const { launch, secrets: inherited = {} } = targetOfEntry(entry, place, {});
    return [
      ...secretsUnderKeys(entry.fields),
      ...secretsIn(inherited),
      ...secretsIn(launch.env, launch.command),
      ...envFileSecrets(launch),
      ...Object.values(launch.remote?.headers ?? {}),
    ];
  });
  return createMask(place.env, [], [...new Set(secrets)]);
}
