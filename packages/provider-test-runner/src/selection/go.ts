import { dirname, join, posix } from 'node:path';
import { ancestors, realPath, relativePath, slashed } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import { has } from '../paths.js';
import type { Selection } from '../runners/runner.js';

interface GoPackage {
  path: string;
  dir: string;
  /** All that its code imports, however indirectly. */
  dependencies: string[];
  testImports: string[];
  tests: string[];
}

const list = (...fields: string[]): string => fields.map((field) => `{{join .${field} "|"}}`).join('|');

/** For `go list -f`. */
export const PACKAGE_FORMAT = [
  '{{.ImportPath}}',
  '{{.Dir}}',
  list('Imports', 'Deps'),
  list('TestImports', 'XTestImports'),
  list('TestGoFiles', 'XTestGoFiles'),
].join('\t');

export function parsePackages(text: string): GoPackage[] {
  return text.split(/\r?\n/).flatMap((line) => {
    const [path, dir, ...lists] = line.split('\t');
    const [dependencies = [], testImports = [], tests = []] = lists.map((each) => each.split('|').filter(Boolean));
    return path && dir ? { path, dir: realPath(dir), dependencies, testImports, tests } : [];
  });
}

/** The packages that hold the changed files, and those whose code or tests import them. */
export function relatedPackages(
  root: string,
  packages: readonly GoPackage[],
  changed: Selection,
): readonly GoPackage[] {
  if (changed === 'all') return packages;
  const dirs = new Set(packages.map(({ dir }) => dir));
  // Test data and embedded files belong to the nearest package above them.
  const ownerOf = (file: string): string => {
    const isCode = file.endsWith('.go') && !slashed(file).includes('/testdata/');
    const dir = isCode ? undefined : ancestors(dirname(file), root).find((each) => dirs.has(each));
    const home = ancestors(dirname(file), root).find((each) => has(each, 'go.mod')) ?? root;
    const module = /^module[ \t]+"?([^\s"]+)/m.exec(readText(join(home, 'go.mod')))?.[1] ?? '';
    return posix.join(module, relativePath(home, dir ?? dirname(file)));
  };
  const touched = new Set(changed.map(ownerOf));
  const edited = new Set(changed.filter((file) => !file.endsWith('_test.go')).map(ownerOf));
  const dependents = packages.filter(({ dependencies }) => dependencies.some((path) => edited.has(path)));
  const affected = new Set([...edited, ...dependents.map(({ path }) => path)]);
  return packages.filter(
    ({ path, testImports }) =>
      touched.has(path) || affected.has(path) || testImports.some((each) => affected.has(each)),
  );
}
