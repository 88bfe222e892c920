import { dirname } from 'node:path';
import { events } from '@prebrief/testing';
import { expect, it } from 'vitest';
import { pinned } from '../../../../tools/rig/pinned.js';
import { add, failuresOf, NODE_PROJECT, nodeTest, typesOf, workshop } from '../../fixtures/workshop.js';

const node22 = process.env.PREBRIEF_TEST_NODE22;
const checks = (call, equal) => `import assert from 'node:assert'; import { add } from '../math.js';
${call}('adds', (t) => { ${equal}(add(2, 3), 5); t?.end?.(); });
${call}('is older', (t) => { ${equal}(1, 2); t?.end?.(); });`;

it.each([
  ['mocha --bail -R dot', checks('it', 'assert.strictEqual').replaceAll('(t)', '()').replaceAll('t?.end?.();', '')],
  ['ava', `import test from 'ava'; ${checks('test', 't.is').replaceAll('t?.end?.();', '')}`],
  ['node test/a.js', `import test from 'tape'; ${checks('test', 't.equal')}`],
])('tells a new failure from an older one under "%s"', async (test, source) => {
  const files = { 'package.json': { type: 'module', scripts: { test } }, 'math.js': add('+'), 'test/a.js': source };
  const shop = workshop(files, { link: { node_modules: pinned('runners') } });
  expect(typesOf(await shop.edit({ 'math.js': `\n${add('+')}` }))).toEqual(['older_test_failures']);
  const result = await shop.edit({ 'math.js': add('-') });
  expect(failuresOf(result)).toHaveLength(1);
  expect(result.model).toContain('-1');
  expect(await shop.receipt()).toBe('Checked 1 file: 1 new test failure (1 older failure)');
  expect(shop.status()).toBe('M math.js');
});

it('says that nothing was checked where an earlier step of the script fails as it did before', async () => {
  const shop = workshop({
    ...NODE_PROJECT,
    'package.json': { type: 'module', scripts: { test: 'false && node --test' } },
  });
  await shop.edit({ 'math.js': add('-') });
  expect(await shop.receipt()).toBe('Not checked: the test command fails without a report, as it did before the edits');
});

it('runs a pretest script, outside the tree', async () => {
  const shop = workshop({
    'package.json': {
      type: 'module',
      scripts: { pretest: 'npm run gen', test: 'node --test', gen: 'cp source.js math.js' },
    },
    'source.js': add('+'),
    'cart.test.js': NODE_PROJECT['cart.test.js'],
  });
  expect(failuresOf(await shop.edit({ 'source.js': add('-') }))).toMatchObject([{ actual: '-1' }]);
  expect(shop.status()).toBe('M source.js');
});

it('blames an edit that breaks package.json', async () => {
  expect((await workshop(NODE_PROJECT).edit({ 'package.json': '{ "type": ' })).decision).toBe('continue_with_feedback');
});

it.skipIf(!node22)('runs a test under app/[id] on Node 22, with the flags of the script', async () => {
  const files = {
    'package.json': { type: 'module', scripts: { test: 'node --test --import ./setup.js' } },
    'setup.js': 'globalThis.five = 5;',
    'app/[id]/math.js': add('+'),
    'app/[id]/a.test.js': nodeTest('assert.equal(add(2, 3), five);'),
  };
  const shop = workshop(files, { env: { PATH: `${dirname(node22)}:${process.env.PATH}` } });
  expect(failuresOf(await shop.edit({ 'app/[id]/math.js': add('-') }))).toMatchObject([
    { file: 'app/[id]/a.test.js', expected: '5' },
  ]);
});

it('a package.json that was no JSON before the edits either is no pass', async () => {
  const shop = workshop({ 'package.json': '{ "scripts": { "test": "node --test" }, }', 'math.js': '' });
  await shop.edit({ 'math.js': '// Changed.' });
  expect((await shop.send(events.stop())).verdicts).toMatchObject([
    { outcome: 'not-checked', fix: expect.stringContaining('package.json') },
  ]);
});
