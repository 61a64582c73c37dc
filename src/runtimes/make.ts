import type { Runtime } from './runtime.js';

export const make: Runtime = {
  id: 'make',
  programs: /^g?make$/,
  chatter: /^make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving)/,
  // make echoes each recipe line, which reads as a command: a program and its arguments.
  launcher: {
    banner: {
      pattern:
        /^make(?:\[\d+\])?: |^(?:\w+=\S* )*(?:(?:python[\d.]*|node|np[mx]|uvx?|go|cargo|java|ruby|php|docker|exec|cd|yarn|pnpm|deno|bun|bundle|poetry|pip3?|mkdir|source|\.) |\.{0,2}[\w.-]*\/bin\/\S|\.{0,2}\/\S)|^[a-z[].{0,200} (?:&&|\|\|) /,
      silencer: '-s',
    },
  },
};
