import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseManifest, readManifest } from '@prebrief/kit/packages';
import { ancestors } from '@prebrief/kit/paths';
import { shellWord } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { globSync } from 'tinyglobby';
import { type Language, PYTEST_SETTINGS } from './kinds.js';
import { has, pathArgument } from './paths.js';
import { cargoSuite } from './runners/cargo.js';
import { goSuite } from './runners/go.js';
import { nodeTestsIn } from './runners/node.js';
import { callsRunner, packageSuite } from './runners/package.js';
import { pytestSuite } from './runners/pytest.js';
import type { Suite } from './runners/runner.js';
import { delegationIn } from './script/delegation.js';
import { stepsOf } from './script/package-script.js';

type Detector = (dir: string, top: string) => Suite | undefined;

/** The package manager would fail on its `package.json` in the same way, before any test has run. */
function unreadableSuite(dir: string): Suite {
  const suite = packageSuite(dir, { test: `node -p "require('./package.json')"` }, 'test');
  return {
    ...suite,
    async run(job) {
      const outcome = await suite.run(job);
      if (outcome.kind !== 'report' || outcome.report.failures.length === 0) return outcome;
      return { ...outcome, report: { ...outcome.report, exitCodeOnly: false } };
    },
  };
}

function javascriptSuite(dir: string, top: string): Suite | undefined {
  if (!has(dir, 'package.json')) return undefined;
  const manifest = parseManifest(readText(join(dir, 'package.json')));
  if (!manifest) return unreadableSuite(dir);
  const { scripts, dependencies, devDependencies, jest } = manifest;
  const name = ['test', 'test:unit'].find(
    (each) => scripts[each] && !/^(?:echo\b[^&;|]*(?:&& *exit \d)?|exit 0|true)$/.test(scripts[each]),
  );
  if (name && delegationIn(dir) && !callsRunner(stepsOf(scripts, name))) return undefined;
  const above = dir === top ? [] : ancestors(dirname(dir), top);
  const delegation = above.map(delegationIn).find(Boolean);
  const script = delegation?.script && scripts[delegation.script] ? delegation.script : name;
  // The tests that the workspace's script leaves out may need a browser or a live service.
  if (
    delegation &&
    (!delegation.includes(dir) ||
      (name && delegation.script && delegation.script !== 'test' && script !== delegation.script))
  )
    return undefined;
  if (script)
    return packageSuite(
      dir,
      { ...scripts, [script]: `${scripts[script]}${delegation?.args ?? ''}` },
      script,
      delegation,
    );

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
