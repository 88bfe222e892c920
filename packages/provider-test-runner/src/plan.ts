import { basename, dirname, extname, relative } from 'node:path';
import type { Finding } from '@prebrief/core';
import type { EditedTree } from '@prebrief/kit/edits';
import { isInside, relativePath } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import picomatch from 'picomatch';
import { findSuites } from './detection.js';
import { isIncidental, isOutOfBounds, isSettings, isTestFile, type Language, languageOf } from './kinds.js';
import type { Options } from './options.js';
import { commandSuite } from './runners/command.js';
import type { Suite } from './runners/runner.js';
import { ImportGraph } from './selection/reach.js';
import { Workspace } from './selection/workspace.js';

/** What one changed file means for one suite. */
export interface Change {
  /** The files from which the runner picks its tests; or all tests. */
  reach: ReadonlySet<string> | 'all';
  /** What else the end of the turn runs: tests that may use any code, or all tests unless one of `reach` has run. */
  atEnd?: 'opaque' | 'all';
}

export interface Task {
  suite: Suite;
  /** By changed file. */
  changes: Map<string, Change>;
  usesOwnBuild: boolean;
}

/** Changed files that can't be checked, and why. */
export interface Gap extends Finding {
  files: string[];
  /** The agent can close it, by building or installing. */
  forAgent?: boolean;
}

export interface Plan {
  tasks: Task[];
  gaps: Gap[];
  workspace: Workspace;
  opaqueTests(): string[];
}

export const keyOf = ({ language, runner, dir }: Suite): string => `${language ?? runner}\0${dir}`;

const EMBEDS = /include_dir|rust_embed|CARGO_PKG_README/;

export const noRunner = (what: string): Finding => ({
  code: 'tests-no-runner',
  message: `No test runner was found for ${what}.`,
  fix: `testRunner runs a package's "test" script, pytest, go test and cargo test; for another, set its "command".`,
});

/** Whether the entry's `files` admit a changed file. */
export function startsRun(file: string, { root, projectDir }: EditedTree, globs: readonly string[]): boolean {
  const matches = (some: string[]): boolean => picomatch(some, { dot: true })(relativePath(projectDir, file));
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  if (matches(globs.flatMap((glob) => (/^!./.test(glob) ? glob.slice(1) : [])))) return false;
  return wanted.length > 0 ? matches(wanted) : !isOutOfBounds(relative(root, file));
}

/** The edited files that no test depends on. */
export async function unrelatedIn(tree: EditedTree, options: Options): Promise<string[]> {
  const files = tree.edits.map(({ file }) => file);
  const admitted = files.filter((file) => startsRun(file, tree, options.files));
  const doubtful = admitted.filter((file) => isIncidental(relative(tree.root, file)));
  const tasks = doubtful.length > 0 ? (await planRuns(tree, doubtful, options)).tasks : [];
  return files.filter(
    (file) => !admitted.includes(file) || (doubtful.includes(file) && !tasks.some(({ changes }) => changes.has(file))),
  );
}

/** Sorts changed files by the suites whose tests they can break: their own packages' first, then dependents'. */
export async function planRuns(tree: EditedTree, changed: readonly string[], options: Options): Promise<Plan> {
  const { root, projectDir } = tree;
  const workspace = new Workspace(root, options.command ? [] : await tree.files());
  const tasks = new Map<string, Task>();
  const add = (suite: Suite, file: string, change: Change): void => {
    const task = tasks.get(keyOf(suite)) ?? { suite, changes: new Map(), usesOwnBuild: false };
    tasks.set(keyOf(suite), task);
    task.changes.set(file, change);
  };
  if (options.command) {
    const matters = (file: string): boolean =>
      options.files.length > 0 || !isIncidental(relative(root, file)) || /\.(?:s?css|less)$/.test(file);
    for (const file of changed.filter(matters))
      add(commandSuite(projectDir, options), file, { reach: new Set([file]) });
    return { tasks: [...tasks.values()], gaps: [], workspace, opaqueTests: () => [] };
  }

  const known = new Map<string, Suite[]>();
  const suitesAt = (dir: string, language?: Language): Suite[] => {
    const suites = known.get(`${language}\0${dir}`) ?? findSuites(dir, root, language);
    known.set(`${language}\0${dir}`, suites);
    return suites;
  };
  const suitesOf = (file: string): Suite[] => {
    const language = languageOf(file);
    const dir = (language === 'JavaScript' && workspace.packageOf(file)?.dir) || dirname(file);
    return suitesAt(dir, language);
  };
  const graph = new ImportGraph(workspace, (dir) => suitesAt(dir, 'JavaScript').some(({ builds }) => builds));
  const gaps = new Map<string, Gap>();
  const addGap = (file: string, finding: Finding, forAgent?: boolean): void => {
    if (!gaps.get(finding.message)?.files.push(file))
      gaps.set(finding.message, { ...finding, forAgent, files: [file] });
  };

  for (const file of changed) {
    const { files: reach, obstacles } = graph.reachOf(file);
    for (const obstacle of obstacles) addGap(file, obstacle, true);
    const [path, language] = [relative(root, file), languageOf(file)];
    const own = suitesOf(file);
    // A workspace's shared settings concern each member.
    const members =
      own.length === 0 && isSettings(file) ? workspace.packages.filter(({ dir }) => isInside(dirname(file), dir)) : [];
    for (const suite of members.flatMap(({ dir }) => suitesAt(dir, 'JavaScript')))
      add(suite, file, { reach: new Set(), atEnd: 'all' });

    const dependents = [...reach]
      .filter((each) => each !== file && !isOutOfBounds(relative(root, each)))
      .flatMap(suitesOf);
    for (const suite of new Map([...own, ...dependents].map((each) => [keyOf(each), each])).values()) {
      const isOwn = own.some((each) => keyOf(each) === keyOf(suite));
      // Most runners fail when they find no test at all.
      const wasLast =
        isOwn &&
        isTestFile(path) &&
        !workspace.files.some((each) => isInside(suite.dir, each) && isTestFile(relative(root, each)));
      const change: Change | undefined = wasLast ? { reach: 'all' } : changeFor(suite, file, workspace, reach, isOwn);
      if (change) add(suite, file, obstacles.length > 0 ? { reach: change.reach } : change);
    }
    if (language && own.length + dependents.length + obstacles.length === 0) {
      addGap(
        file,
        noRunner(`${language === 'other' ? `${file.slice(file.lastIndexOf('.'))} files` : language} in ${projectDir}`),
      );
    }
  }
  for (const task of tasks.values()) task.usesOwnBuild = graph.testsAsPackage(task.suite.dir);
  return { tasks: [...tasks.values()], gaps: [...gaps.values()], workspace, opaqueTests: () => graph.opaqueTests() };
}

/** Whether Go or Rust code names a file, or reads files by a pattern that may take it in. */
const isCompiledIn = (file: string, { language }: Suite, { files }: Workspace): boolean =>
  files.some((each) => {
    const text = languageOf(each) === language ? readText(each) : '';
    const embeds = language === 'Go' ? isInside(dirname(each), file) && text.includes('go:embed') : EMBEDS.test(text);
    return embeds || text.includes(basename(file)) || text.includes(`*${extname(file)}`);
  });

/** Nothing if the file can't matter to the suite. */
function changeFor(
  suite: Suite,
  file: string,
  workspace: Workspace,
  reach: ReadonlySet<string>,
  isOwn: boolean,
): Change | undefined {
  const path = relative(workspace.root, file);
  // These pick whole packages by themselves, and compile documents into their tests.
  if (suite.language === 'Go' || suite.language === 'Rust') {
    if (isSettings(file)) return { reach: 'all' };
    if (isIncidental(path) && !/\.(?:md|txt|css|svg)$/.test(file)) return undefined;
    const isProse =
      isIncidental(path) && /^(?:README|CHANGE(?:LOG|S)|CONTRIBUTING|AGENTS|CLAUDE)\b/i.test(basename(file));
    if (isProse && !isCompiledIn(file, suite, workspace)) return undefined;
    return { reach: new Set([file]), atEnd: languageOf(file) || isIncidental(path) ? undefined : 'all' };
  }
  const isNamed = reach.size > 1;
  if (isIncidental(path) && !isNamed) {
    if (suite.language === 'Python' && suite.needsAll?.(reach)) return { reach: 'all' };
    // Among the sources it may be a template or a prompt, loaded by a computed name.
    const isAmongSources =
      isOwn && dirname(file) !== suite.dir && !/(?:^|[/\\])(?:docs?|\.[^/\\]+|README[^/\\]*)(?:[/\\]|$)/i.test(path);
    return isAmongSources ? { reach: new Set(), atEnd: 'all' } : undefined;
  }
  const isConfigured = [...reach].some(
    (each) => isSettings(each) && (each !== file || isOwn) && (isInside(dirname(each), suite.dir) || each === file),
  );
  if (isConfigured || suite.needsAll?.(reach)) return { reach: 'all' };
  if (!isOwn || isIncidental(path) || file.endsWith('.snap')) return { reach };
  // Data is read by paths that are put together at run time, so its name is only a first guess.
  if (!languageOf(file)) return isNamed ? { reach, atEnd: 'all' } : { reach: 'all' };
  return { reach, atEnd: isTestFile(path) ? undefined : 'opaque' };
}
