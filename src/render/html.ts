import type { Excerpt } from '../model/events.js';
import type { Finding } from '../model/finding.js';
import { clip, plural } from '../text/format.js';
import { shellLine } from '../text/shell.js';
import { visible } from '../text/visible.js';
import { STYLE } from './html-style.js';
import { escapeMarkup as html } from './markup.js';
import {
  besideCause,
  causeOf,
  factsOf,
  notesOf,
  placeOf,
  repairCommand,
  roleLabel,
  titleOf,
  versionsLabel,
} from './phrases.js';
import { type DiagnosedRun, hasFailed, type Report } from './report.js';
import { stepsOf, type TimelineStep } from './steps.js';

/** Rows come in groups that the browser lays out only when they scroll into view. */
const ROWS_PER_GROUP = 100;
/** Of a longer run, the page shows this many rows from each end, and every lost message. */
const ROWS_AT_EACH_END = 12_500;
const PAYLOAD_CHARACTERS = 300;

/** One page that needs no script and makes no request. */
export function renderHtml(report: Report): string {
  const failedFirst = report.runs.toSorted((a, b) => Number(hasFailed(b)) - Number(hasFailed(a)));
  const notes = notesOf(report);
  const title = failedFirst.map((run) => `${run.diagnosis.name}: ${run.diagnosis.verdict}`).join(', ');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${html(title || 'mcp-doctor')}</title>
<style>${STYLE}</style>
</head>
<body>
${failedFirst.map(article).join('\n')}
${notes.map((note) => `<p class="quiet">${html(note)}</p>`).join('\n')}
</body>
</html>
`;
}

function article(run: DiagnosedRun, index: number): string {
  const { diagnosis } = run;
  const cause = causeOf(diagnosis);
  const repair = repairCommand(run);
  const entry = (label: string, content: string): string => `<dt>${label}</dt><dd>${content}</dd>`;
  const facts = [
    ...factsOf(run).map(([label, text]) => entry(label, html(text))),
    repair ? entry('Until then', `<code>${html(repair)}</code>`) : '',
    ...besideCause(diagnosis).map((finding) => entry(roleLabel(finding), html(finding.message) + evidence(finding))),
    entry('Command', `<code>${html(shellLine(diagnosis.command))}</code>`),
  ];
  return `<article class="${hasFailed(run) ? 'bad' : 'good'}">
<p class="verdict">${html(run.diagnosis.verdict)}</p>
<h1>${html(visible(titleOf(run)))}</h1>
${cause ? `<p>${html(cause.message)}</p>${evidence(cause)}` : ''}
<dl>${facts.join('')}</dl>
${diagram(stepsOf(run.events, diagnosis.isRepairing), `lost-${index}`)}
<p class="quiet">${html(versionsLabel(diagnosis))}</p>
</article>`;
}

function evidence({ exhibit, evidence: text, location }: Finding): string {
  const figure = (caption: string, content: string): string =>
    `<figure><figcaption>${html(caption)}</figcaption>${content && `<pre>${content}</pre>`}</figure>`;
  const label = [exhibit?.label, exhibit?.note && `marked: ${exhibit.note}`].filter(Boolean).join('; ');
  return [
    text && figure(label, exhibit?.marked ? marked(exhibit) : html(text)),
    location ? figure(placeOf(location), html(location.source ?? '')) : '',
  ].join('');
}

function marked({ before, marked: fault, after }: Excerpt): string {
  const show = (text: string): string => html(visible(clip(text, PAYLOAD_CHARACTERS)));
  return `${show(before)}${fault && `<mark>${show(fault)}</mark>`}${show(after)}`;
}

function diagram(all: TimelineStep[], anchor: string): string {
  const steps = abridge(all);
  const firstLost = steps.find(({ kind }) => kind === 'lost');
  const rows = steps.map((step) => row(step, step === firstLost ? anchor : undefined));
  const groups: string[] = [];
  for (let at = 0; at < rows.length; at += ROWS_PER_GROUP) {
    groups.push(`<div class="${at === 0 ? 'first' : 'group'}">${rows.slice(at, at + ROWS_PER_GROUP).join('\n')}</div>`);
  }
  const jump = firstLost ? ` <a href="#${anchor}">Go to the lost message</a>` : '';
  return `<h2>What happened${jump}</h2>
<div class="lanes"><span>time</span><b><span>client</span><span>server</span></b><b>stderr</b></div>
<div class="sequence">${groups.join('\n')}</div>`;
}

function abridge(steps: TimelineStep[]): TimelineStep[] {
  if (steps.length <= 2 * ROWS_AT_EACH_END) return steps;
  const middle = steps.slice(ROWS_AT_EACH_END, -ROWS_AT_EACH_END);
  const lost = middle.filter(({ kind }) => kind === 'lost').slice(0, ROWS_PER_GROUP);
  const gap: TimelineStep = {
    t: middle[0]?.t ?? 0,
    kind: 'note',
    text: `${plural(middle.length - lost.length, 'row')} left out`,
  };
  return [...steps.slice(0, ROWS_AT_EACH_END), gap, ...lost, ...steps.slice(-ROWS_AT_EACH_END)];
}

function row({ t, kind, text, detail, excerpt }: TimelineStep, id: string | undefined): string {
  const badge = kind === 'lost' || kind === 'repaired' || kind === 'stray' ? `<b>${kind}</b> ` : '';
  const label = `${badge}${html(visible(text))}${detail ? ` <small>${html(detail)}</small>` : ''}`;
  const bytes = excerpt ? `<code>${marked(excerpt)}</code>` : '';
  return `<div class="row ${kind}"${id ? ` id="${id}"` : ''}><time>${(t / 1000).toFixed(3)}</time><p>${label}${bytes}</p></div>`;
}
