import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { failuresOf, typesOf, workshop } from '../../fixtures/workshop.js';

function goShop(setup) {
  const shop = workshop({}, setup);
  cpSync(new URL('../../fixtures/go', import.meta.url), shop.dir, { recursive: true });
  return shop;
}

it('says so when Go is missing', async () => {
  expect((await goShop({ env: { PATH: '/nonexistent' } }).report(['mathx/add.go'])).user).toContain('go was not found');
});

it.skipIf(spawnSync('go', ['version']).status !== 0)(
  'runs the real Go on the importing packages',
  { timeout: 600_000 },
  async () => {
    const shop = goShop({ env: process.env, options: { timeoutMs: 300_000 } });
    const failures = failuresOf(await shop.report(['mathx/add.go'])).sort((a, b) => a.file.localeCompare(b.file));
    expect(failures).toMatchObject([
      { file: 'cart/cart_test.go', test: 'TestTotal/two_items', line: 13, expected: '5', actual: '-1' },
      { file: 'crash/crash_test.go', test: 'TestFirst', line: 9, stack: ['mathx/add.go:5', 'crash/crash_test.go:9'] },
    ]);
    const fixed = readFileSync(shop.path('mathx/add.go'), 'utf8').replace('a - b', 'a + b').replace('a[0]', 'len(a)');
    expect(typesOf(await shop.edit({ 'mathx/add.go': fixed }))).toEqual(['tests_recovered']);
    expect(failuresOf(await shop.report(['broken/broken.go']))).toMatchObject([
      { file: 'broken/broken.go', line: 3, error: 'broken/broken.go:3:23: undefined: missing' },
    ]);
    const mended = await shop.edit({ 'broken/broken.go': 'package broken\n\nfunc F() {}\n' });
    expect(typesOf(mended)).toEqual(['tests_recovered']);
    rmSync(shop.path('mathx'), { recursive: true });
    expect((await shop.report(['mathx/add.go'])).model).toContain('example.com/shop/mathx');
  },
);
