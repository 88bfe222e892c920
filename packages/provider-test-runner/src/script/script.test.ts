import { execFileSync } from 'node:child_process';
import { shellWord } from '@prebrief/kit/process';
import { createFolder } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { makeRecipe } from './makefile.js';
import { scriptLine, stepsOf } from './package-script.js';

const wordsOf = (scripts) => stepsOf(scripts, 'test').map(({ words }) => words.map(({ value }) => value).join(' '));

it.each([
  ['npm run unit -- -x && yarn lint', ['gen', 'jest -i -x', 'eslint .']],
  ['cross-env A=1 pnpm -s unit', ['gen', 'jest -i']],
  ['run-s lint check:*', ['eslint .', 'tsc']],
  ['npm run test', ['npm run test']],
  ['npm run unit --workspaces', ['npm run unit --workspaces']],
  ['npm run constructor', ['npm run constructor']],
])('writes out the scripts that "%s" calls', (test, steps) => {
  expect(wordsOf({ test, preunit: 'gen', unit: 'jest -i', lint: 'eslint .', 'check:types': 'tsc' })).toEqual(steps);
});

it('hands any words to a nested script as they were', () => {
  fc.assert(
    fc.property(fc.array(fc.string(), { minLength: 1 }), (args) => {
      const scripts = { test: `A=1 npm run inner -- ${args.map(shellWord).join(' ')}`, inner: 'printf "$A%s\\n"' };
      const line = scriptLine(scripts, 'test', ({ words }) => words.map(({ text }) => text).join(' '));
      expect(execFileSync('sh', ['-c', line], { encoding: 'utf8' })).toBe(args.map((arg) => `1${arg}\n`).join(''));
    }),
    { seed: 4, numRuns: 30 },
  );
});

it("reads the variables and flags that a Makefile's test target gives the runner", () => {
  const Makefile =
    'GO ?= go\nTAGS := unit\nexport DB = test\n\ntest: lint\n\t@echo go test\n\tTZ=UTC $(GO) test \\\n\t  -tags=$(TAGS) ./pkg/...\n';
  const { dir, remove } = createFolder({ Makefile });
  onTestFinished(remove);
  expect(makeRecipe(dir, ['go', 'test'], {})).toMatchObject({
    env: { DB: 'test', TZ: 'UTC' },
    args: [{ value: '-tags=unit' }, { value: './pkg/...' }],
  });
  expect(makeRecipe(dir, ['pytest'], {})).toEqual({ env: {}, args: [] });
});
