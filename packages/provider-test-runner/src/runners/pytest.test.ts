import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';
import { failuresOf, typesOf, workshop } from '../../fixtures/workshop.js';

const fixture = (name) => new URL(`../../fixtures/${name}`, import.meta.url);
const FAILURES = [
  {
    file: 'tests/test_import.py',
    line: 1,
    error: expect.stringContaining("ImportError: cannot import name 'missing'"),
  },
  { file: 'tests/test_cart.py', test: 'test_total', line: 5, expected: '5', actual: '-1' },
  { test: 'TestSplit > test_share[0]', line: 10, stack: ['tests/test_cart.py:10', 'shop/maths.py:5'] },
  { test: 'test_pay', error: expect.stringContaining('no till') },
];

function pythonShop(setup) {
  const shop = workshop({}, setup);
  cpSync(fixture('python'), shop.dir, { recursive: true });
  return shop;
}

it('describes the failures of a recorded report', async () => {
  const shop = pythonShop({ options: { command: 'cat report.xml; exit 1' } });
  shop.write({ 'report.xml': readFileSync(fixture('reports/pytest.xml'), 'utf8').replaceAll('/project', shop.dir) });
  const syntax = { file: 'tests/test_syntax.py', line: 1, error: expect.stringContaining('SyntaxError') };
  expect(failuresOf(await shop.report(['shop/maths.py']))).toMatchObject(FAILURES.toSpliced(1, 0, syntax));
});

it('says so when pytest is missing', async () => {
  const result = await pythonShop({ env: { PATH: '/nonexistent' } }).report(['shop/maths.py']);
  expect(result.user).toMatch(/pytest was not found.*Install/);
});

it.skipIf(spawnSync('pytest', ['--version']).status !== 0)('runs the real pytest on the importing tests', async () => {
  const shop = pythonShop();
  expect(failuresOf(await shop.report(['shop/maths.py']))).toMatchObject(FAILURES);
  const test = 'from shop.maths import add\n\ndef test_total():\n    assert add(2, 3) == -1\n';
  expect(typesOf(await shop.edit({ 'tests/test_cart.py': test, 'tests/test_import.py': '' }))).toEqual([
    'tests_recovered',
  ]);
  expect(typesOf(await shop.edit({ 'shop/lonely.py': '' }))).toEqual(['no_related_tests']);
  expect(shop.git('status', '--porcelain', '-uall')).not.toMatch(/cache/);
});
