import { createFolder } from '@prebrief/testing';
import { expect, onTestFinished, test } from 'vitest';
import { invocationsIn } from './scripts.js';

function commands(files) {
  const folder = createFolder(files);
  onTestFinished(folder.remove);
  return invocationsIn(folder.dir).map(({ cwd, env, words }) =>
    [cwd.slice(folder.dir.length + 1), ...Object.entries(env).map((pair) => pair.join('=')), ...words]
      .filter(Boolean)
      .join('|'),
  );
}

test.each([
  ['A=1 cross-env B="x y" npx --no eslint "src/**/*.ts"', ['A=1|B=x y|eslint|src/**/*.ts']],
  ['pnpm exec tsc -b && yarn eslint .', ['tsc|-b', 'eslint|.']],
  ['cd web && ./node_modules/.bin/tsc', ['web|cd|web', 'web|tsc']],
  ['dotenv -e .env.test -- eslint .', ['eslint|.']],
  ['eslint $(git ls-files)', []],
  ['npm run lint', ['npm|run|lint']],
  ['"unclosed', ['unclosed']],
])('reads the script %s', (lint, expected) => {
  expect(commands({ 'package.json': { scripts: { lint } } })).toEqual(expected);
});

test('reads recipes line by line, but not those that change folder', () => {
  const tox = '[testenv]\ndeps =\n  mypy>=1\ncommands = uv run --group dev mypy \\\n  {posargs:src}\n';
  expect(commands({ 'tox.ini': tox })).toEqual(['mypy|src']);
  expect(commands({ 'tox.ini': `${tox}changedir = docs\n` })).toEqual([]);
});
