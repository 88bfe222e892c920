// Each JavaScript runner, behind `npm test`. Other versions of Vitest are in tools/e2e/runners.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { AT_STOP, newFailuresAfter } from '../../fixtures/fewer-runs.js';
import {
  javascriptProject,
  manifest,
  NODE_22,
  PROGRAMS,
  type Programs,
} from '../../fixtures/javascript.js';
import {
  COMMON,
  FOUR_TEST_FILES,
  NODE,
  REPORTER,
  SNAPSHOTS,
  sum,
  testAges,
  testQuickPass,
  tests,
  testWatching,
  VITEST,
  VITEST_WITH_REPORTER,
} from '../../fixtures/javascript-tests.js';

const { vitest, jest, mocha, ava, bun } = PROGRAMS;
const node = () => NODE_22 ?? '';
const RUNNERS: [string, string, Programs, Record<string, string>][] = [
  ['Vitest 4', 'vitest --watch --bail=1', { vitest }, VITEST],
  ['Jest', 'jest --watchAll --bail', { jest }, { 'test/a.test.js': tests(COMMON) }],
  [
    'Mocha',
    'mocha --watch --no-warnings',
    { mocha },
    { 'test/a.test.js': tests(COMMON), '.mocharc.json': '{ "bail": true }' },
  ],
  [
    'AVA',
    'ava --fail-fast --serial',
    { ava },
    {
      'test/a.test.js': tests(`${COMMON} const it = require('ava');`),
      'ava.config.cjs': 'module.exports = { failWithoutAssertions: false };',
    },
  ],
  ['node --test', 'node --test --test-reporter=dot', {}, NODE],
  ['node --test on Node 22', 'node --test', { node }, NODE],
  [
    'bun test',
    'bun test',
    { bun },
    { 'test/a.test.js': tests(`${COMMON} const { it } = require('bun:test');`) },
  ],
];

describe.each(RUNNERS)('%s', (_, script, programs, files) => testAges(script, programs, files));

describe('Vitest 4, as it is watched,', () =>
  testWatching('vitest', { vitest }, VITEST_WITH_REPORTER));
describe('Jest, as it is watched,', () =>
  testWatching(
    'jest --reporters=./own.cjs',
    { jest },
    { 'own.cjs': REPORTER, 'test/a.test.js': `${COMMON}\n${SNAPSHOTS}` },
  ));

it('lets the whole command decide, with what no import shows', async () => {
  const config = {
    moduleNameMapper: { '^@acme/(.*)$': '<rootDir>/$1.js' },
    collectCoverage: true,
    coverageThreshold: { global: { functions: 100 } },
  };
  const files = {
    'package.json': manifest('jest', { jest: config }),
    'sum.js': sum('+'),
    'test/a.test.js': `it('is old', () => expect(1).toBe(2));
it('reads files', () => expect(require('fs').readFileSync('sum.js', 'utf8')).not.toMatch('log'));
it('has a mapped import', () => expect(require('@acme/sum').sum(2, 1)).toBe(3));`,
  };
  const project = await javascriptProject(files, { programs: { jest }, options: { waitMs: 0 } });
  const model = await newFailuresAfter(project, { 'sum.js': `${sum('-')}exports.log = () => 1;` });
  expect(model).toContain('test/a.test.js > reads files');
  expect(model).toContain('test/a.test.js > has a mapped import');
  expect(model).toContain('the coverage threshold');
  expect(model).not.toContain('> is old');
});

describe('Mocha', () => {
  const FILES = {
    'sum.js': sum('+'),
    'test/a.test.js': `${COMMON} it('adds', () => assert.equal(sum(2, 1), 3));`,
  };

  it("writes the project's own report, and says that a test file of another script is not checked", async () => {
    const settings = { reporter: 'xunit', 'reporter-option': 'output=results.log' };
    const files = {
      ...FILES,
      'package.json': manifest('mocha', { scripts: { 'test:e2e': 'mocha e2e' } }),
      '.mocharc.json': JSON.stringify(settings),
    };
    const project = await javascriptProject(files, { ...AT_STOP, programs: { mocha } });
    const { user } = await project.turn({ 'sum.js': sum('+ 0 +'), 'e2e/a.test.js': 'broken(' });
    expect(user).toContain('1 test passes');
    expect(user).toContain('leaves out e2e/a.test.js');
    expect(readFileSync(join(project.dir, 'results.log'), 'utf8')).toMatch(/^<testsuite/);
  });

  it('has its other tests missed where a new file has a stray `only`', async () => {
    const files = {
      ...FILES,
      'package.json': manifest('mocha'),
      'test/b.js': "it('is fine', () => {});",
    };
    const project = await javascriptProject(files, { programs: { mocha } });
    expect((await project.edit({ 'test/c.js': "it.only('is new', () => {});" })).model).toContain(
      'a stray `.only`',
    );
  });

  it('is not watched where a test starts it', async () => {
    const inner =
      "it('sees a failure', () => require('assert').ok(require('child_process').spawnSync('mocha', ['inner.js']).status));";
    const files = {
      ...FILES,
      'package.json': manifest('mocha'),
      'test/b.js': inner,
      'inner.js': tests(COMMON.replace('../', './')),
    };
    const project = await javascriptProject(files, { ...AT_STOP, programs: { mocha } });
    // The inner run has a test that passes and one that fails.
    expect(await project.turn({ 'sum.js': sum('+ 0 +') })).toMatchObject({
      user: 'Checked 1 file: 2 tests pass (npm test)',
    });
  });
});

describe('a quick pass', () => {
  testQuickPass({ vitest });

  it('is left out where another step comes first', async () => {
    const files = {
      ...FOUR_TEST_FILES,
      'package.json': manifest('DB=test.db vitest', { scripts: { pretest: 'true' } }),
    };
    const project = await javascriptProject(files, { programs: { vitest } });
    await project.turn({ 'sum.js': sum('+ 0 +') });
    expect((await project.edit({ 'sum.js': sum('+') })).notes).toEqual([
      expect.stringMatching(/^Ran: npm test/),
    ]);
  });
});
