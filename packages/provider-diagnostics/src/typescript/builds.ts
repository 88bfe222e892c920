import { existsSync, lstatSync, readdirSync, rmSync, utimesSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { installedAt, packageManagerOf, readManifest, scriptEnv } from '@prebrief/kit/packages';
import { ancestors, isInside, isStale, realPath, relativePath } from '@prebrief/kit/paths';
import { throughShell } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { isShipped, packageOf, SCRIPT } from '../imports.js';
import { type Diagnostic, NotChecked, type Place, type Report, type Scene } from '../job.js';
import { run } from '../program.js';
import type { Compiled } from './compiler.js';

const OUTPUT_FOLDER = /^(?:dist|build|out|lib|es|esm|cjs|types)\b/;
const UNRESOLVED = /^TS(?:2307|7016|6305)$/;
const NOT_EXPORTED = /^TS(?:2305|2724|2614)$/;

/** Another package of the workspace, which a project sees through what its build wrote. */
export interface Built {
  dir: string;
  name: string;
  /** Its sources that the turn changed. */
  edited: string[];
  /** `foreign` is the main checkout's build, seen from a worktree. */
  state: 'fresh' | 'stale' | 'missing' | 'foreign';
}

const mentions = (text: string, name: string): boolean =>
  new RegExp(`["']${name.replace(/\W/g, '\\$&')}["'/]`).test(text);

/** The built packages behind a compilation. `own` are the folders that it reads as source, or builds itself. */
export function builtPackages({ found, loaded }: Compiled, own: readonly string[], scene: Scene): Built[] {
  const { root, mainRoot } = scene.tree;
  const kept = new Set(scene.files);
  const ownPackages = new Set(own.map((dir) => packageOf(dir, root)));
  const inTree = (path: string): string =>
    mainRoot && !isInside(root, path) && isInside(mainRoot, path) ? join(root, relative(mainRoot, path)) : path;
  const byPackage = new Map<string, string[]>();
  const homes = new Map([...new Set(loaded.map(dirname))].map((dir) => [dir, packageOf(inTree(dir), root)]));
  for (const file of loaded) {
    const home = homes.get(dirname(file));
    if (home && !byPackage.get(home)?.push(file)) byPackage.set(home, [file]);
  }
  for (const { file, rule = '', message } of found) {
    const name = UNRESOLVED.test(rule) && message.match(/module '((?:@[^/']+\/)?[^./'][^/']*)/)?.[1];
    const link = name && installedAt(name, dirname(file));
    const home = link && inTree(realPath(link));
    if (home && kept.has(join(home, 'package.json')) && !byPackage.has(home)) byPackage.set(home, []);
  }

  return [...byPackage].flatMap(([dir, files]): Built | [] => {
    if (ownPackages.has(dir) || !isInside(root, dir)) return [];
    const topOf = (file: string): string => relative(dir, inTree(file)).split(sep)[0] ?? '';
    const outputs = new Set(files.map(topOf).filter((top) => top !== 'package.json'));
    const isSource = (file: string): boolean =>
      SCRIPT.test(file) && isInside(dir, file) && isShipped(dir, file) && packageOf(dirname(file), root) === dir;
    const sourcesIn = (all: readonly string[]): string[] =>
      all.filter((file) => isSource(file) && !outputs.has(topOf(file)));
    const changed = scene.tree.edits.map(({ file }) => file);
    const built = { dir, name: readManifest(dir).name, edited: sourcesIn(changed) };
    if (files.some((file) => inTree(file) !== file))
      return changed.some(isSource) ? { ...built, state: 'foreign' } : [];
    if (files.length === 0) return lacksEntry(dir) ? { ...built, state: 'missing' } : [];
    const isOutput = (file: string): boolean =>
      /\.(?:d\.[cm]?ts|[cm]?js|json)$/.test(file) &&
      (!kept.has(file) || (OUTPUT_FOLDER.test(topOf(file)) && !!buildOf(dir, root)));
    if (!files.every(isOutput)) return [];
    const written = [...outputs].flatMap((top) => filesUnder(join(dir, top)));
    const sources = built.edited.length > 0 ? built.edited : sourcesIn(scene.files);
    return { ...built, state: isStale(written, sources) ? 'stale' : 'fresh' };
  });
}

const filesUnder = (path: string): string[] =>
  lstatSync(path).isDirectory()
    ? readdirSync(path).flatMap((name) => (name === 'node_modules' ? [] : filesUnder(join(path, name))))
    : [path];

/** Whether package.json points into a build folder that has no types yet. */
function lacksEntry(dir: string): boolean {
  const paths = [...readText(join(dir, 'package.json')).matchAll(/"(?:\.\/)?([^"* ]+\.(?:d\.[cm]?ts|[cm]?js))"/g)];
  return paths.some(([, path = '']) => OUTPUT_FOLDER.test(path) && !existsSync(join(dir, path)));
}

/** The nearest script that builds a package. */
function buildOf(dir: string, root: string): { cwd: string; script: string; line: string } | undefined {
  return ancestors(dir, root).flatMap((cwd) => {
    const { scripts } = readManifest(cwd);
    return ['build', 'compile'].flatMap((script) => (scripts[script] ? { cwd, script, line: scripts[script] } : []));
  })[0];
}

/** Sets aside the findings that an outdated build may have caused, and names the step that brings it up to date. */
export function withoutOutdated(report: Report, packages: readonly Built[], { tree: { root } }: Scene): Report {
  const isAbout = ({ rule = '', message }: Diagnostic, name: string): boolean =>
    (UNRESOLVED.test(rule) || NOT_EXPORTED.test(rule)) && mentions(message, name);
  const outdated = packages.filter(
    ({ state, edited, name }) =>
      state !== 'fresh' && (state !== 'stale' || edited.length > 0 || report.found.some((each) => isAbout(each, name))),
  );
  const [first] = outdated;
  if (!first) return report;
  const files = [...new Set(report.found.map(({ file }) => file))];
  const unsure = new Set(files.filter((file) => outdated.some(({ name }) => mentions(readText(file), name))));
  const found = report.found.filter(({ file }) => !unsure.has(file));
  const manager = packageManagerOf(first.dir, root);
  if (first.state === 'foreign') {
    const reason = `this worktree imports ${first.name} from the main checkout`;
    return { found, gap: new NotChecked(reason, `Run \`${manager} install\` in ${root}.`, 'checker-partial') };
  }
  const steps = outdated.map(({ dir }) => {
    const build = buildOf(dir, root);
    const where = relativePath(root, build?.cwd ?? dir) || "the repository's root";
    return build ? `\`${manager} run ${build.script}\` in ${where}` : `the build of ${where}`;
  });
  const names = outdated.length > 1 ? `${first.name} and ${outdated.length - 1} more` : first.name;
  const reason = `the build of ${names} is ${first.state === 'stale' ? 'out of date' : 'missing'}`;
  return {
    found,
    gap: new NotChecked(reason, `Run ${[...new Set(steps)].slice(0, 3).join(', ')}.`, 'checker-partial'),
  };
}

/** Runs a step of the project's scripts. It writes, so the place is a copy. */
export async function runStep(line: string, home: string, place: Place, tool = `\`${line}\``): Promise<void> {
  const cwd = place.pathOf(home);
  const env = scriptEnv(cwd, place.limits.env);
  const program = { tool, line, ...throughShell(line) };
  const { exitCode } = await run(program, [], cwd, { ...place.limits, env });
  if (exitCode !== 0) throw new NotChecked(`${program.tool} failed`, 'Run it yourself to see why.');
}

/** The earlier copy has today's build output, which would make what the edits broke look older. */
export async function rebuild(packages: readonly Built[], place: Place, root: string): Promise<void> {
  const needs = ({ dir }: Built): number =>
    packages.filter(({ name }) => name in readManifest(dir).dependencies).length;
  for (const { dir, name, edited } of packages.toSorted((a, b) => needs(a) - needs(b))) {
    const build = buildOf(dir, root);
    if (!existsSync(place.pathOf(dir))) continue;
    if (!build) throw new NotChecked(`${name} has no build script`, 'Add one to its package.json.');
    // An incremental build must not take that output for its own.
    for (const file of filesUnder(place.pathOf(dir))) if (file.endsWith('.tsbuildinfo')) rmSync(file);
    for (const file of edited.map(place.pathOf)) if (existsSync(file)) utimesSync(file, new Date(), new Date());
    await runStep(build.line, build.cwd, place, `the earlier build of ${name}`);
  }
}
