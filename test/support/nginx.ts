import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { expect } from 'vitest';
import which from 'which';
import { scratch, start } from './run.js';

async function freePort(host) {
  const server = createServer().listen(0, host);
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

const accepts = (host, port) =>
  new Promise((resolve) => {
    const socket = connect(port, host, () => resolve(true) ?? socket.destroy()).on('error', () => resolve(false));
  });

/** A real nginx on loopback, with these lines in its one server block, until the test ends. */
export async function nginx(context, lines, { host = '127.0.0.1', tls = false, upstream = '' } = {}) {
  if (!which.sync('nginx', { nothrow: true })) context.skip('nginx is not installed');
  const port = await freePort(host).catch(() => context.skip(`nothing can listen on ${host} here`));
  const folder = scratch({ passwords: '' });
  const [key, certificate, config] = ['key.pem', 'certificate.pem', 'nginx.conf'].map((name) => join(folder, name));
  const names = ['-subj', '/CN=tides', '-addext', 'subjectAltName=IP:127.0.0.1'];
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', certificate, ...names];
  if (tls) execFileSync('openssl', request, { stdio: 'ignore' });
  const address = `${host.includes(':') ? `[${host}]` : host}:${port}`;
  const listen = tls ? `${address} ssl; ssl_certificate ${certificate}; ssl_certificate_key ${key}` : address;
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${folder};`);
  writeFileSync(
    config,
    `${process.getuid() === 0 ? 'user root root;' : ''} daemon off; master_process off; pid ${folder}/pid; error_log stderr; events {}
     http { access_log off; ${temporary.join(' ')} ${upstream} server { listen ${listen}; ${lines} } }`,
  );
  const run = start(['nginx', '-e', 'stderr', '-c', config]);
  context.onTestFinished(() => void run.child.kill('SIGKILL'));
  await expect.poll(async () => run.child.exitCode !== null || (await accepts(host, port))).toBe(true);
  expect(run.child.exitCode, run.stderr()).toBe(null);
  return { origin: `http${tls ? 's' : ''}://${address}`, port, certificate };
}
