import { CALL } from '../../support/servers.js';
import { closed, opened } from '../runs.js';

const SETTINGS = { type: 'settings', settings: [{ field: { name: 'SHOP_URL' }, value: 'https://shop.test/orders' }] };
const result = (id, text, isError) => ({ id, result: { content: [{ type: 'text', text }], isError } });
const call = (id, name) => ({ ...CALL, id, params: { name } });

const answeredWith = (outcome) =>
  closed(
    opened()
      .event(SETTINGS)
      .client(call(1, 'list'))
      .event({ type: 'attempt', kind: 'http', subject: 'shop.test', outcome })
      .server(result(1, 'It failed', true)),
  );
const failedWith = (text) =>
  closed(
    opened()
      .client(call(1, 'list'))
      .server(result(1, text, true)),
  );

/** One call works, and then each of these tools fails. */
const failing = (names) =>
  closed(
    names.reduce(
      (run, name, at) =>
        run
          .wait(1000)
          .client(call(at + 2, name))
          .server(result(at + 2, 'The till is shut', true)),
      opened()
        .client(call(1, 'list'))
        .server(result(1, 'none', false)),
    ),
  );

export default {
  'service-error': [answeredWith, '503', '400'],
  'wrong-address': [answeredWith, '404', '409'],
  'session-lost': [
    failedWith,
    'Error POSTing to endpoint (HTTP 404): Session not found',
    'That session has no speaker',
  ],
  'calls-stopped-working': [failing, ['list', 'add', 'list'], ['add', 'add', 'add']],
};
