// Notes the server's HTTP requests that fail: the host, the status, and the names of the settings that each carried.
// It records no value, path or body.

type OnAnswer = (host: string, details: { outcome: string; carried?: string[]; sinceSuccess?: number }) => void;
type UndiciAnswer = { request: { origin: string; path: string; headers: unknown }; response: { statusCode: number } };
type HttpAnswer = {
  request: import('node:http').ClientRequest & { _header?: string };
  response: { statusCode: number; socket?: { remotePort?: number } };
};

const SHORTEST_VALUE = 6;
/** A channel that nothing holds is collected, with its subscribers. */
const channels: unknown[] = [];

function install(onAnswer: OnAnswer): void {
  const { channel }: typeof import('node:diagnostics_channel') = require('node:diagnostics_channel');
  let lastSuccessAt: number | undefined;
  let hasFailed = false;
  // A healthy server pays only for a look at the status.
  const take = (status: number, host: () => string, sent: () => string): void => {
    if (status >= 400) {
      const sinceSuccess = lastSuccessAt && Date.now() - lastSuccessAt;
      onAnswer(host(), { outcome: String(status), carried: namesIn(sent()), sinceSuccess });
    } else {
      if (hasFailed) onAnswer(host(), { outcome: String(status) });
      lastSuccessAt = Date.now();
    }
    hasFailed = status >= 400;
  };
  const subscribe = <Message,>(name: string, listener: (message: Message) => void): void => {
    channels.push(channel(name));
    channel(name).subscribe((message) => {
      try {
        listener(message as Message);
      } catch {}
    });
  };
  subscribe<UndiciAnswer>('undici:request:headers', ({ request, response }) =>
    take(
      response.statusCode,
      () => new URL(request.origin).host,
      () => `${request.path}\n${request.headers}`,
    ),
  );
  subscribe<HttpAnswer>('http.client.response.finish', ({ request, response }) =>
    take(
      response.statusCode,
      () => String(request.getHeader('host') ?? request.host),
      () => request._header ?? '',
    ),
  );
}

/** The variables, and the options on the command line, whose values stand in a request's head. */
function namesIn(head: string): string[] {
  const decoded = head.replace(/Basic ([\w+/=]+)/i, (_whole, pair) => Buffer.from(pair, 'base64').toString());
  const options = process.argv.map((word, at): [string, string] => {
    const [, name, value = word] = /^(--?[\w-]+)=(.*)$/s.exec(word) ?? [];
    return [name ?? process.argv[at - 1] ?? '', value];
  });
  const isCarried = ([, value = '']: [string, string | undefined]): boolean =>
    value.length >= SHORTEST_VALUE &&
    [value, encodeURIComponent(value)].some((form) => `${head}\n${decoded}`.includes(form));
  return [...Object.entries(process.env), ...options.filter(([name]) => /^--?[\w-]+$/.test(name))]
    .filter(isCarried)
    .map(([name]) => name);
}

export = { install };
