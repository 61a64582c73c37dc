// What people write in an entry. Each is given as the options of `Stage.add`.

const REFERENCES = {
  braced: (name) => `\${${name}}`,
  bare: (name) => `$${name}`,
  default: (name) => `\${${name}:-fallback}`,
  editor: (name) => `\${env:${name}}`,
  opencode: (name) => `{env:${name}}`,
};

/** Every way to refer to a variable, for one that is set, empty or unset, in an argument or in a variable. */
export const VARIABLES = Object.entries(REFERENCES).flatMap(([syntax, refer]) =>
  ['set', 'empty', 'unset'].flatMap((state) => {
    const text = `a-${refer(`TRIAL_${state.toUpperCase()}`)}-z`;
    return [
      [`${syntax}-${state}-in-args`, { args: [text] }],
      [`${syntax}-${state}-in-env`, { env: { TRIAL_VALUE: text } }],
    ];
  }),
);

/** These are of the right types, so they can share one file. */
export const fieldsFor = ({ folder }) => [
  ['cwd-absolute', { fields: { cwd: `${folder}/sub` } }],
  ['cwd-relative', { fields: { cwd: 'sub' } }],
  ['cwd-tilde', { fields: { cwd: '~' } }],
  ['cwd-missing', { fields: { cwd: `${folder}/missing` } }],
  ['disabled-true', { fields: { disabled: true } }],
  ['enabled-false', { fields: { enabled: false } }],
  ['unknown-field', { fields: { autoApprove: [] } }],
  ['tilde-in-args', { args: ['~/notes'] }],
  ['spaces-and-quotes', { args: ['two words', '"quoted"', ''] }],
  ['workspace-folder', { args: ['${workspaceFolder}'] }],
  ['command-with-option', { command: 'node --no-warnings' }],
  ['command-missing', { command: 'no-such-program' }],
  ['secret-passed-on', { env: { TRIAL_TOKEN: '${TRIAL_TOKEN}' } }],
  ['inherited-replaced', { env: { TRIAL_SET: ' replaced ' } }],
  ['start-up-variable', { env: { PYTHONSTARTUP: 'start.py' } }],
  ['listed-variable', { fields: { env_vars: ['TRIAL_SET'] } }],
  ['name with spaces', {}],
  ['name.with.dots', {}],
  ['workspace', {}],
];

/** A host may refuse a whole file for one of these, so each gets a start of its own. */
export const mistakesFor = ({ timeoutField = 'timeout', envField }) => [
  ['number-in-env', { env: { TRIAL_VALUE: 80 } }],
  ['boolean-in-env', { env: { TRIAL_VALUE: true } }],
  ['env-is-list', { env: ['TRIAL_VALUE=1'] }],
  ['number-in-args', { args: [80] }],
  ['timeout-is-text', { fields: { [timeoutField]: '20000' } }],
  ['enabled-is-text', { fields: { enabled: 'false' } }],
  ['type-stdio', { fields: { type: 'stdio' } }],
  ['type-local', { fields: { type: 'local' } }],
  ['type-in-capitals', { fields: { type: 'STDIO' } }],
  ['no-command', { fields: { command: undefined } }],
  ['other-env-field', { fields: { [envField === 'env' ? 'environment' : 'env']: { TRIAL_VALUE: 'x' } } }],
];
