import { describe, expect, test } from 'vitest';
import which from 'which';
import { usesIn } from '../../src/diagnose/locate/parser.js';
import { pipeline } from '../support/pipeline.js';
import { json, scratch } from '../support/run.js';
import { INITIALIZE } from '../support/servers.js';

test('a missing gem is placed on the line that requires it', () => {
  const stderr = [
    "<internal:/lib/ruby/3.3.0/rubygems/core_ext/kernel_require.rb>:136:in 'Kernel#require': cannot load such file -- sinatra (LoadError)",
    "\tfrom server.rb:3:in '<main>'\n",
  ];
  const { findings, fix } = pipeline().client(INITIALIZE).stderr(stderr.join('\n')).exit(1).diagnosis();
  expect(findings[0]).toMatchObject({ code: 'missing-module', location: { file: 'server.rb', line: 3 } });
  expect(fix).toContain('bundle install');
});

test('a write to stdout is found, and one to a file or stderr is not', async () => {
  const text = 'puts "hello there"\n$stderr.puts "x"\nfile.write "y"\nlog = Logger.new(STDOUT)\n';
  const uses = await usesIn({ path: 'server.rb', text });
  expect(uses.map(({ line, kind }) => `${line} ${kind}`)).toEqual(['1 write', '4 logger']);
});

describe.skipIf(!which.sync('ruby', { nothrow: true })).concurrent('the hook', () => {
  const server = (call) => `require "json"
def add = (${call}; { content: [] })
$stdin.each_line do |line|
  request = JSON.parse(line)
  next unless request.key?("id")
  result = case request["method"]
    when "initialize" then { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: "shop", version: "1" } }
    when "tools/list" then { tools: [{ name: "add", description: "Adds.", inputSchema: { type: "object" } }] }
    when "tools/call" then add
    when "ping" then {}
  end
  outcome = result ? { result: result } : { error: { code: -32601, message: "Method not found" } }
  puts JSON.generate({ jsonrpc: "2.0", id: request["id"] }.merge(outcome))
  $stdout.flush
end
`;
  const checked = (call) =>
    json(['check', '--call', 'add', '--timeout', '5s', '--', 'ruby', 'server.rb'], {
      cwd: scratch({ 'server.rb': server(call) }),
    });

  test.for([
    ['pp [1, 2]', 'stray-line'],
    ['sleep', 'no-reply'],
  ])('places %s on its line', async ([call, code]) => {
    const { findings } = await checked(call);
    expect(findings[0]).toMatchObject({ code, location: { file: 'server.rb', line: 2, certainty: 'exact' } });
  });

  test('leaves a sound server sound', async () => {
    expect(await checked('warn "adding"')).toMatchObject({ verdict: 'healthy', findings: [] });
  });
});
