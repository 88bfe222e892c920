import { execFileSync } from 'node:child_process';
import { shellWord } from '@prebrief/kit/process';
import { createFolder } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { without } from './commands.js';
import { delegationIn } from './delegation.js';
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

const recipeOf = (Makefile, ...program) => {
  const { dir, remove } = createFolder({ Makefile });
  onTestFinished(remove);
  return makeRecipe(dir, program, { env: { PATH: process.env.PATH }, deadline: Date.now() + 60_000 });
};

it("reads the variables and flags that a Makefile's test target gives the runner", async () => {
  const Makefile =
    'GO ?= go\nTAGS := unit\nexport DB = test\n\ntest: lint unit\n\t@echo go test\nunit:\n\tenv TZ=UTC $(GO) test \\\n\t  -tags=$(TAGS) $$(echo ./a ./e2e | cut -c1-3)\n';
  expect(await recipeOf(Makefile, 'go', 'test')).toMatchObject({
    env: { DB: 'test', TZ: 'UTC' },
    args: [{ value: '-tags=unit' }, { value: './a' }],
  });
  expect(await recipeOf(Makefile, 'pytest')).toEqual({ env: {}, args: [] });
});

it('takes the first of the calls that a target makes for several versions of Python', async () => {
  const lines = ['3.12', '3.13'].map((version) => `\tuv run --group dev --python ${version} pytest tests/\n`);
  expect(await recipeOf(`test:\n${lines.join('')}`, 'pytest')).toMatchObject({ args: [{ value: 'tests/' }] });
});

it.each(['docker compose run web pytest', 'uv run --env-file .env.test pytest', 'cd x && pytest'])(
  'puts no bare runner in the place of "%s"',
  async (line) => {
    expect(await recipeOf(`test:\n\t${line}\n`, 'pytest')).toMatchObject({ fix: expect.stringContaining('make test') });
  },
);

it.each([
  ["pnpm -r --filter '!e2e' run test:unit -- -i", { script: 'test:unit', args: ' -i' }, [true, false]],
  ['npm test -w packages/e2e', { script: 'test' }, [false, true]],
  ['node gen.js && turbo run test --filter=./packages/*', { prelude: ['node gen.js'] }, [true, true]],
])('reads how "%s" runs the members', (test, expected, included) => {
  const { dir, remove } = createFolder({
    'package.json': { scripts: { test } },
    'packages/app/package.json': { name: '@shop/app' },
    'packages/e2e/package.json': { name: '@shop/e2e' },
  });
  onTestFinished(remove);
  expect(delegationIn(dir)).toMatchObject(expected);
  expect(['app', 'e2e'].map((name) => delegationIn(dir).includes(`${dir}/packages/${name}`))).toEqual(included);
});

it.each([
  ['--bail 1 unit', 'unit'],
  ['--watch false --reporters default junit -i', '-i'],
  ['unit --out a b', 'unit b'],
])('drops the values of dropped flags from "%s"', (args, kept) => {
  const words = args.split(' ').map((value) => ({ text: value, value }));
  expect(
    without(words, /^--(?:bail|watch)$/, /^--(?:reporters|out)$/)
      .map(({ value }) => value)
      .join(' '),
  ).toBe(kept);
});
