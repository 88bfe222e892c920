import { rmSync } from 'node:fs';
import { events } from '@prebrief/testing';
import { beforeAll, expect, it } from 'vitest';
import { pinned } from '../../../../tools/rig/pinned.js';
import { failuresOf, typesOf, workshop } from '../../fixtures/workshop.js';

let modules;
beforeAll(() => {
  modules = pinned('runners');
});

it('reports failures, load errors, deletions and recovery from the real Jest', async () => {
  const files = {
    'package.json': { scripts: { test: 'jest --watchAll --coverage' }, jest: { cacheDirectory: '<rootDir>/.cache' } },
    '.gitignore': 'node_modules\n.cache\n',
    'math.js': 'exports.add = (a, b) => a + b;',
    'cart.test.js':
      "const { add } = require('./math');\ntest('adds', () => {\n  expect([add(2, 3)]).toEqual([5]);\n});",
    'other.test.js': "test('unrelated', () => { throw new Error('must not run'); });",
  };
  const shop = workshop(files, { link: { node_modules: modules } });
  await shop.send(events.prompt('Refactor'));
  expect(failuresOf(await shop.edit({ 'math.js': 'exports.add = (a, b) => a - b;' }))).toEqual([
    {
      file: 'cart.test.js',
      test: 'adds',
      line: 3,
      error: expect.stringContaining('deep equality'),
      expected: '[5]',
      actual: '[-1]',
      stack: ['cart.test.js:3:23'],
    },
  ]);
  expect(failuresOf(await shop.edit({ 'math.js': 'exports.add = (;' }))).toMatchObject([
    { file: 'cart.test.js', error: expect.stringMatching(/^SyntaxError: math.js: Unexpected token/) },
  ]);
  expect(typesOf(await shop.edit({ 'math.js': files['math.js'] }))).toEqual(['tests_recovered']);
  expect(failuresOf(await shop.shell(() => rmSync(shop.path('math.js'))))).toMatchObject([
    { file: 'cart.test.js', error: expect.stringContaining("Cannot find module './math'") },
  ]);
});

const jestShop = (test, files) =>
  workshop({ 'package.json': { scripts: { test } }, ...files }, { link: { node_modules: modules } });
const usesMath = (body) => `const { add } = require('../math');\ntest('adds', () => { ${body} });`;

it.each(['jest unit --setupFiles ./setup.js', 'jest --setupFiles=./setup.js --testPathPatterns unit'])(
  'keeps the selection and set-up of "%s"',
  async (test) => {
    const shop = jestShop(test, {
      'math.js': 'exports.add = (a, b) => a + b;',
      'setup.js': 'globalThis.rate = 1;',
      'unit/a.test.js': usesMath('expect(add(rate, 1)).toBe(2);'),
      'live/b.test.js': usesMath("require('fs').appendFileSync('runs.log', 'live');"),
    });
    await shop.edit({ 'math.js': 'exports.add = (a, b) => b + a;' });
    expect(await shop.receipt()).toBe('Checked 1 file: 1 test passes');
    expect(failuresOf(await shop.edit({ 'setup.js': 'globalThis.rate = 2;' }))).toMatchObject([{ actual: '3' }]);
    expect(shop.runs()).toEqual([]);
  },
);

it('keeps colours on, and shows a difference in them', async () => {
  const paint = (code) =>
    `exports.add = () => (process.env.FORCE_COLOR || process.argv.includes('--color=true') ? '\\x1b[${code}mhi' : 'hi');`;
  const shop = jestShop('jest --color=true', {
    'math.js': paint(31),
    'unit/a.test.js': usesMath('expect(add()).toMatchSnapshot();'),
    'unit/__snapshots__/a.test.js.snap':
      '// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`adds 1`] = `"\x1b[31mhi"`;\n',
  });
  expect((await shop.edit({ 'math.js': `\n${paint(31)}` })).notes).toEqual([
    expect.stringMatching(/^Ran in \.: jest .*--json/),
    'Jest for math.js: 1 test passed, 0 failed',
  ]);
  expect(failuresOf(await shop.edit({ 'math.js': paint(32) }))).toMatchObject([
    { expected: expect.stringContaining('u001b[31m'), actual: expect.stringContaining('u001b[32m') },
  ]);
});

it('neither writes nor fails a new snapshot', async () => {
  const shop = jestShop('jest --color=true', { 'math.js': '' });
  const snapshots = 'expect(1).toMatchSnapshot(); expect(2).toMatchInlineSnapshot();';
  expect((await shop.edit({ 'unit/a.test.js': usesMath(snapshots) })).model).toBe('');
  expect(shop.status()).toBe('?? unit/a.test.js');
  expect(failuresOf(await shop.edit({ 'unit/a.test.js': usesMath(`${snapshots} expect(3).toBe(4);`) }))).toMatchObject([
    { actual: '3' },
  ]);
});
