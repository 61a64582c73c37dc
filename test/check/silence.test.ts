import { checkCases, js, py } from '../support/cases.js';

const LSP_READER = `let input = '';
process.stdin.on('data', (chunk) => {
  input += chunk;
  if (!input.includes('\\r\\n\\r\\n')) return;
  const body = JSON.stringify({ jsonrpc: '2.0', id: JSON.parse(input.split('\\r\\n\\r\\n')[1]).id, result: {} });
  process.stdout.write('Content-Length: ' + body.length + '\\r\\n\\r\\n' + body);
});`;

checkCases(
  'no-response',
  [
    [
      'serving HTTP',
      js(`require("http").createServer((_, response) => response.end()).listen(0, "127.0.0.1", function () {
        console.log("Tides running on http://127.0.0.1:" + this.address().port);
      });`),
      'serving-http',
      'Tides running on',
    ],
    ['no flush', py({ send: 'print(json.dumps(message))  # HERE' }), 'reply-not-flushed', 'PYTHONUNBUFFERED=1'],
    ['a prompt', py('import time\ninput("Password: ")  # HERE\ntime.sleep(60)'), 'waiting-at-prompt', 'Password:'],
    [
      'a child that takes stdin',
      py({ call: 'subprocess.run(["cat"], stdout=subprocess.DEVNULL)  # HERE' }),
      'child-took-stdin',
    ],
    ['waiting for Content-Length', js(LSP_READER), 'expects-content-length'],
    ['the reply on stderr', js({ send: 'console.error(JSON.stringify(message));' }), 'reply-on-stderr'],
    ['stdout closed', py('import os, time\nos.close(1)\ntime.sleep(60)'), 'stdout-closed'],
    [
      'a stall on the probe',
      js({ top: 'let stuck;', each: 'stuck ||= method === "server/discover"; if (stuck) return;' }),
      'stalls-on-probe',
    ],
    [
      'still downloading',
      js(`console.error("Downloading model weights (2%)");
      require("child_process").spawn("sleep", ["60"], { stdio: "ignore" });`),
      'still-starting',
      'Downloading model',
    ],
    [
      'an error that ends only the handler',
      js({ top: 'process.on("uncaughtException", console.error);', call: 'null.rows; // HERE' }),
      'error-without-reply',
      'rows',
    ],
    [
      'a tool that hangs',
      js({ call: 'console.error("querying the index"); return;' }),
      'no-reply',
      'querying the index',
    ],
  ],
  ['--timeout', '4s'],
);
