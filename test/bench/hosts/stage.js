import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { merged, textOf } from './formats.js';

const TERMINAL = { TRIAL_SET: 'set', TRIAL_EMPTY: '', TRIAL_TOKEN: 'token' };

/** A scratch home and project, which a scene fills with entries. Each name of an entry is one trial. */
export class Stage {
  names = new Set();
  files = new Map();
  rewrites = new Map();
  isRepository = true;
  isWorktree = false;

  constructor(host, root) {
    this.host = host;
    this.root = root;
    this.home = join(root, 'home');
    this.folder = join(root, 'work/project');
    this.recorder = join(root, 'recorder.mjs');
    this.cwd = this.folder;
    this.trusted = this.folder;
    this.env = { HOME: this.home, TMPDIR: join(root, 'tmp'), ...TERMINAL };
    this.user = join(this.home, host.userFile);
    this.project = join(this.folder, host.projectFile);
  }

  put(path, content) {
    this.files.set(path, merged(this.files.get(path), content));
  }

  putAtHome(files = {}) {
    for (const [path, content] of Object.entries(files)) this.put(join(this.home, path), content);
  }

  /** Adds an entry that starts the recorder, as its host spells one. `fields` are written as they are. */
  add(file, name, { command = 'node', args = [], env, fields, key = this.host.key } = {}) {
    const { launch, envField } = this.host;
    this.names.add(name);
    const entry = { ...launch(command, [this.recorder, name, ...args]), [envField]: env, ...fields };
    this.put(file, { [key]: { [name]: entry } });
  }

  write() {
    for (const folder of [this.home, this.env.TMPDIR, join(this.folder, 'sub')]) mkdirSync(folder, { recursive: true });
    if (this.isRepository) this.git('init');
    if (this.isWorktree) {
      this.git('-c', 'user.name=Trial', '-c', 'user.email=trial@example.com', 'commit', '--allow-empty', '-m', 'Start');
      this.git('worktree', 'add', this.cwd);
    }
    this.putAtHome(this.host.trust?.(this.trusted));
    for (const [path, content] of this.files) {
      const text = textOf(path, content);
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, this.rewrites.get(path)?.(text) ?? text);
    }
    copyFileSync(join(import.meta.dirname, 'recorder.mjs'), this.recorder);
    writeFileSync(join(this.root, 'starts.jsonl'), '');
  }

  /** The first handshake of each entry, by its name. */
  starts() {
    const text = readFileSync(join(this.root, 'starts.jsonl'), 'utf8').replaceAll(this.root, 'ROOT');
    const starts = text.split('\n').flatMap((line) => (line ? [JSON.parse(line)] : []));
    return new Map(starts.toReversed().map(({ id, pid: _, ...start }) => [id, start]));
  }

  git(...args) {
    execFileSync('git', args, { cwd: this.folder, env: { ...this.env, PATH: process.env.PATH }, stdio: 'ignore' });
  }
}
