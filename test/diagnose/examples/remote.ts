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
const discovery = (...problems) => ({ type: 'discovery', problems });
const ENDPOINT = { type: 'endpoint', url: 'https://tides.test/sse', path: '/sse', transport: 'sse' };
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
  redirected: [failed, [{ step: 'redirect', status: 302, quote: 'https://login.test/' }], status(404)],
  'reply-too-large': [failed, [{ step: 'size' }], CONTENT],
  'bad-content': [failed, CONTENT, [{ step: 'content', isWebPage: true }]],
  'http-status': [failed, status(500), status(401, { credentials: ['Authorization'] })],
};
