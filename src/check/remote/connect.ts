import type { Remote } from '../../platform/child.js';
import { isSecretUnder } from '../../text/secret-names.js';
import { looksGenerated } from '../../text/secret-values.js';
import type { Environment } from '../../text/secrets.js';
import type { Server } from '../server-process.js';
import type { Session } from '../session.js';
import { RemoteServer } from './remote-server.js';

/** Opens a remote server for a session, which then hears of each request that fails. */
export function connect(remote: Remote, env: Environment, session: Session): Server {
  const isCredential = ([name, value]: [string, string]): boolean =>
    isSecretUnder(name, 'any value') || looksGenerated(value);
  const credentials = [
    ...Object.entries(remote.headers).flatMap((header) => (isCredential(header) ? [header[0]] : [])),
    ...(session.mask(remote.url) === remote.url ? [] : ['url']),
  ];
  const quoted = (text: string | undefined): string | undefined =>
    text && session.observer.quoter.text(text.replace(/\s+/g, ' ').trim(), 200);

  return new RemoteServer(remote, env, ({ fault, response }) => {
    const { isWebPage, status, challenge, quote = '' } = fault;
    const title = /<title[^>]{0,100}>([^<]{1,200})/i.exec(quote)?.[1];
    session.refusal = response;
    session.record({
      type: 'http-fault',
      ...fault,
      url: session.mask(remote.url),
      quote: quoted(isWebPage && status && fault.step !== 'redirect' ? title : quote) || undefined,
      challenge: challenge && {
        scheme: challenge.scheme.slice(0, 20),
        error: quoted(challenge.error),
        scope: quoted(challenge.scope),
      },
      messagesPath: quoted(fault.messagesPath),
      credentials,
    });
  });
}
