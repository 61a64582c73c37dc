import { type Cause, cause } from './cause.js';

// Causes that only Windows has.

/** Windows has a status where others have a signal. These are from Microsoft's list of NTSTATUS values. */
export const CRASH_STATUSES = new Map([
  [0xc0000005, 'an access violation'],
  [0xc000001d, 'an illegal instruction'],
  [0xc0000094, 'a division by zero'],
  [0xc00000fd, 'a stack overflow'],
  [0xc0000135, 'a missing DLL'],
  [0xc0000139, 'a DLL of the wrong version'],
  [0xc0000142, 'a DLL that failed to start'],
  [0xc0000374, 'a corrupt heap'],
  [0xc0000409, 'a fail-fast abort'],
]);

export const WINDOWS_CAUSES: Cause[] = [
  cause({
    code: 'store-alias',
    explains: ['inner-command-not-found'],
    stage: 'command',
    meaning: "The python that was started is the Microsoft Store's placeholder, which is no interpreter.",
    remedy:
      'Put the full path of a real python.exe in the command, or use the py launcher. If there is none, install Python from python.org.',
  }),
  cause({
    code: 'split-path',
    explains: ['inner-command-not-found'],
    stage: 'command',
    meaning: "The program's path has a space, and cmd.exe cut it there.",
    remedy:
      'Give only the program\'s name, such as "npx", with its folder on the PATH. Or use the short form of the folder, which has no space, such as C:\\PROGRA~1.',
    // The text is cmd.exe's own, and the program that it names is a path that ends in the middle of a folder's name.
    suggestedBy: ({ error }) =>
      /^(?:Can't recognize )?['"]{1,2}[A-Z]:\\(?:[^'"]*\\)?[^'"\\.\s]+['"] (?:is not recognized|as an internal)/.test(
        error.message,
      ),
  }),
  cause({
    code: 'script-blocked',
    stage: 'command',
    meaning: "PowerShell's execution policy does not let the script run.",
    remedy:
      'Start the .cmd file beside it instead, or give PowerShell -NoProfile -NoLogo -ExecutionPolicy Bypass before -File.',
  }),
  cause({
    code: 'missing-appdata',
    explains: ['unexpanded-argument', 'missing-path'],
    stage: 'command',
    meaning: 'The host did not pass on APPDATA, and npm took the name of the variable for a folder.',
    remedy: 'Set APPDATA under "env" in the entry, to what `echo %APPDATA%` prints.',
  }),
];
