import type { Finding } from '../model/finding.js';
import { shortenHome } from '../text/format.js';
import { shellWord } from '../text/shell.js';
import { visible, visibleLines } from '../text/visible.js';
import {
  besideCause,
  causeOf,
  factsOf,
  notesOf,
  placeOf,
  roleLabel,
  serverLabel,
  titleOf,
  versionsLabel,
  whenLabel,
} from './phrases.js';
import type { DiagnosedRun, Report, View } from './report.js';

/** Text for a bug report to the server's author. */
export function renderMarkdown(report: Report, { home }: View): string {
  const writer = new MarkdownWriter(home);
  const notes = notesOf(report);
  const list = notes.map((note) => `- ${writer.prose(note)}`).join('\n');
  return `${[...report.runs.flatMap((run) => writer.run(run)), list].filter(Boolean).join('\n\n')}\n`;
}

class MarkdownWriter {
  constructor(private readonly home: string) {}

  run(run: DiagnosedRun): string[] {
    const { diagnosis, checkFlags = [] } = run;
    const { stderrTail, command, cwd } = diagnosis;
    const cause = causeOf(diagnosis);
    const words = [
      'mcp-doctor',
      'check',
      ...checkFlags,
      ...(/^https?:/.test(command[0] ?? '') ? ['--url'] : ['--']),
      ...command,
    ];
    const versions = [serverLabel(diagnosis), versionsLabel(diagnosis)].filter(Boolean).join('; ');
    return [
      `## ${this.prose(titleOf(run))}`,
      `**Verdict:** \`${run.diagnosis.verdict}\`${cause ? ` (\`${cause.code}\`)` : ''}`,
      ...(cause ? [this.prose(cause.message), ...this.evidence(cause)] : []),
      ...factsOf(run).map(([label, text]) => `**${label}:** ${this.prose(text)}`),
      ...besideCause(diagnosis).flatMap((finding) => [
        `**${roleLabel(finding)}:** ${this.prose(finding.message)}`,
        ...this.evidence(finding),
      ]),
      ...(stderrTail.length > 0 ? ['### The end of stderr', this.block(stderrTail.join('\n'))] : []),
      '### To reproduce',
      ...(whenLabel(run.diagnosis)
        ? ['It failed only after the earlier calls. This command makes none of those, so it may not fail alike.']
        : []),
      fenced(`cd ${this.word(cwd)}\n${words.map((word) => this.word(word)).join(' ')}`, 'sh'),
      `**Versions:** ${this.prose(versions)}`,
    ];
  }

  /** Escapes what Markdown would act on, and what a site such as GitHub would turn into a link or a mention. */
  prose(text: string): string {
    return visible(shortenHome(text, this.home))
      .replace(/[\\`*_[\]<>|~&#$!]|:(?=\/\/)|(?<=www)\.|^[-+=]/g, '\\$&')
      .replaceAll('@', '@<!---->');
  }

  private evidence({ evidence, exhibit, location }: Finding): string[] {
    return [
      ...(evidence && exhibit ? [`${this.prose(exhibit.label)}:`] : []),
      ...(evidence ? [this.block(evidence)] : []),
      ...(location ? [`At ${this.prose(placeOf(location))}`] : []),
      ...(location?.source ? [this.block(location.source)] : []),
    ];
  }

  private block(text: string): string {
    return fenced(shortenHome(text, this.home), 'text');
  }

  /** A shell expands `~` only outside quotes, and only at the start of a word. */
  private word(word: string): string {
    if (shortenHome(word, this.home) === word) return shellWord(word);
    const [first, ...rest] = word.split(this.home);
    const quoted = (part = ''): string => part && shellWord(part);
    if (first === '' && rest.length === 1) return rest[0] ? `~/${quoted(rest[0].slice(1))}` : '~';
    return [first, ...rest].map(quoted).join('"$HOME"');
  }
}

function fenced(text: string, language: string): string {
  const longestRun = Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  return `${fence}${language}\n${visibleLines(text)}\n${fence}`;
}
