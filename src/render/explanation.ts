import chalk from 'chalk';
import type { Explanation } from '../logs/explanation.js';
import { capitalize } from '../text/format.js';
import { nameWord, shellLine } from '../text/shell.js';
import { visible } from '../text/visible.js';
import { LABEL_COLUMNS, labelled, labelledLines, paragraphs, wrapText } from './layout.js';
import type { View } from './report.js';
import { causeBlocks } from './text.js';

/** `server` is the one that the text names. */
export function renderExplanation(explanation: Explanation, { width, isTerminal }: View, server?: string): string {
  const title = (text: string): string[] => (isTerminal ? wrapText(chalk.bold(visible(text)), width) : [visible(text)]);
  const next = labelledLines('Run next', nextCommands(explanation, server));
  switch (explanation.kind) {
    case 'term': {
      const { term, meaning, fix } = explanation;
      return paragraphs(title(`${term}: ${meaning}`), [...(fix ? labelled('Fix', fix, width) : []), ...next]);
    }
    case 'cause': {
      const { cause } = explanation;
      return paragraphs(title(`${capitalize(cause.headline)} [${cause.code}]`), ...causeBlocks(cause, width), [
        ...labelled('Fix', cause.fix.text, width),
        ...next,
      ]);
    }
    case 'client-error': {
      const { error, printed, program } = explanation;
      const bullets = error.causes.flatMap((cause) =>
        wrapText(cause, width - LABEL_COLUMNS - 4).map((line, at) => `${at === 0 ? '•' : ' '} ${line}`),
      );
      return paragraphs(
        title(capitalize(program ? `${error.headline} ${program}` : error.headline)),
        [
          ...labelled('It means', error.means, width),
          ...(printed ? labelled('Look for', `Code that prints text starting with "${printed}"`, width) : []),
          ...labelled('Does not mean', error.doesNotMean, width),
        ],
        labelledLines('Which cause?', bullets),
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
