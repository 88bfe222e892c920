import { basename, dirname } from 'node:path';
import { slashed } from '@prebrief/kit/paths';

export type Language = 'JavaScript' | 'Python' | 'Go' | 'Rust' | 'other';

export const PYTEST_SETTINGS = [
  'pytest.toml',
  '.pytest.toml',
  'pytest.ini',
  '.pytest.ini',
  'pyproject.toml',
  'tox.ini',
  'setup.cfg',
];

/** Nothing for a file that is not code, such as JSON or CSS. */
export function languageOf(file: string): Language | undefined {
  if (/\.(?:[cm]?[jt]sx?|vue|svelte)$/.test(file)) return 'JavaScript';
  if (file.endsWith('.py')) return 'Python';
  if (file.endsWith('.go')) return 'Go';
  if (file.endsWith('.rs')) return 'Rust';
  return /\.(?:java|kt|scala|rb|php|cs|swift|exs?|dart)$/.test(file) ? 'other' : undefined;
}

/** It says which packages are installed, and a copy of the tree shares those. */
export const isLockfile = (file: string): boolean =>
  /^(?:package-lock\.json|(?:yarn|bun|uv|poetry|pdm|Pipfile)\.lock|pnpm-lock\.yaml|requirements.*\.txt)$/.test(
    basename(file),
  );

/** Whether a change to this file can break any test of a suite, whatever it imports. */
export const isSettings = (file: string): boolean =>
  PYTEST_SETTINGS.includes(basename(file)) ||
  isLockfile(file) ||
  /^(?:package\.json|[jt]sconfig.*\.json|go\.(?:mod|sum|work)|Cargo\.lock|\.env(?:\..*)?|\.(?:babel|mocha|swc)rc.*|(?:vite|vitest|jest|babel)\.(?:config|workspace|setup)\.\w+|setupTests\.\w+)$/.test(
    basename(file),
  );

/** By its name, or by its folder's; `path` is relative to the tree. */
export const looksLikeTest = (path: string): boolean =>
  /(?:^|[._-])(?:tests?|spec)\.\w+$|^test[_-]|^conftest\.py$/.test(basename(path)) ||
  /(?:^|\/)_*(?:tests?|specs?|e2e)_*(?:\/|$)/.test(slashed(dirname(path)));

export const isTestFile = (path: string): boolean => Boolean(languageOf(path)) && looksLikeTest(basename(path));

/** A document, an image, or another tool's settings. It matters only to code that names it, unless it is test data. */
export const isIncidental = (path: string): boolean =>
  !isSettings(path) &&
  !looksLikeTest(path) &&
  !/(?:^|\/)(?:testdata|_*(?:fixtures?|snapshots?)_*)\//.test(slashed(path)) &&
  /\.(?:md|markdown|rst|adoc|txt|log|pdf|png|jpe?g|gif|webp|svg|ico|s?css|less)$|^(?:README|LICEN[CS]E|CHANGELOG|NOTICE|AUTHORS|CODEOWNERS|Dockerfile|\..*)$/i.test(
    basename(path),
  );

/** No edit in these folders starts a run. */
export const isOutOfBounds = (path: string): boolean =>
  /(?:^|\/)(?:node_modules|__pycache__|\.git|\.github|\.claude|\.vscode|\.idea|\.?venv)\//.test(slashed(path));

/** Whether an ignored file is code that tests may import, and no cache, report or build output. */
export const isGenerated = (path: string): boolean =>
  Boolean(languageOf(path)) &&
  (slashed(path).includes('/.prisma/') ||
    !/(?:^|\/)(?:dist|build|lib|out|coverage|htmlcov|tmp|node_modules|\.[^/]+)\//.test(slashed(path)));
