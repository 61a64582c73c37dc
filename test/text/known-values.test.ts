import { describe, expect, test } from 'vitest';
import { createMask, maskCommand } from '../../src/text/secrets.js';
import { cli, configOf, line, NODE, read, scratch, start } from '../support/run.js';
import { INITIALIZE, nodeServer } from '../support/servers.js';

const SECRET = 'hunter-Two-77x';

describe.concurrent('a secret whose value we can know is not shown', () => {
  test.for(['.env', 'app/.env.local'])('from %s', async (file) => {
    const cwd = scratch({
      [file]: `\ufeffWEATHER_KEY="${SECRET}"\r\n`,
      'app/server.js': `console.error('error: nobody knows ${SECRET}'); process.exit(1);`,
    });
    for (const call of [
      ['check', '--format', 'json'],
      ['proxy', '--tell-client'],
    ]) {
      const { stdout } = await cli([...call, '--', NODE, 'app/server.js'], { cwd, input: line(INITIALIZE) });
      expect(stdout).toContain('nobody knows ***');
      expect(stdout).not.toContain(SECRET);
    }
  });

  test('from a file that an option names', async () => {
    const cwd = scratch({
      'keys/live.txt': `WEATHER_KEY=${SECRET}\n`,
      'server.js': `console.error('error: nobody knows ${SECRET}'); process.exit(1);`,
    });
    const { stdout } = await cli(['check', '--', NODE, 'server.js', '--env-file', 'keys/live.txt'], { cwd });
    expect(stdout).toContain('nobody knows ***');
  });

  test("from a call's arguments", async () => {
    const cwd = scratch({
      'server.js': nodeServer({
        call: 'throw new Error("no account has " + request.params.arguments.login.userPass);',
      }),
    });
    const values = JSON.stringify({ login: { userPass: SECRET } });
    const { stdout } = await cli(
      ['check', '--format', 'markdown', '--call', 'add', '--args', values, '--', NODE, 'server.js'],
      { cwd },
    );
    expect(stdout).toContain('no account has');
    expect(stdout).not.toContain(SECRET);
  });

  test('from any entry, in a paste', async () => {
    const cwd = scratch({ 'home/.claude.json': configOf({ db: { command: 'db', env: { DB_PASSWORD: SECRET } } }) });
    const { stdout } = await cli(['explain'], {
      cwd,
      input: `Traceback (most recent call last):\n  File "a.py", line 1, in <module>\nValueError: ${SECRET} was refused\n`,
    });
    expect(stdout).toContain('*** was refused');
  });

  test.for([0, 2])('from another entry, in a diff of a file indented by %i', async (indent) => {
    const text = configOf(
      { demo: { command: 'node server.js' }, other: { command: 'x', env: { LOGIN: SECRET } } },
      indent,
    );
    const cwd = scratch({ 'server.js': nodeServer(), '.mcp.json': text.replace(`${SECRET}"`, '$&,') });
    for (const format of ['text', 'json']) {
      const { stdout, stderr } = await cli(['fix', 'demo', '--dry-run', '--format', format], { cwd });
      expect(stdout).toContain('@@');
      expect(stdout + stderr).not.toContain(SECRET);
    }
  });

  test('from the source lines beside an edit, whose diff still applies', async () => {
    const cwd = scratch({
      'server.js': nodeServer({
        top: `const a = '${SECRET}';\nconsole.log('ready');\nconst b = ['ada', '${SECRET}'];`,
      }),
    });
    const { stdout, stderr } = await cli(['fix', '--dry-run', '--', NODE, 'server.js'], { cwd });
    expect(stdout + stderr).not.toContain(SECRET);
    expect(stderr).toContain('git apply --unidiff-zero');
    await start(['git', 'apply', '--unidiff-zero'], { cwd }).end(stdout);
    expect(read(cwd, 'server.js')).toContain("console.error('ready')");
  });
});

test.for(['dbPass', 'accessKey', 'signingKey', 'githubPat', 'clientSecret'])(
  'the key %s of JSON inside a shell line hides its value',
  (key) => {
    const command = ['sh', '-c', `server --config "{\\"${key}\\":\\"${SECRET}\\"}" | tee log`];
    const mask = createMask({}, command);
    expect(maskCommand(command, mask).join(' ') + mask(`got ${SECRET}`)).not.toContain(SECRET);
  },
);

test.for([
  [{ GITHUB_TOKEN: 'GITHUB_TOKEN_HERE' }, [], 'GITHUB_TOKEN is not valid'],
  [{ API_KEY: 'API_KEY' }, [], 'set API_KEY'],
  [{}, ['server', '--token', 'SHOP_ACCESS_TOKEN'], 'SHOP_ACCESS_TOKEN is unset'],
  [{ AUTH: '10.12.30' }, [], 'needs 10.12.30'],
  [{}, ['uvx', '--with', 'auth==2.10.14', 'secrets-mcp@1.20.3'], 'auth==2.10.14 secrets-mcp@1.20.3'],
  [{}, ['docker', 'run', 'vault-token:1.20.3'], 'vault-token:1.20.3'],
])('names and versions stay readable: %j %j', ([env, command, text]) => {
  const mask = createMask(env, command);
  expect(mask(text)).toBe(text);
  expect(maskCommand(command, mask)).toEqual(command);
});

test.for(["Xk9'Lm7pQw", 'Ab3@Pp9r/y6z', '1234/lm7pqw', 'Xk9 Lm7pQw'])(
  'the unescaped password %s is masked whole',
  (password) => {
    const address = `postgresql://ana:${password}@db.example:5432/tides?user=a@b`;
    const shown = 'postgresql://ana:***@db.example:5432/tides?user=a@b';
    expect([createMask({ TIDES: address })(address), createMask({}, [address])(address)]).toEqual([shown, shown]);
  },
);

test.for(['https://npm.example:8080/@tides/server', 'https://tides.example:8080/find?mail=ana@tides.example'])(
  '%s has no password',
  (address) => expect(createMask({ TIDES: address })(address)).toBe(address),
);

test.for([
  ['APP_CREDS', 'hunter-two'],
  ['PGPASS', 'hunter-two'],
  ['MNEMONIC', 'grape hotel india juliet'],
  ['ANY_NAME', 'Aa1bQ9zx83kdLw0p'],
])('the value of %s is masked', ([name, value]) => {
  expect(createMask({ [name]: value })(`got ${value}`)).toBe('got ***');
});
