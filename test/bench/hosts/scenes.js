import { dirname, join } from 'node:path';
import { pick, shuffled } from '../accuracy/random.js';
import { fieldsFor, mistakesFor, VARIABLES } from './entries.js';

// A scene arranges the files for one start of a host.

const DRAWN = { variables: 14, mistakes: 4, syntax: 2, layouts: 3 };

const SYNTAX = {
  comment: (text) => `${text.startsWith('{') ? '//' : '#'} My servers.\n${text}`,
  'byte-order-mark': (text) => `\ufeff${text}`,
  'trailing-comma': (text) => text.replace(/"(\s*\])/, '",$1'),
  'cut-short': (text) => text.trimEnd().slice(0, -1),
  'other-key': (text) => text.replace(/\b(?:mcpServers|mcp_servers|mcp)\b/g, 'servers'),
};

const LAYOUTS = {
  untrusted(stage) {
    stage.trusted = join(stage.root, 'elsewhere');
    inEachFile(stage);
  },
  'below-repository': belowProject,
  'below-plain-folder'(stage) {
    stage.isRepository = false;
    belowProject(stage);
  },
  worktree(stage) {
    stage.isWorktree = true;
    stage.cwd = join(stage.root, 'work/linked');
    inEachFile(stage);
    stage.add(join(stage.cwd, stage.host.projectFile), 'of-worktree');
  },
  'allow-list'(stage) {
    inEachFile(stage);
    stage.putAtHome(stage.host.allow?.('of-project'));
  },
};

function inEachFile(stage) {
  stage.add(stage.user, 'of-user');
  stage.add(stage.project, 'of-project');
}

function belowProject(stage) {
  const { folder, host } = stage;
  stage.cwd = join(folder, 'sub');
  inEachFile(stage);
  stage.add(join(stage.cwd, host.projectFile), 'of-subfolder');
  stage.add(join(dirname(folder), host.projectFile), 'of-parent');
}

function namesakes(stage) {
  stage.add(stage.user, 'in-both', { args: ['user'], env: { TRIAL_USER: 'user', TRIAL_VALUE: 'user' } });
  stage.add(stage.project, 'in-both', { args: ['project'], env: { TRIAL_VALUE: 'project' } });
  stage.add(stage.user, 'off-in-project');
  stage.add(stage.project, 'off-in-project', { fields: { enabled: false, disabled: true } });
  if (!stage.host.block) return;
  stage.add(stage.user, 'blocked');
  stage.putAtHome(stage.host.block('blocked'));
}

function loadedVariables(stage, hasProjectFile) {
  const env = { TRIAL_LOADED: 'user', TRIAL_SET: 'user' };
  stage.putAtHome(stage.host.variables?.(env));
  if (hasProjectFile) stage.put(join(stage.folder, '.env'), { TRIAL_LOADED: 'project' });
  stage.add(stage.user, 'inherits');
  stage.add(stage.user, 'refers', { args: ['${TRIAL_LOADED}', '{env:TRIAL_LOADED}', '${TRIAL_SET}'] });
  stage.add(stage.user, 'lists', { fields: { env_vars: Object.keys(env) } });
}

/** The scenes that a seed draws for a host, as pairs of a name and a function that arranges a stage. */
export function scenesFor(host, seed) {
  const draw = (kind, items) => shuffled(items, seed, host.id, kind).slice(0, DRAWN[kind]);
  const scopeOf = (name) => pick(['user', 'project'], seed, host.id, name);
  const sharing = (entriesFor) => (stage) => {
    for (const [name, options] of entriesFor(stage)) stage.add(stage[scopeOf(name)], name, options);
  };
  const mistake = ([name, options]) => [
    `${name} in ${scopeOf(name)} file`,
    (stage) => {
      inEachFile(stage);
      stage.add(stage[scopeOf(name)], name, options);
    },
  ];
  const syntax = ([name, rewrite]) => [
    `${name} in ${scopeOf(name)} file`,
    (stage) => {
      inEachFile(stage);
      stage.rewrites.set(stage[scopeOf(name)], rewrite);
    },
  ];
  const layouts = Object.entries(LAYOUTS).filter(([name]) => name !== 'allow-list' || host.allow);
  return [
    ['variables', sharing(() => draw('variables', VARIABLES))],
    ['fields', sharing(fieldsFor)],
    ['namesakes', namesakes],
    ['loaded variables', (stage) => loadedVariables(stage, pick([true, false], seed, host.id, '.env'))],
    ...draw('layouts', layouts),
    ...draw('mistakes', mistakesFor(host)).map(mistake),
    ...draw('syntax', Object.entries(SYNTAX)).map(syntax),
  ];
}

/** If a host does not start this entry, it is not being run properly, and its silence would prove nothing. */
export const control = (stage) => stage.add(stage.user, 'control');
