import { expect, test } from 'vitest';
import { pipeline } from '../support/pipeline.js';
import { CALL } from '../support/servers.js';

test("a server's request that the client dropped explains the silence after it", () => {
  const run = pipeline().client(CALL).server({ id: 'a', method: 'ping', params: null });
  expect(run.wait(120_000).hangUp().exit().diagnosis().verdict).toBe('protocol-error');
});
