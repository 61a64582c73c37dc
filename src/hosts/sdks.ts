import { MIB } from '../text/format.js';
import type { Client } from './client.js';

/** Most hosts are built on this SDK, so it stands for a client that we do not know. */
export const TYPESCRIPT_SDK: Client = {
  id: 'typescript-sdk',
  label: 'TypeScript SDK 1.x',
  cap: 10 * MIB,
  errors: {
    'too-large': /ReadBuffer exceeded/,
    spawn: /posix_spawn '|spawn (?:\S[^\n]{0,300} )?(?:ENOENT|EACCES|EINVAL)/i,
    'spawn-line': /spawn (?:[\w.-]+ (?!ENOENT)\S|\S+ -)[^\n]{0,300} ENOENT/,
    'spawn-batch': /spawn (?:\S+ )?EINVAL/,
    'arguments-as-text': /"received": ?"string",\s*"path": ?\[\s*"params",\s*"arguments"\s*\]/,
    'not-connected': /(?:^|: )Not connected\s*$/m,
    'trailing-text': /Unexpected non-whitespace character after JSON/,
    'not-json': /is not valid JSON|Unexpected end of JSON input|Unexpected token .{1,10} in JSON|in JSON at position/,
    'not-mcp': /ZodError|invalid_union|unknown message ID/i,
    closed: /(?:-|^)32000\b|connection[ _]closed/i,
    timeout: /(?:-|^)32001\b|timed out|REQUEST_TIMEOUT/i,
    version: /(?:-|^)32022\b|protocol \S+ is not supported|Unsupported protocol version/i,
    remote:
      /(?:HTTP|SSE) (?:transport|Connection failed|error)|Streamable ?HTTP(?: error|Client)|Error POSTing to endpoint|dynamic client registration|Incompatible auth server|Needs authentication|No valid session ID|Missing session ID|must accept .{0,30}text\/event-stream/i,
    'sign-in':
      /OAuth (?:error|flow|token|callback|discovery|authori|metadata)|invalid_(?:client|grant)|redirect_uri|HTTP 40[1345]\b/i,
    'post-only': /"code": ?-32000, ?"message": ?"Method not allowed\.?"\}, ?"id": ?null/,
    'output-schema': /does not match the tool's output schema|has an output schema but/,
    'log-level':
      /(?:-32601|not found|not support|unknown method)[^\n]{0,60}logging\/setLevel|logging\/setLevel[^\n]{0,60}(?:-32601|not found|not support)/i,
    answer: /(?:-|^)32(?:700|60[0-3]|002|02[01])\b/,
  },
};

export const SDK_CLIENTS: Client[] = [
  TYPESCRIPT_SDK,
  { id: 'typescript-sdk-2', label: 'TypeScript SDK 2.x', cap: 10 * MIB, errors: {} },
  {
    id: 'python-sdk',
    label: 'Python SDK 1.x',
    name: /^mcp$/,
    cap: Infinity,
    reads: ['non-finite-number'],
    errors: {
      spawn: /\[Errno 2\] No such file or directory: '[\w-]+'|failed to connect: \[Errno 2\]/,
      'not-utf8': /UnicodeDecodeError: 'utf-8' codec/,
      'trailing-text': /trailing characters at line/,
      'not-json': /Failed to parse JSONRPC message|Invalid JSON: /,
      'not-mcp': /validation errors? for JSONRPCMessage/,
      closed: /BrokenResourceError/,
      timeout: /Failed to initialize server session/,
    },
  },
  { id: 'python-sdk-2', label: 'Python SDK 2.x', cap: Infinity, probes: true, errors: {} },
  {
    id: 'rust-sdk',
    label: 'the Rust SDK',
    name: /^rmcp$/,
    cap: Infinity,
    reads: ['byte-order-mark'],
    errors: { 'not-json': /serde error/ },
  },
  { id: 'java-sdk', label: 'the Java SDK', errors: { spawn: /CreateProcess error=(?:2|193)\b/ } },
  {
    id: 'go-sdk',
    label: 'the Go SDK',
    cap: Infinity,
    errors: { 'not-json': /invalid character '.{1,6}' looking for/ },
  },
];

/** A host passes a tool list on to one of these. */
export const MODEL_APIS: Client[] = [
  {
    id: 'claude-api',
    label: 'the Claude API',
    errors: {
      'tool-list':
        /\btools\.\d+\.(?:\w+\.){0,2}(?:name|input_?[sS]chema)|toolConfig\.tools\.\d|Tool names must be unique|Property keys should match pattern/,
    },
  },
  {
    id: 'openai-api',
    label: 'the OpenAI API',
    errors: {
      'tool-list':
        /Invalid schema for function|Invalid 'tools(?:\[\d+\][\w.]*)?'|invalid_function_parameters|array type must have items|more than \d+ tools/,
    },
  },
  {
    id: 'gemini-api',
    label: 'the Gemini API',
    errors: { 'tool-list': /function_declarations|functionDeclarations?\b|function declarations can be/ },
  },
];
