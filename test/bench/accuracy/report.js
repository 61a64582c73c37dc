import { KINDS } from './plan.js';

const GRADES = {
  right: 'named the cause',
  located: 'gave the error and its line',
  unsure: 'could not tell',
  wrong: 'wrong',
};
const count = (rows, field, value) => rows.filter((row) => row[field] === value).length;
const share = (part, whole) => (whole === 0 ? '-' : `${part} (${Math.round((100 * part) / whole)}%)`);
const place = ({ file, line }) => `${file}:${line}`;

/** Gives the score as a Markdown table, which reads well in a terminal too. */
export function score(rows) {
  const faults = rows.filter((row) => row.kind !== 'healthy');
  const groups = KINDS.map((kind) => [kind, faults.filter((row) => row.kind === kind)]);
  const header = [
    'Fault',
    'Cases',
    'Named the cause',
    'Error and line',
    'Could not tell',
    'Wrong',
    'Fix names it',
    'Line found',
    'Wrong line',
    'Cured',
  ];
  const body = [...groups, ['behind npx or uvx', faults.filter((row) => row.isLaunched)], ['all', faults]]
    .filter(([, group]) => group.length > 0)
    .map(scoreGroup);
  const healthy = rows.filter((row) => row.kind === 'healthy');
  const alarms = `False alarms: ${count(healthy, 'grade', 'wrong')} of ${healthy.length} healthy servers.`;
  return `${table([header, ...body])}\n\n${alarms}`;
}

function scoreGroup([name, rows]) {
  const located = rows.filter((row) => row.at).length;
  return [
    name,
    String(rows.length),
    ...Object.keys(GRADES).map((grade) => share(count(rows, 'grade', grade), rows.length)),
    share(count(rows, 'isNamedInFix', true), rows.filter((row) => row.isNamedInFix !== undefined).length),
    share(count(rows, 'line', 'found'), located),
    share(count(rows, 'line', 'wrong'), located),
    share(count(rows, 'cure', 'cured'), rows.filter((row) => row.cure).length),
  ];
}

function table(rows) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const line = (row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`;
  return [rows[0], widths.map((width) => '-'.repeat(width)), ...rows.slice(1)].map(line).join('\n');
}

const title = (row) => [row.server, row.kind, row.at && place(row.at), row.detail].filter(Boolean).join('  ');
const outcome = (row) =>
  [
    GRADES[row.grade],
    row.code,
    row.isNamedInFix === false && 'fix does not name it',
    row.line && `line: ${row.line}`,
    row.cure,
  ]
    .filter(Boolean)
    .join(', ');
const isMiss = (row) =>
  !['right', 'located'].includes(row.grade) ||
  row.isNamedInFix === false ||
  (row.line ?? 'found') !== 'found' ||
  (row.cure ?? 'cured') !== 'cured';

export function misses(rows) {
  const describe = (row) => {
    const fields = {
      Judged: outcome(row),
      Summary: row.summary,
      Fix: row.fix,
      Line: row.location && place(row.location),
    };
    const lines = Object.entries(fields).filter(([, text]) => text);
    return [title(row), ...lines.map(([label, text]) => `  ${label.padEnd(8)} ${text}`)].join('\n');
  };
  return rows.filter(isMiss).map(describe).join('\n\n');
}

/** Lists the cases that both runs have, and that they judge differently. */
export function changes(before, after) {
  const earlier = new Map(before.map((row) => [title(row), row]));
  const shared = after.filter((row) => earlier.has(title(row)));
  const changed = shared.filter((row) => outcome(row) !== outcome(earlier.get(title(row))));
  const describe = (row) => `${title(row)}\n  was  ${outcome(earlier.get(title(row)))}\n  now  ${outcome(row)}`;
  return [`${changed.length} of ${shared.length} shared cases changed.`, ...changed.map(describe)].join('\n\n');
}
