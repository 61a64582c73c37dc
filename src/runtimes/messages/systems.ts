// The fixed texts of shells and operating systems.
import type { Writer } from './known-message.js';

export const SYSTEM_MESSAGES: Writer[] = [
  {
    by: 'bash',
    messages: [
      {
        code: 'inner-command-not-found',
        text: ': command not found$',
        sample: 'bash: line 1: shop: command not found',
      },
    ],
  },
  {
    by: 'zsh',
    messages: [
      { code: 'inner-command-not-found', text: 'zsh*: command not found: ', sample: 'zsh:1: command not found: shop' },
    ],
  },
  {
    by: 'sh and env',
    runtime: 'shell',
    messages: [
      { code: 'inner-command-not-found', text: ': not found$', sample: 'sh: 1: shop: not found' },
      {
        code: 'inner-command-not-found',
        text: 'env: *: No such file',
        sample: 'env: ‘shop’: No such file or directory',
      },
      { code: 'missing-file', text: '^cannot open ', sample: 'sh: 0: cannot open start.sh: No such file' },
      { code: 'crlf-script', text: '\\r*: ', sample: "start.sh: line 1: cd: $'/srv\\r': No such file or directory" },
      { code: 'crlf-script', text: '\r: ', sample: 'start.sh: 1: \r: not found' },
      {
        code: 'crlf-script',
        text: 'use -[v]S to pass options',
        sample: '/usr/bin/env: use -[v]S to pass options in shebang lines',
      },
    ],
  },
  {
    by: 'the C library and the loader of Linux',
    messages: [
      {
        code: 'native-addon',
        text: 'cannot open shared object file',
        of: 'ImportError',
        sample: 'OSError: libshop.so: cannot open shared object file: No such file or directory',
      },
      {
        code: 'native-addon',
        text: 'invalid ELF header',
        of: 'ImportError',
        sample: 'Error: /srv/a.node: invalid ELF header',
      },
      {
        code: 'native-addon',
        text: 'wrong ELF class',
        of: 'ImportError',
        sample: 'OSError: ./a.so: wrong ELF class: ELFCLASS32',
      },
      {
        code: 'native-addon',
        text: ': undefined symbol: ',
        of: 'ImportError',
        sample: 'ImportError: /srv/a.so: undefined symbol: PyUnicode_New',
      },
      {
        code: 'native-addon',
        text: "version `GLIBC*' not found",
        of: 'ImportError',
        sample: "./shop: /lib/x86_64-linux-gnu/libc.so.6: version `GLIBC_2.38' not found (required by ./shop)",
      },
      {
        code: 'native-addon',
        text: 'Exec format error',
        sample: './shop: cannot execute binary file: Exec format error',
      },
      {
        code: 'needs-terminal',
        text: 'Inappropriate ioctl for device',
        sample: "termios.error: (25, 'Inappropriate ioctl for device')",
      },
      {
        code: 'out-of-memory',
        text: 'std::bad_alloc',
        sample: "terminate called after throwing an instance of 'std::bad_alloc'",
      },
    ],
  },
  {
    by: 'macOS',
    messages: [
      {
        code: 'apple-stub',
        text: 'xcode-select: note: * developer tools were found',
        remedy: "Install Apple's command line tools, which this program is only a stand-in for: xcode-select --install",
        sample: 'xcode-select: note: No developer tools were found, requesting install.',
      },
      {
        code: 'apple-stub',
        text: 'xcrun: error: invalid active developer path',
        remedy: "Install Apple's command line tools, which this program is only a stand-in for: xcode-select --install",
        sample:
          'xcrun: error: invalid active developer path (/Library/Developer/CommandLineTools), missing xcrun at: /Library/Developer/CommandLineTools/usr/bin/xcrun',
      },
      {
        code: 'apple-stub',
        text: 'Unable to locate a Java Runtime',
        remedy: 'Install Java, which /usr/bin/java is only a stand-in for: brew install --cask temurin',
        sample: 'The operation couldn’t be completed. Unable to locate a Java Runtime.',
      },
      {
        code: 'wrong-processor',
        text: 'Bad CPU type in executable',
        sample: "OSError: [Errno 86] Bad CPU type in executable: '/opt/shop'",
      },
      { code: 'wrong-processor', text: 'Unknown system error -86', sample: 'Error: spawn Unknown system error -86' },
      {
        code: 'native-addon',
        text: 'Library not loaded: /*/opt/',
        of: 'ImportError',
        remedy:
          'Homebrew has replaced a library that this program was linked to. Run `brew upgrade`, and then `brew reinstall` for the program that the message names.',
        sample: 'dyld[4312]: Library not loaded: /opt/homebrew/opt/icu4c/lib/libicui18n.74.dylib',
      },
      {
        code: 'native-addon',
        text: 'Library not loaded: ',
        of: 'ImportError',
        sample: 'dyld[4312]: Library not loaded: @rpath/libnode.141.dylib',
      },
      {
        code: 'native-addon',
        text: 'but is an incompatible architecture',
        of: 'ImportError',
        sample:
          "ImportError: dlopen(/srv/a.so, 0x0002): tried: '/srv/a.so' (mach-o file, but is an incompatible architecture (have 'x86_64', need 'arm64'))",
      },
      {
        code: 'native-addon',
        text: 'have different Team IDs',
        remedy:
          "The host's own Node may load only code that its maker signed. Update the host, or start the server on your own Node.",
        sample:
          'Error: dlopen(/srv/a.node, 0x0001): mapping process and mapped file (non-platform) have different Team IDs',
      },
    ],
  },
  {
    by: 'Windows',
    messages: [
      {
        code: 'inner-command-not-found',
        text: 'as an internal or external command',
        sample: "'uvx' is not recognized as an internal or external command,",
      },
      {
        code: 'store-alias',
        text: 'Python was not found; run without arguments',
        sample: 'Python was not found; run without arguments to install from the Microsoft Store',
      },
      {
        code: 'script-blocked',
        text: 'running scripts is disabled on this system',
        sample: 'npx.ps1 cannot be loaded because running scripts is disabled on this system.',
      },
      {
        code: 'script-blocked',
        text: 'PSSecurityException',
        sample: '+ CategoryInfo : SecurityError: (:) [], PSSecurityException',
      },
      {
        code: 'native-addon',
        text: 'DLL load failed',
        of: 'ImportError',
        sample: 'ImportError: DLL load failed while importing _shop: The specified module could not be found.',
      },
      {
        code: 'native-addon',
        text: 'is not a valid Win32 application',
        sample: 'OSError: [WinError 193] %1 is not a valid Win32 application',
      },
      {
        code: 'address-in-use',
        text: 'Only one usage of each socket address',
        sample:
          'listen tcp :8080: bind: Only one usage of each socket address (protocol/network address/port) is normally permitted.',
      },
    ],
  },
];
