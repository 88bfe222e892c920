import { rmSync } from 'node:fs';
import { events } from '@prebrief/testing';
import { beforeAll, expect, it } from 'vitest';
import { pinned } from '../../../../tools/rig/pinned.js';
import { failuresOf, typesOf, workshop } from '../../fixtures/workshop.js';

let modules;
beforeAll(() => {
  modules = pinned('jest');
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
  expect(typesOf(await shop.edit({ 'lonely.js': '' }))).toEqual(['no_related_tests']);
  rmSync(shop.path('math.js'));
  expect(failuresOf(await shop.send(events.stop()))).toMatchObject([
    { file: 'cart.test.js', error: expect.stringContaining("Cannot find module './math'") },
  ]);
});
