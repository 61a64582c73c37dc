import chalk from 'chalk';
import type { Explanation } from '../logs/explanation.js';
import { capitalize } from '../text/format.js';
import { nameWord, shellLine } from '../text/shell.js';
import { visible } from '../text/visible.js';
import { field, fieldLines, LABEL_COLUMNS, paragraphs, wrap } from './layout.js';
import type { View } from './report.js';
import { causeBlocks } from './text.js';

/** `server` is the one that the text names. */
export function renderExplanation(explanation: Explanation, { width, isTerminal }: View, server?: string): string {
  const title = (text: string): string[] => (isTerminal ? wrap(chalk.bold(visible(text)), width) : [visible(text)]);
  const next = fieldLines('Run next', nextCommands(explanation, server));
  switch (explanation.kind) {
    case 'term': {
      const { term, meaning, fix } = explanation;
      return paragraphs(title(`${term}: ${meaning}`), [...(fix ? field('Fix', fix, width) : []), ...next]);
    }
    case 'cause': {
      const { cause } = explanation;
      return paragraphs(title(`${capitalize(cause.headline)} [${cause.code}]`), ...causeBlocks(cause, width), [
        ...field('Fix', cause.fix.text, width),
        ...next,
      ]);
    }
    case 'client-error': {
      const { error, printed, program } = explanation;
      const bullets = error.causes.flatMap((cause) =>
        wrap(cause, width - LABEL_COLUMNS - 4).map((line, at) => `${at === 0 ? '•' : ' '} ${line}`),
      );
      return paragraphs(
        title(capitalize(program ? `${error.headline} ${program}` : error.headline)),
        [
          ...field('It means', error.means, width),
          ...(printed ? field('Look for', `Code that prints text starting with "${printed}"`, width) : []),
          ...field('Does not mean', error.doesNotMean, width),
        ],
        fieldLines('Which cause?', bullets),
        next,
      );
    }
    case 'unknown':
      return paragraphs(title('This text has no client error, traceback or code that mcp-doctor knows.'), next);
  }
}

function nextCommands(explanation: Explanation, server: string | undefined): string[] {
  const about = explanation.kind === 'client-error' ? explanation.error.about : undefined;
  if (about === 'config' || about === 'no-command' || about === 'not-approved') return ['mcp-doctor status'];
  return server && about !== 'remote' && about !== 'sign-in'
    ? [shellLine(['mcp-doctor', 'check', nameWord(server)])]
    : [
        'mcp-doctor check              for the servers in your configs',
        'mcp-doctor check -- COMMAND   for one command',
      ];
}
