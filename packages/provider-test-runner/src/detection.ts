import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';
import { stampOf } from './paths.js';
import { goSuite } from './runners/go.js';
import { jestSuite } from './runners/jest.js';
import { readManifest } from './runners/manifest.js';
import { hasNodeTests, nodeSuite } from './runners/node.js';
import { pytestSuite } from './runners/pytest.js';
import type { Suite } from './runners/runner.js';
import { findInvocation } from './runners/script.js';
import { vitestSuite } from './runners/vitest.js';
import { PYTEST_SETTINGS } from './selection/python.js';

export type LanguageName = 'JavaScript' | 'Python' | 'Go' | 'other';

/** Nothing for a file that is not code, such as JSON or CSS. */
export function languageOf(file: string): LanguageName | undefined {
  if (/\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(file)) return 'JavaScript';
  if (file.endsWith('.py')) return 'Python';
  if (file.endsWith('.go')) return 'Go';
  return /\.(?:rs|java|kt|scala|rb|php|cs|swift|exs?|dart)$/.test(file) ? 'other' : undefined;
}

/** Whether a change to this file can break any test of the suite, whatever it imports. */
export const isSettings = (file: string): boolean =>
  PYTEST_SETTINGS.includes(basename(file)) ||
  /^(?:package\.json|tsconfig\.json|go\.(?:mod|sum)|\.babelrc|(?:vite|vitest|jest|babel)\.(?:config|workspace|setup)\.\w+|setupTests\.\w+)$/.test(
    basename(file),
  );

const has = (dir: string, ...names: string[]): boolean => names.some((name) => stampOf(join(dir, name)));

function javascriptSuite(dir: string): Suite | undefined {
  if (!has(dir, 'package.json')) return undefined;
  const { scripts, dependencies, devDependencies, jest } = readManifest(dir);
  const script = findInvocation(scripts);
  if (script) return { vitest: vitestSuite, jest: jestSuite, node: nodeSuite }[script.runner](dir, script);
  const isConfigured = (runner: string): boolean =>
    readdirSync(dir).some((name) => name.startsWith(`${runner}.config.`));
  if (isConfigured('vitest')) return vitestSuite(dir);
  if (isConfigured('jest') || jest) return jestSuite(dir);
  if (devDependencies.vitest ?? dependencies.vitest) return vitestSuite(dir);
  return (devDependencies.jest ?? dependencies.jest) ? jestSuite(dir) : undefined;
}

/** The nearest suite for files of a language in `start`, looking no higher than `top`. Any language fits data files. */
export async function findSuite(start: string, top: string, language?: LanguageName): Promise<Suite | undefined> {
  const fits = (name: LanguageName): boolean => !language || language === name;
  const dirs = ancestors(start, top);
  for (const dir of dirs) {
    const suite = fits('JavaScript') ? javascriptSuite(dir) : undefined;
    if (suite) return suite;
    if (fits('Go') && has(dir, 'go.mod')) return goSuite(dir);
    if (fits('Python') && has(dir, ...PYTEST_SETTINGS, 'setup.py')) return pytestSuite(dir, top);
  }
  if (language === 'Python') return pytestSuite(dirs.find((dir) => has(dir, 'requirements.txt')) ?? top, top);
  const dir = dirs.find((each) => has(each, 'package.json')) ?? top;
  return fits('JavaScript') && (await hasNodeTests(dir)) ? nodeSuite(dir) : undefined;
}
