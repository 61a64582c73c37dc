// The fixed texts of database drivers, HTTP clients and browser drivers.
import type { Writer } from './known-message.js';

export const LIBRARY_MESSAGES: Writer[] = [
  {
    by: 'PostgreSQL',
    messages: [
      {
        code: 'refused-credentials',
        text: 'password authentication failed for user',
        sample: 'error: password authentication failed for user "ann"',
      },
      {
        code: 'connection-failed',
        text: 'could not translate host name',
        sample: 'psycopg2.OperationalError: could not translate host name "db.invalid" to address',
      },
    ],
  },
  {
    by: 'MySQL',
    messages: [
      {
        code: 'refused-credentials',
        text: "Access denied for user '*(using password",
        sample: "Error: Access denied for user 'ann'@'localhost' (using password: YES)",
      },
      {
        code: 'connection-failed',
        text: "Can't connect to MySQL server on",
        sample: "OperationalError: (2003, \"Can't connect to MySQL server on '127.0.0.1'\")",
      },
    ],
  },
  {
    by: 'Redis',
    messages: [
      {
        code: 'refused-credentials',
        text: 'invalid username-password pair',
        sample: 'ReplyError: WRONGPASS invalid username-password pair or user is disabled.',
      },
      {
        code: 'refused-credentials',
        text: 'NOAUTH Authentication required',
        sample: 'ReplyError: NOAUTH Authentication required.',
      },
    ],
  },
  {
    by: 'SQLite',
    messages: [
      { code: 'lock-held', text: '^database is locked$', sample: 'sqlite3.OperationalError: database is locked' },
      { code: 'lock-held', text: 'SQLITE_BUSY', sample: 'Error: SQLITE_BUSY: database is locked' },
    ],
  },
  {
    by: 'DuckDB',
    messages: [
      {
        code: 'lock-held',
        text: 'Could not set lock on file',
        sample: 'IO Error: Could not set lock on file "a.duckdb": Conflicting lock is held',
      },
    ],
  },
  {
    by: 'axios and got',
    messages: [
      {
        code: 'refused-credentials',
        text: 'Request failed with status code 401',
        sample: 'AxiosError: Request failed with status code 401',
      },
    ],
  },
  {
    by: 'requests',
    messages: [
      {
        code: 'refused-credentials',
        text: '401 Client Error: ',
        sample: 'HTTPError: 401 Client Error: Unauthorized for url: http://127.0.0.1:9/',
      },
    ],
  },
  {
    by: 'httpx',
    messages: [
      {
        code: 'refused-credentials',
        text: "Client error '401 ",
        sample: "HTTPStatusError: Client error '401 Unauthorized' for url 'http://127.0.0.1:9/'",
      },
      {
        code: 'connection-failed',
        text: 'All connection attempts failed',
        sample: 'httpx.ConnectError: All connection attempts failed',
      },
    ],
  },
  {
    by: 'urllib',
    messages: [
      {
        code: 'refused-credentials',
        text: 'HTTP Error 401: ',
        sample: 'urllib.error.HTTPError: HTTP Error 401: Unauthorized',
      },
    ],
  },
  {
    by: 'aiohttp',
    messages: [
      {
        code: 'refused-credentials',
        text: "401, message='",
        sample: "ClientResponseError: 401, message='Unauthorized', url='http://127.0.0.1:9/'",
      },
      {
        code: 'connection-failed',
        text: 'Cannot connect to host ',
        sample: 'ClientConnectorError: Cannot connect to host 127.0.0.1:9 ssl:default',
      },
    ],
  },
  {
    by: 'botocore',
    messages: [
      {
        code: 'connection-failed',
        text: 'Could not connect to the endpoint URL',
        sample: 'EndpointConnectionError: Could not connect to the endpoint URL: "http://127.0.0.1:9/"',
      },
    ],
  },
  {
    by: "Go's net",
    messages: [
      {
        code: 'connection-failed',
        text: 'lookup *: no such host',
        sample: 'Get "http://db.invalid": dial tcp: lookup db.invalid: no such host',
      },
    ],
  },
  {
    by: "the MCP SDKs' servers",
    messages: [
      {
        code: 'session-lost',
        text: 'No valid session ID provided',
        sample: 'Error POSTing to endpoint: Bad Request: No valid session ID provided',
      },
      {
        code: 'session-lost',
        text: 'Error POSTing to endpoint*Session not found',
        sample: 'Error POSTing to endpoint (HTTP 404): Session not found',
      },
      {
        code: 'session-lost',
        text: 'Error POSTing to endpoint*Server not initialized',
        sample: 'Error POSTing to endpoint (HTTP 400): Bad Request: Server not initialized',
      },
    ],
  },
  {
    by: 'OpenSSL',
    messages: [
      {
        code: 'connection-failed',
        text: 'CERTIFICATE_VERIFY_FAILED',
        remedy:
          "If the service's certificate is your own or your company's, name its authority's file in SSL_CERT_FILE under \"env\" in the entry.",
        sample:
          'URLError: <urlopen error [SSL: CERTIFICATE_VERIFY_FAILED] certificate verify failed: self-signed certificate>',
      },
    ],
  },
  {
    by: 'mcp-remote',
    messages: [
      {
        code: 'plain-http-refused',
        text: 'only allowed for localhost or when --allow-http',
        sample: '[812] Error: Non-HTTPS URLs are only allowed for localhost or when --allow-http flag is provided',
      },
    ],
  },
  {
    by: 'Playwright',
    messages: [
      {
        code: 'inner-command-not-found',
        text: "Executable doesn't exist at ",
        remedy:
          "Install the browser that it drives, with the server's own version of Playwright: npx playwright install",
        sample: "Error: browserType.launch: Executable doesn't exist at /srv/ms-playwright/chromium-1228/chrome",
      },
    ],
  },
  {
    by: 'Puppeteer',
    messages: [
      {
        code: 'inner-command-not-found',
        text: 'Could not find Chrome (ver. ',
        remedy: 'Install the browser that it drives: npx puppeteer browsers install chrome',
        sample: 'Error: Could not find Chrome (ver. 131.0.6778.204). This can occur if either',
      },
    ],
  },
];
