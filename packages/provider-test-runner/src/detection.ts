import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';
import { shellWord } from '@prebrief/kit/process';
import { globSync } from 'tinyglobby';
import { type Language, PYTEST_SETTINGS } from './kinds.js';
import { has, pathArgument, readText } from './paths.js';
import { cargoSuite } from './runners/cargo.js';
import { goSuite } from './runners/go.js';
import { parseManifest, readManifest } from './runners/manifest.js';
import { nodeTestsIn } from './runners/node.js';
import { callsRunner, type Delegation, packageSuite } from './runners/package.js';
import { pytestSuite } from './runners/pytest.js';
import type { Suite } from './runners/runner.js';
import { programAt, stepsOf } from './script/package-script.js';

type Detector = (dir: string, top: string) => Suite | undefined;

/** A command that runs the scripts of a workspace's members. */
const isDelegation = (program: string, args: string[]): boolean =>
  /^(?:turbo|lerna|nx|wsrun)$/.test(program) ||
  (/^(?:p?npm|yarn|bun)$/.test(program) &&
    args.some((word) => /^(?:-r|-ws?|-F|--(?:recursive|filter|workspaces?)\b|workspaces?$)/.test(word)));

/** How a workspace's own script starts its members'. Nothing if it starts none. */
function delegationIn(dir: string): Delegation | undefined {
  const steps = stepsOf(readManifest(dir).scripts, 'test');
  const last = steps.findLast(({ words }) => programAt(words, isDelegation) >= 0);
  if (!last) return undefined;
  const before = last.words
    .slice(0, programAt(last.words, isDelegation))
    .filter(({ value }) => !/^(?:npx|pnpm|yarn|exec)$/.test(value));
  const wrappers = [...last.outer, { assignments: last.assignments, words: before }].flatMap((part) => [
    ...(part.assignments.length > 0 ? ['env'] : []),
    ...[...part.assignments, ...part.words].map(({ text }) => text),
  ]);
  const pipeline = ['turbo.json', 'nx.json'].map((name) => readText(join(dir, name))).join();
  const builds =
    steps.some(({ words }) => words.some(({ value }) => /^(?:build|-b|--build)$/.test(value))) ||
    /"test"\s*:\s*\{[^}]*"\^?build"/.test(pipeline);
  return { dir, wrappers, builds };
}

function javascriptSuite(dir: string, top: string): Suite | undefined {
  if (!has(dir, 'package.json')) return undefined;
  const manifest = parseManifest(dir);
  // The package manager would fail on it in the same way.
  if (!manifest) return packageSuite(dir, { test: `node -p "require('./package.json')"` }, 'test');
  const { scripts, dependencies, devDependencies, jest } = manifest;
  const name = ['test', 'test:unit'].find(
    (each) => scripts[each] && !/^(?:echo\b[^&;|]*(?:&& *exit \d)?|exit 0|true)$/.test(scripts[each]),
  );
  if (name && delegationIn(dir) && !callsRunner(stepsOf(scripts, name))) return undefined;
  const above = dir === top ? [] : ancestors(dirname(dir), top);
  if (name) return packageSuite(dir, scripts, name, above.map(delegationIn).find(Boolean));

  // A member with no script of its own is tested by the workspace's, where that runs a runner itself.
  if (above.some((each) => callsRunner(stepsOf(readManifest(each).scripts, 'test')))) return undefined;
  const isConfigured = (runner: string): boolean =>
    readdirSync(dir).some((file) => file.startsWith(`${runner}.config.`));
  const runner =
    ['vitest', 'jest'].find(isConfigured) ??
    (jest ? 'jest' : ['vitest', 'jest'].find((each) => devDependencies[each] ?? dependencies[each]));
  return runner ? packageSuite(dir, { test: runner }, 'test') : undefined;
}

const nearest = (dir: string, top: string, isRoot: (dir: string) => boolean): string =>
  ancestors(dir, top).find(isRoot) ?? dir;

const configuresPytest = (dir: string): boolean =>
  PYTEST_SETTINGS.some((name) =>
    name.includes('pytest') ? has(dir, name) : /^\[(?:tool[.:])?pytest\b/m.test(readText(join(dir, name))),
  );

/** One for each language, tried from a file's folder upwards. */
const DETECTORS: readonly [Language, Detector][] = [
  ['JavaScript', javascriptSuite],
  [
    'Go',
    (dir, top) =>
      has(dir, 'go.mod', 'go.work') ? goSuite(nearest(dir, top, (each) => has(each, 'go.work'))) : undefined,
  ],
  [
    'Rust',
    (dir, top) =>
      has(dir, 'Cargo.toml')
        ? cargoSuite(nearest(dir, top, (each) => /^\[workspace\b/m.test(readText(join(each, 'Cargo.toml')))))
        : undefined,
  ],
  [
    'Python',
    (dir, top) =>
      has(dir, ...PYTEST_SETTINGS, 'setup.py') ? pytestSuite(nearest(dir, top, configuresPytest), top) : undefined,
  ],
];

/** Where nothing is configured, the test files themselves say which runner they are for. */
function unconfiguredSuite(dirs: readonly string[], top: string, language?: Language): Suite | undefined {
  if (language === 'Python') {
    const dir = dirs.find((each) => has(each, 'requirements.txt')) ?? top;
    const tests = globSync('**/{test_*,*_test}.py', { cwd: dir, ignore: ['**/{node_modules,site-packages}'] });
    return tests.length > 0 ? pytestSuite(dir, top) : undefined;
  }
  const dir = dirs.find((each) => has(each, 'package.json')) ?? top;
  const tests = (language ?? 'JavaScript') === 'JavaScript' && existsSync(dir) ? nodeTestsIn(dir) : [];
  const test = ['node --test', ...tests.map((file) => shellWord(pathArgument(dir, file)))].join(' ');
  return tests.length > 0 ? packageSuite(dir, { test }, 'test') : undefined;
}

/**
 * The suites for files of a language in `start`, looking no higher than `top`: the nearest one, and a workspace's own
 * where that runs a runner itself. Any language fits a data file.
 */
export function findSuites(start: string, top: string, language?: Language): Suite[] {
  const dirs = ancestors(start, top);
  for (const dir of dirs) {
    const suites = DETECTORS.flatMap(([name, detect]) => ((language ?? name) === name && detect(dir, top)) || []);
    if (suites.length === 0) continue;
    const isRoot = (each: string): boolean =>
      (has(each, 'pnpm-workspace.yaml') || Boolean(readManifest(each).workspaces)) &&
      callsRunner(stepsOf(readManifest(each).scripts, 'test'));
    const root =
      dir !== top && has(dir, 'package.json') && (language ?? 'JavaScript') === 'JavaScript'
        ? ancestors(dirname(dir), top).find(isRoot)
        : undefined;
    return [...suites, ...((root && [javascriptSuite(root, top) ?? []].flat()) || [])];
  }
  return [unconfiguredSuite(dirs, top, language) ?? []].flat();
}
