import { isAbsolute, relative, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { RULES } from '../diagnose/rules/index.js';
import type { Finding } from '../model/finding.js';
import { visibleLines } from '../text/visible.js';
import { toJson } from './json.js';
import { earlierRunOf } from './phrases.js';
import type { DiagnosedRun, Report } from './report.js';

/** SARIF 2.1.0, with paths relative to the repository, so that a code host can mark the line. */
export function renderSarif({ runs, problems = [], repository }: Report): string {
  const codes = [...new Set(runs.flatMap(({ diagnosis }) => diagnosis.findings.map(({ code }) => code)))];
  const rules = codes.map((id) => ({
    id,
    shortDescription: { text: RULES.get(id)?.meaning },
    help: { text: RULES.get(id)?.remedy },
  }));
  const results = runs.flatMap((run) =>
    run.diagnosis.findings.map((finding) => ({
      ...resultOf(finding, run, repository ?? run.diagnosis.cwd),
      ruleIndex: codes.indexOf(finding.code),
    })),
  );
  const toolExecutionNotifications = [
    ...problems.map((text) => ({ level: 'error', message: { text: plain(text) } })),
    ...runs
      .flatMap((run) => earlierRunOf(run) ?? [])
      .map((text) => ({ level: 'note', message: { text: plain(text) } })),
  ];
  return toJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'mcp-doctor', version: runs[0]?.diagnosis.versions.mcpDoctor, rules } },
        invocations: [{ executionSuccessful: problems.length === 0, toolExecutionNotifications }],
        results,
      },
    ],
  });
}

function resultOf(finding: Finding, { diagnosis, config, isStrict }: DiagnosedRun, root: string): object {
  const { code, role, message, evidence, fix, location } = finding;
  // Code hosts drop a result that has no place, so one with no line marks what started the server.
  const { file, line = 1 } = location ?? { file: config?.file ?? diagnosis.script };
  return {
    ruleId: code,
    level: finding.isWaived ? 'note' : role === 'cause' || isStrict ? 'error' : 'warning',
    message: {
      text: plain(
        `${diagnosis.name}: ${role === 'cause' ? diagnosis.summary : message}\n${evidence}\nFix: ${fix.text}`,
      ),
    },
    locations: file
      ? [
          {
            physicalLocation: {
              artifactLocation: { uri: uriOf(resolve(diagnosis.cwd, file), root) },
              region: { startLine: line },
            },
          },
        ]
      : [],
  };
}

function uriOf(path: string, root: string): string {
  const inside = relative(root, path);
  return inside.startsWith('..') || isAbsolute(inside)
    ? pathToFileURL(path).href
    : inside.split(/[/\\]/).map(encodeURIComponent).join('/');
}

/** In a SARIF message, brackets make a link and braces a placeholder. */
function plain(text: string): string {
  return visibleLines(text)
    .replace(/[[\]\\]/g, '\\$&')
    .replace(/[{}]/g, '$&$&');
}
