import { scan } from '../../../src/diagnose/locate/scan.js';
import { closed, opened, withSource } from '../runs.js';

function scanned(call) {
  const run = closed(opened({ command: ['node', 'server.js'] }));
  const files = { 'server.js': `function refund() {\n  ${call}('refunding the order');\n}\n` };
  return withSource(run, files, (locator) => scan(run.history, locator));
}

export default { 'unreached-write': [scanned, 'console.log', 'console.error'] };
