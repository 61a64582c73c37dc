import { asked } from '../runs.js';

const URL = 'https://tides.test/mcp';

function failed([fault, ...more]) {
  const run = asked({ client: 'check', command: [URL], remote: 'http' }).event({
    type: 'http-fault',
    url: URL,
    ...fault,
  });
  for (const event of more) run.event(event);
  return run.exit(0);
}

const errno = (name) => [{ step: 'connection', errno: name, quote: 'it failed' }];
const status = (code, more, ...events) => [{ step: 'status', status: code, ...more }, ...events];
const discovery = (problem) => ({ type: 'discovery', problem });
const retried = (address) => ({ type: 'retrial', address, opens: true });
const redirect = (quote) => [{ step: 'redirect', status: 302, quote }];
const challenged = (code, challenge) => status(code, { challenge, credentials: ['Authorization'] });
const ENDPOINT = retried({ url: 'https://tides.test/sse', path: '/sse', transport: 'sse' });
const BEARER = {
  type: 'retrial',
  bearer: { field: { name: 'Authorization', under: 'headers' }, replacement: ['', 'Bearer '] },
};
const CONTENT = [{ step: 'content', quote: 'the content type text/plain' }];

export default {
  'no-such-host': [failed, errno('ENOTFOUND'), errno('EAI_AGAIN')],
  'connection-refused': [failed, errno('ECONNREFUSED'), errno('ECONNRESET')],
  'tls-failed': [failed, errno('CERT_HAS_EXPIRED'), errno('ECONNRESET')],
  'no-answer': [failed, errno('ETIMEDOUT'), errno('ECONNREFUSED')],
  'wrong-endpoint': [failed, status(404, {}, ENDPOINT), status(404)],
  'web-page': [failed, status(404, { isWebPage: true }), status(502, { isWebPage: true })],
  'token-refused': [failed, status(403, { credentials: ['Authorization'] }), status(403)],
  'sign-in-needed': [failed, status(401, {}, discovery()), status(401, {}, discovery('it has no metadata'))],
  'sign-in-broken': [failed, status(401, {}, discovery('it has no metadata')), status(401, {}, discovery())],
  redirected: [failed, redirect('http://tides.test/mcp/'), redirect('https://id.test/login')],
  'sign-in-page': [failed, redirect('https://id.test/login?next=/mcp'), redirect('https://auth.test/mcp')],
  'unusable-proxy': [
    failed,
    [{ step: 'connection', proxyVariable: 'HTTPS_PROXY' }],
    [{ step: 'connection', proxyVariable: 'HTTPS_PROXY', proxy: 'proxy.test' }],
  ],
  'other-ip-family': [
    failed,
    [...errno('ECONNREFUSED'), retried({ url: 'http://[::1]/mcp', hostname: '[::1]' })],
    errno('ECONNREFUSED'),
  ],
  'wrong-scheme': [failed, status(400, {}, retried({ url: URL, scheme: 'https' })), status(400, {}, ENDPOINT)],
  'gateway-error': [failed, status(502), status(500)],
  'host-refused': [
    failed,
    status(403, { quote: 'Invalid Host: tides.test', credentials: ['Authorization'] }),
    status(403, { quote: 'Invalid token' }),
  ],
  'origin-refused': [
    failed,
    status(403, { quote: 'Invalid Origin header' }),
    status(500, { quote: 'Invalid Origin header' }),
  ],
  'session-unknown': [failed, [{ step: 'session', status: 404, isIntermittent: true }], status(404)],
  'stream-held-back': [
    failed,
    [{ step: 'stream' }, { type: 'retrial', refused: ['/mcp'] }],
    [{ step: 'stream' }, ENDPOINT],
  ],
  'messages-path': [failed, [{ step: 'messages', status: 404, messagesPath: '/messages/' }], status(404)],
  'missing-bearer': [
    failed,
    status(401, { credentials: ['Authorization'] }, BEARER),
    status(401, { credentials: ['Authorization'] }),
  ],
  'basic-credentials': [failed, challenged(401, { scheme: 'basic' }), challenged(401, { scheme: 'bearer' })],
  'missing-scope': [
    failed,
    challenged(403, { scheme: 'bearer', error: 'insufficient_scope', scope: 'read' }),
    challenged(403, { scheme: 'bearer', error: 'invalid_token' }),
  ],
  'reply-too-large': [failed, [{ step: 'size' }], CONTENT],
  'bad-content': [failed, CONTENT, [{ step: 'content', isWebPage: true }]],
  'http-status': [failed, status(500), status(401, { credentials: ['Authorization'] })],
};
