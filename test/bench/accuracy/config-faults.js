// Faults of the config file, each with the words that name it.

export const CONFIG_FAULTS = {
  'a missing comma': (text) => text.replace(/",\n/, '"\n'),
  'curly quotes': (text) => text.replace('"command"', '“command”'),
  'a missing': (text) => text.replace(/\}\s*$/, ''),
  'a Markdown fence': (text) => `\`\`\`json\n${text}\n\`\`\`\n`,
};
