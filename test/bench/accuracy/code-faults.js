import { pick } from './random.js';

/*
 * `code` is the faulty line, and `setUp` goes before it. `names` are words of the error that a right answer repeats.
 * `needs` is a property that the site must have, and `also` is a further code that is right for this variant.
 */
const JAVASCRIPT = {
  print: [
    { code: "console.log('Server is starting');" },
    { code: "console.log('pid', process.pid);" },
    { code: "console.info('[INFO] Settings loaded');", also: 'log-line' },
    { code: "process.stdout.write('Ready to serve\\n');" },
    { code: "console.log(JSON.stringify({ level: 'info', msg: 'starting' }));", also: 'json-log' },
  ],
  merge: [
    { code: "process.stdout.write('Loading... ');" },
    { code: "process.stdout.write('.');" },
    { code: 'process.stdout.write(`[${process.pid}] `);' },
  ],
  exception: [
    { code: 'void [].at(0).displayName;', names: ['displayName'] },
    { code: 'registerHelpers();', names: ['registerHelpers'] },
    { code: 'void new Array(-1);', names: ['Invalid array length'] },
    { code: "throw new Error('Two tools have the rank 3');", names: ['the rank 3'] },
    { code: "throw new RangeError('TOOL_TABLE must be filled');", names: ['TOOL_TABLE'] },
    { code: "throw new TypeError('Invalid token in template');", names: ['token in template'] },
    { code: "throw new RangeError('Unknown option kind: radio');", names: ['kind: radio'] },
    { code: 'void [].at(0).connectionTimeout;', names: ['connectionTimeout'] },
    { code: "throw new Error('Layout not found: compact');", names: ['Layout not found'] },
  ],
  'missing-import': [
    { code: "import 'slugify-lite';", names: ['slugify-lite'], needs: 'isTopOfModule' },
    { code: "import './format-helpers.js';", names: ['format-helpers'], needs: 'isTopOfModule', also: 'missing-file' },
    { code: "await import('yaml-front');", names: ['yaml-front'], needs: 'isAsync' },
    { code: "require('slugify-lite');", names: ['slugify-lite'], needs: 'isScript' },
    { code: "require('./format-helpers');", names: ['format-helpers'], needs: 'isScript', also: 'missing-file' },
  ],
  deadlock: [
    { code: 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);' },
    { code: 'while (!globalThis.cacheIsWarm) {}' },
    { code: 'while (!globalThis.cacheIsWarm) await new Promise((wake) => setTimeout(wake, 50));', needs: 'isAsync' },
  ],
  'wordless-exit': [
    { code: 'process.exit(1);' },
    { code: 'process.exit(2);' },
    { code: 'process.exit(0);', also: 'silent-exit' },
  ],
};

const PYTHON = {
  print: [
    { code: 'print("Server is starting", flush=True)' },
    { code: 'print("cores", 2 * 4, flush=True)' },
    { code: 'print("[INFO] Settings loaded", flush=True)', also: 'log-line' },
    { setUp: ['import json as _json'], code: 'print(_json.dumps({"level": "info"}), flush=True)', also: 'json-log' },
    { code: 'print("Ready to serve")' },
  ],
  merge: [
    { code: 'print("Loading... ", end="", flush=True)' },
    { code: 'print(".", end="", flush=True)' },
    { setUp: ['import sys as _sys'], code: '_sys.stdout.write("starting "); _sys.stdout.flush()' },
  ],
  exception: [
    { code: '{}.get("user").display_name', names: ['display_name'] },
    { code: 'register_helpers()', names: ['register_helpers'] },
    { code: '1 / len([])', names: ['division by zero', 'ZeroDivisionError'] },
    { code: 'raise RuntimeError("Two tools have the rank 3")', names: ['the rank 3'] },
    { code: 'raise ValueError("TOOL_TABLE must be filled")', names: ['TOOL_TABLE'] },
    { code: '{"rows": 1}["PAGE_SIZE"]', names: ['PAGE_SIZE'] },
    { code: 'raise TypeError("Invalid token in template")', names: ['token in template'] },
    { code: '{}.get("pool").connection_timeout', names: ['connection_timeout'] },
    { code: 'raise LookupError("Layout not found: compact")', names: ['Layout not found'] },
  ],
  'missing-import': [
    { code: 'import slugify_lite', names: ['slugify_lite'] },
    { code: 'from yaml_front import load_header', names: ['yaml_front'] },
  ],
  deadlock: [
    {
      setUp: ['import threading as _threading', '_guard = _threading.Lock()', '_guard.acquire()'],
      code: '_guard.acquire()',
    },
    { setUp: ['import queue as _queue'], code: '_queue.Queue().get()' },
    { setUp: ['import asyncio as _asyncio'], code: 'await _asyncio.Event().wait()', needs: 'isAsync' },
  ],
  'wordless-exit': [
    { code: 'raise SystemExit(1)' },
    { setUp: ['import os as _os'], code: '_os._exit(2)' },
    { setUp: ['import sys as _sys'], code: '_sys.exit(0)', also: 'silent-exit' },
  ],
};

/** Half of the crashes and hangs follow one of these on stderr. Each tells of something that did no harm. */
const CHATTER = [
  'Loading config',
  'No .env file found, using defaults',
  'Cache at 127.0.0.1:11211 refused the connection, going on without it',
  'SENTRY_DSN is not set, so error reports are off',
  'Docs are at http://localhost:3000/docs',
];
const STDOUT_KINDS = new Set(['print', 'merge']);

export const CODE_KINDS = Object.keys(JAVASCRIPT);

/** Draws a variant and a site for it. Functions get half of the draws, as most sites are at the top of a module. */
export function codeFault(server, kind, sites, ...labels) {
  const isNode = server.registry === 'npm';
  const places = sites.map((site) => ({
    ...site,
    isScript: !site.isModule,
    isTopOfModule: site.isModule && site.isTopLevel,
  }));
  const fitting = ({ needs }) => places.filter((site) => !needs || site[needs]);
  const variants = (isNode ? JAVASCRIPT : PYTHON)[kind].filter((variant) => fitting(variant).length > 0);
  const variant = pick(variants, ...labels, 'variant');
  if (!variant) return undefined;
  const groups = [true, false].map((inside) => fitting(variant).filter((site) => site.isInFunction === inside));
  const group = pick(
    groups.filter((items) => items.length > 0),
    ...labels,
    'scope',
  );
  const { file, line } = pick(group, ...labels, 'site');
  const chatter = STDOUT_KINDS.has(kind) ? '' : pick([...CHATTER, ...CHATTER.map(() => '')], ...labels, 'chatter');
  const log = isNode
    ? [`console.error('${chatter}');`]
    : ['import sys as _sys', `print("${chatter}", file=_sys.stderr)`];
  const text = [...(chatter ? log : []), ...(variant.setUp ?? []), variant.code];
  return {
    detail: chatter ? `${variant.code}  after "${chatter}"` : variant.code,
    change: { insertions: [{ file, line, text }] },
    location: { file, line: line + text.length - 1 },
    names: variant.names,
    also: variant.also,
  };
}
