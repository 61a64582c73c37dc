import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join, normalize } from 'node:path';

const BUILD_FOLDERS = new Set(['dist', 'build', 'out']);

/** Copies a server's own code as if the user had written it, and gives the command that starts the copy. */
export const copyCode = (server, project) => (server.registry === 'npm' ? copyNode : copyPython)(server, project);

/** The published JavaScript becomes the source: nothing is left that marks it as the output of a build. */
function copyNode(server, project) {
  const isKept = (path) => !/\.(map|[cm]?ts)$|^tsconfig.*\.json$|^node_modules$/.test(basename(path));
  cpSync(server.code, project, { recursive: true, filter: isKept });
  const manifest = join(project, 'package.json');
  writeFileSync(manifest, JSON.stringify({ ...JSON.parse(readFileSync(manifest, 'utf8')), scripts: {} }, null, 2));
  const main = normalize(server.main).split('/');
  if (BUILD_FOLDERS.has(main[0])) {
    cpSync(join(project, main[0]), join(project, 'src'), { recursive: true });
    rmSync(join(project, main[0]), { recursive: true });
    writeFileSync(manifest, readFileSync(manifest, 'utf8').replaceAll(`${main[0]}/`, 'src/'));
    main[0] = 'src';
  }
  for (const file of sourceFiles(project)) {
    const text = readFileSync(join(project, file), 'utf8');
    writeFileSync(join(project, file), text.replace(/^\/\/# sourceMappingURL=.*$/gm, ''));
  }
  symlinkSync(join(server.folder, 'node_modules'), join(project, 'node_modules'));
  return ['node', join(project, ...main)];
}

/** Python looks in the script's folder first, so the copy hides the installed package. */
function copyPython(server, project) {
  const [module, callable] = server.main.split(':');
  const [top] = module.split('.');
  const name = existsSync(join(server.code, top)) ? top : `${top}.py`;
  const filter = (path) => basename(path) !== '__pycache__';
  cpSync(join(server.code, name), join(project, name), { recursive: true, filter });
  const script = `import sys\n\nfrom ${module} import ${callable.split('.')[0]}\n\nsys.exit(${callable}())\n`;
  writeFileSync(join(project, 'start.py'), script);
  writeFileSync(join(project, 'pyproject.toml'), `[project]\nname = "app"\nversion = "${server.version}"\n`);
  return [join(server.folder, 'bin/python'), join(project, 'start.py')];
}

/** Lists the project's code, without following the link to its dependencies. */
export function sourceFiles(project, folder = '') {
  return readdirSync(join(project, folder), { withFileTypes: true }).flatMap((item) => {
    const path = join(folder, item.name);
    if (item.isDirectory()) return sourceFiles(project, path);
    return /\.([cm]?js|py)$/.test(item.name) ? [path] : [];
  });
}
