// The fixed texts of Python and its launchers.
import type { Writer } from './known-message.js';

export const PYTHON_MESSAGES: Writer[] = [
  {
    by: 'Python',
    runtime: 'python',
    messages: [
      {
        code: 'runtime-too-old',
        text: "No module named 'tomllib'",
        of: 'ModuleNotFoundError',
        sample: "ModuleNotFoundError: No module named 'tomllib'",
      },
      {
        code: 'runtime-too-old',
        text: "No module named 'zoneinfo'",
        of: 'ModuleNotFoundError',
        sample: "ModuleNotFoundError: No module named 'zoneinfo'",
      },
      {
        code: 'runtime-too-old',
        text: "cannot import name * from 'typing'",
        of: 'ImportError',
        sample: "ImportError: cannot import name 'Self' from 'typing'",
      },
      {
        code: 'runtime-too-old',
        text: "cannot import name * from 'enum'",
        of: 'ImportError',
        sample: "ImportError: cannot import name 'StrEnum' from 'enum'",
      },
      {
        code: 'runtime-too-old',
        text: "cannot import name * from 'datetime'",
        of: 'ImportError',
        sample: "ImportError: cannot import name 'UTC' from 'datetime'",
      },
      {
        code: 'runtime-too-old',
        text: "cannot import name * from 'itertools'",
        of: 'ImportError',
        sample: "ImportError: cannot import name 'batched' from 'itertools'",
      },
      {
        code: 'runtime-too-old',
        text: "^'type' object is not subscriptable",
        of: 'TypeError',
        sample: "TypeError: 'type' object is not subscriptable",
      },
      {
        code: 'runtime-too-old',
        text: "^unsupported operand type(s) for |: '",
        of: 'TypeError',
        sample: "TypeError: unsupported operand type(s) for |: 'type' and 'NoneType'",
      },
      {
        code: 'missing-file',
        text: "^can't open file",
        sample: "python3: can't open file 'a.py': [Errno 2] No such file or directory",
      },
      { code: 'missing-module', text: 'No module named ', sample: 'python3: No module named shop' },
      {
        code: 'encoding-error',
        text: "' codec can't *code",
        sample:
          "UnicodeEncodeError: 'ascii' codec can't encode character '\\xe9' in position 0: ordinal not in range(128)",
      },
      {
        code: 'missing-variable',
        text: 'validation error* for *Settings*Field required',
        of: 'ValidationError',
        sample: 'ValidationError: 1 validation error for Settings\ntoken\n  Field required',
      },
      {
        code: 'missing-variable',
        text: 'validation error* for *Config*Field required',
        of: 'ValidationError',
        sample: 'ValidationError: 1 validation error for Config\ntoken\n  Field required',
      },
    ],
  },
  {
    by: 'uv',
    runtime: 'uv',
    messages: [
      {
        code: 'runtime-too-old',
        text: 'does not satisfy Python',
        sample:
          'error: No solution found when resolving tool dependencies\n  cause: Because the current Python version (3.8.20) does not satisfy Python>=3.10',
      },
      {
        code: 'runtime-too-old',
        text: 'No solution found*requires Python >',
        sample:
          'error: No solution found when resolving tool dependencies\n  cause: Because shop==0.3.0 requires Python >=3.13 and only shop==0.3.0 is available',
      },
      {
        code: 'runtime-too-old',
        text: 'No interpreter found for Python',
        sample:
          'error: No interpreter found for Python 3.99 in virtual environments, managed installations, or search path',
      },
      {
        code: 'package-not-found',
        text: '^No solution found',
        sample:
          'error: No solution found when resolving tool dependencies\n  cause: Because shop was not found in the package registry',
      },
      {
        code: 'package-not-found',
        text: 'is not provided by package',
        sample: 'An executable named `shop` is not provided by package `shop-mcp`.',
      },
      {
        code: 'missing-file',
        text: '^Failed to spawn: *.py',
        sample: 'error: Failed to spawn: server.py\n  cause: No such file or directory (os error 2)',
      },
      {
        code: 'inner-command-not-found',
        text: '^Failed to spawn: ',
        sample: 'error: Failed to spawn: shop\n  cause: No such file or directory (os error 2)',
      },
    ],
  },
  {
    by: 'pip',
    messages: [
      {
        code: 'package-not-found',
        text: 'No matching distribution found for',
        sample: 'ERROR: No matching distribution found for shop',
      },
      {
        code: 'runtime-too-old',
        text: 'requires a different Python:',
        sample: "ERROR: Package 'shop' requires a different Python: 3.8.20 not in '>=3.10'",
      },
    ],
  },
];
