// The fixed texts of the other runtimes and launchers.
import type { Writer } from './known-message.js';

export const OTHER_RUNTIMES_MESSAGES: Writer[] = [
  {
    by: 'Go',
    runtime: 'go',
    messages: [
      {
        code: 'missing-module',
        text: 'no required module provides package',
        sample: 'main.go:3:8: no required module provides package example.test/shop; to add it:',
      },
      {
        code: 'missing-module',
        text: 'missing go.sum entry',
        sample: 'main.go:3:8: missing go.sum entry for module providing package example.test/shop',
      },
      {
        code: 'launcher-failed',
        text: 'go.mod file not found',
        sample: "go: go.mod file not found in current directory or any parent directory; see 'go help modules'",
      },
      {
        code: 'runtime-too-old',
        text: 'requires go >= ',
        sample: 'go: go.mod requires go >= 1.99 (running go 1.26.8; GOTOOLCHAIN=local)',
      },
    ],
  },
  {
    by: "Go's os/exec",
    messages: [
      {
        code: 'inner-command-not-found',
        text: 'executable file not found in ',
        sample: 'exec: "git": executable file not found in $PATH',
      },
    ],
  },
  {
    by: 'Rust',
    runtime: 'rust',
    messages: [
      {
        code: 'missing-variable',
        text: 'value: NotPresent',
        sample: 'called `Result::unwrap()` on an `Err` value: NotPresent',
      },
      { code: 'missing-variable', text: ': NotPresent$', sample: 'SHOP_KEY: NotPresent' },
      {
        code: 'encoding-error',
        text: 'did not contain valid UTF-8',
        sample: 'Error: stream did not contain valid UTF-8',
      },
      {
        code: 'out-of-memory',
        text: 'memory allocation of * bytes failed',
        sample: 'memory allocation of 1099511627776 bytes failed',
      },
    ],
  },
  {
    by: 'Java',
    runtime: 'jvm',
    messages: [
      {
        code: 'runtime-too-old',
        text: 'UnsupportedClassVersionError',
        sample:
          'Error: LinkageError occurred while loading main class Shop\n\tjava.lang.UnsupportedClassVersionError: Shop has been compiled by a more recent version of the Java Runtime',
      },
      { code: 'missing-file', text: 'Unable to access jarfile', sample: 'Error: Unable to access jarfile shop.jar' },
      {
        code: 'missing-module',
        text: 'Could not find or load main class',
        sample: 'Error: Could not find or load main class Shop',
      },
    ],
  },
  {
    by: '.NET',
    runtime: 'dotnet',
    messages: [
      {
        code: 'missing-module',
        text: '^Could not load file or assembly',
        of: 'FileNotFoundException',
        sample: "Unhandled exception. System.IO.FileNotFoundException: Could not load file or assembly 'Shop'",
      },
    ],
  },
  {
    by: 'PHP',
    runtime: 'php',
    messages: [
      {
        code: 'missing-module',
        text: '^Class "*" not found',
        sample: 'PHP Fatal error:  Uncaught Error: Class "Shop" not found in /srv/a.php:3',
      },
      {
        code: 'missing-module',
        text: 'Failed opening required *vendor',
        sample: "PHP Fatal error:  Uncaught Error: Failed opening required 'vendor/autoload.php' in /srv/a.php:3",
      },
    ],
  },
  {
    by: 'make',
    runtime: 'make',
    messages: [
      {
        code: 'missing-file',
        text: 'No rule to make target',
        sample: "make: *** No rule to make target 'serve'.  Stop.",
      },
      {
        code: 'missing-file',
        text: 'no makefile found',
        sample: 'make: *** No targets specified and no makefile found.  Stop.',
      },
    ],
  },
  {
    by: 'Docker',
    runtime: 'docker',
    messages: [
      {
        code: 'docker-unavailable',
        text: 'Cannot connect to the Docker daemon',
        sample: 'docker: Cannot connect to the Docker daemon at tcp://127.0.0.1:9. Is the docker daemon running?',
      },
      {
        code: 'docker-unavailable',
        text: 'while trying to connect to the Docker daemon',
        sample:
          'docker: permission denied while trying to connect to the Docker daemon socket at unix:///var/run/docker.sock',
      },
      {
        code: 'docker-unavailable',
        text: 'failed to connect to the docker API',
        sample:
          'failed to connect to the docker API at unix:///var/run/docker.sock; check if the path is correct and if the daemon is running',
      },
      {
        code: 'docker-unavailable',
        text: 'error during connect:',
        sample: 'docker: error during connect: this error may indicate that the docker daemon is not running',
      },
      {
        code: 'package-not-found',
        text: 'pull access denied for',
        sample:
          "docker: Error response from daemon: pull access denied for shop, repository does not exist or may require 'docker login'",
      },
      {
        code: 'package-not-found',
        text: 'manifest unknown',
        sample: 'docker: Error response from daemon: manifest unknown',
      },
      {
        code: 'address-in-use',
        text: 'port is already allocated',
        sample: 'docker: Error response from daemon: Bind for 0.0.0.0:8080 failed: port is already allocated',
      },
      { code: 'needs-terminal', text: 'the input device is not a TTY', sample: 'the input device is not a TTY' },
    ],
  },
];
