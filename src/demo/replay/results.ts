import chalk from 'chalk';
import { serverJson, toJson } from '../../render/json.js';
import { fit, pad, paragraphs, statusMark, table, wrapText } from '../../render/layout.js';
import type { View } from '../../render/report.js';
import { renderRun } from '../../render/text.js';
import { plural } from '../../text/format.js';
import { visible } from '../../text/visible.js';
import type { Played } from './play.js';
import type { Python } from './python.js';
import type { Scenario } from './scenarios.js';

const NAME_COLUMNS = 14;
const VERDICT_COLUMNS = 18;

export function renderScenarioList(scenarios: Scenario[], { width }: View): string {
  return paragraphs(table([['Scenario', 'The server'], ...scenarios.map(({ name, does }) => [name, does])], width));
}

export function renderReplay(played: Played[], python: Python | undefined, view: View): string {
  const surprises = played.filter(({ asExpected }) => !asExpected).length;
  const count = plural(played.length, 'scenario');
  const answer = surprises === 0 ? `${count} went as expected` : `${surprises} of ${count} did not go as expected`;
  const setUp = `Client: the TypeScript SDK 1.x.${python ? ` Server: Python ${python.version} with ${python.runsOn}.` : ''}`;
  const middle = view.width - NAME_COLUMNS - VERDICT_COLUMNS - 2;
  const heading = `  ${pad('Scenario', NAME_COLUMNS)}${pad('What the server did, and the client got', middle)}Verdict`;
  const [only] = played;
  const summary = paragraphs(
    [`${statusMark(surprises === 0)} ${chalk.bold(answer)}`, ...wrapText(chalk.dim(visible(setUp)), view.width, 2)],
    [chalk.dim(heading), ...played.flatMap((one) => rows(one, middle, view.width))],
    played.length > 1 ? ["For one scenario's report and its line of code: mcp-doctor replay noeol"] : [],
  );
  return only && played.length === 1 ? `${summary}\n${renderRun(only.run, view)}` : summary;
}

export function renderReplayJson(played: Played[], python: Python | undefined): string {
  const scenarios = played.map(({ scenario: { name, does }, expected, client, run, asExpected }) => ({
    name,
    does,
    asExpected,
    expected,
    client,
    verdict: run.diagnosis.verdict,
    report: serverJson(run.diagnosis),
  }));
  return toJson({ schemaVersion: 1, python: python ?? null, scenarios });
}

function rows(
  { scenario, expected, client, run: { diagnosis }, asExpected }: Played,
  middle: number,
  width: number,
): string[] {
  const hasWarning = diagnosis.verdict === 'healthy' && diagnosis.findings.length > 0;
  const detail = (text: string): string => ' '.repeat(NAME_COLUMNS + 2) + fit(visible(text), width - NAME_COLUMNS - 2);
  const wanted = `expected ${expected.parseError ? 'a parse error, ' : ''}${expected.gets} and ${expected.verdict}`;
  return [
    `${statusMark(asExpected)} ${pad(chalk.bold(scenario.name), NAME_COLUMNS)}${pad(scenario.does, middle)}${diagnosis.verdict}${hasWarning ? ', warning' : ''}`,
    ...(client.parseError ? [chalk.yellow(detail(`→ ${client.parseError}`))] : []),
    (typeof client.gets === 'number' ? chalk.red : chalk.green)(detail(`→ ${client.words}`)),
    ...(asExpected ? [] : [chalk.red(detail(wanted))]),
  ];
}
