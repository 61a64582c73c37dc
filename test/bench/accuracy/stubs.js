import { once } from 'node:events';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { text as readText } from 'node:stream/consumers';

/** Each sandbox has a network of its own, so the entries can name these ports. */
export const PORTS = { http: 8080, mysql: 3306, postgres: 5432, redis: 6379 };

/** Starts stand-ins that accept any login and give any query a minimal answer. That is enough for a server to open. */
export function startStubs(service) {
  const tcp = (serve) => createServer((socket) => serve(socket.on('error', () => {})));
  const servers = {
    http: createHttpServer(service === 'refuses' ? refuse : http),
    mysql: tcp(mysql),
    postgres: tcp(postgres),
    redis: tcp(redis),
  };
  const listen = ([name, server]) => once(server.listen(PORTS[name], '127.0.0.1'), 'listening');
  return Promise.all(
    Object.entries(servers)
      .filter(([name]) => name !== 'http' || service !== 'down')
      .map(listen),
  );
}

function refuse(_request, response) {
  response.writeHead(401, { 'content-type': 'application/json' }).end('{"message":"Unauthorized"}');
}

export const served = { requests: 0 };

function http(request, response) {
  served.requests++;
  if (request.url.includes('xmlrpc')) return xmlRpc(request, response);
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify(request.url.endsWith('/openapi.json') ? OPENAPI : { data: [] }));
}

async function xmlRpc(request, response) {
  const isLogin = (await readText(request)).includes('>authenticate<');
  const version = '<struct><member><name>server_version</name><value>17.0</value></member></struct>';
  const value = isLogin ? '<int>2</int>' : version;
  response.end(`<methodResponse><params><param><value>${value}</value></param></params></methodResponse>`);
}

export const OPENAPI = {
  openapi: '3.0.0',
  info: { title: 'Orders', version: '1.0.0' },
  paths: { '/orders': { get: { operationId: 'listOrders', responses: { 200: { description: 'The orders' } } } } },
};

function mysql(socket) {
  const send = (sequence, text) =>
    socket.write(Buffer.from(`${String.fromCharCode(text.length, 0, 0, sequence)}${text}`, 'latin1'));
  const capabilities = '\x0f\xa2\x2d\x02\0\x08\0\x15';
  send(0, `\n8.0.36\0\x01\0\0\0abcdefgh\0${capabilities}${'\0'.repeat(10)}ijklmnopqrst\0mysql_native_password\0`);
  socket.on('data', (packet) => {
    const isQuit = packet[3] === 0 && packet[4] === 1;
    if (isQuit) socket.end();
    else send(packet[3] + 1, '\0\0\0\x02\0\0\0');
  });
}

function postgres(socket) {
  const message = (type, text = '') => `${type}\0\0\0${String.fromCharCode(text.length + 4)}${text}`;
  const ready = message('Z', 'I');
  // Every query gives one row, whose one column is the integer 1.
  const columns = message('T', `\0\x01n\0${'\0'.repeat(9)}\x17\0\x04${'\0'.repeat(6)}`);
  const row = message('D', '\0\x01\0\0\0\x011') + message('C', 'SELECT 1\0');
  const settings = Object.entries({ server_version: '16.2', client_encoding: 'UTF8', DateStyle: 'ISO' });
  const statuses = settings.map(([name, value]) => message('S', `${name}\0${value}\0`));
  const welcome = message('R', '\0\0\0\0') + statuses.join('') + ready;
  const replies = { Q: columns + row + ready, P: message('1'), B: message('2'), D: columns, E: row, S: ready };
  socket.on('data', (data) => {
    // The opening messages have no type byte, and one of eight bytes asks for encryption.
    if (data[0] === 0) return socket.write(data.length === 8 ? 'N' : welcome);
    for (let at = 0; at + 5 <= data.length; at += 1 + data.readUInt32BE(at + 1)) {
      socket.write(replies[String.fromCharCode(data[at])] ?? '');
    }
  });
}

function redis(socket) {
  const replies = { PING: '+PONG\r\n', HELLO: '%1\r\n+proto\r\n:3\r\n' };
  socket.on('data', (data) => {
    for (const [, command] of String(data).matchAll(/\*\d+\r\n\$\d+\r\n(\w+)/g)) {
      socket.write(replies[command.toUpperCase()] ?? '+OK\r\n');
    }
  });
}
