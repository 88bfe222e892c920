import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { failuresOf, typesOf, workshop } from '../../fixtures/workshop.js';

const maths = (body) => `package mathx\n\nimport "log"\n\nvar _ = log.Fatal\n\nfunc Add(a, b int) int { ${body} }\n`;
const PROJECT = {
  'go.mod': 'module example.com/shop\n\ngo 1.21\n',
  'mathx/add.go': maths('return a + b'),
  'cart/cart_test.go': `package cart

import (
	"example.com/shop/mathx"
	"testing"
)

func TestOlder(t *testing.T) { t.Error("older") }

func TestTotal(t *testing.T) {
	t.Run("two items", func(t *testing.T) {
		if got := mathx.Add(2, 3); got != 5 {
			t.Errorf("got %d, want 5", got)
		}
	})
}
`,
};
const goShop = (files = PROJECT) => workshop(files, { env: process.env, options: { timeoutMs: 300_000 } });

it('says so when Go is missing', async () => {
  const shop = workshop(PROJECT, { git: false, env: { PATH: '/nonexistent' } });
  expect((await shop.edit({ 'mathx/add.go': '' })).user).toContain('go was not found');
});

describe.skipIf(spawnSync('go', ['version']).status !== 0)('the real Go', { timeout: 600_000 }, () => {
  it('repeats only the package of a failure that names no test file', async () => {
    const counter = createFolder({ runs: '' });
    onTestFinished(counter.remove);
    const file = join(counter.dir, 'runs');
    const test = (name, imports, body) =>
      `package ${name}\nimport ("testing"; ${imports})\nfunc TestIt(t *testing.T) { ${body} }\n`;
    const note = `dir, _ := os.Getwd(); os.WriteFile("${file}", []byte(dir), 0o600)`;
    const shop = goShop({
      ...PROJECT,
      'mathx/add_test.go': test('mathx', '', 'if Add(2, 3) != 5 { t.Fail() }'),
      'cart/cart_test.go': test('cart', '"os"; _ "example.com/shop/mathx"', note),
    });
    expect(failuresOf(await shop.edit({ 'mathx/add.go': maths('return a - b') }))).toMatchObject([{ test: 'TestIt' }]);
    expect(readFileSync(file, 'utf8')).toBe(shop.path('cart'));
  });

  it('tests the importing packages', async () => {
    const shop = goShop();
    const broken = await shop.edit({ 'mathx/add.go': maths('return a - b') });
    expect(failuresOf(broken)).toMatchObject([
      { file: 'cart/cart_test.go', test: 'TestTotal/two_items', line: 13, expected: '5', actual: '-1' },
    ]);
    expect(typesOf(broken)).toContain('older_test_failures');
    expect(failuresOf(await shop.edit({ 'mathx/add.go': maths('return missing') }))).toMatchObject([
      { file: 'mathx/add.go', line: 7, error: expect.stringContaining('undefined: missing') },
    ]);
    await shop.edit({ 'mathx/add.go': maths('return b + a') });
    expect(await shop.receipt()).toBe('Checked 1 file: 2 tests pass (1 older failure)');
    expect((await shop.shell(() => rmSync(shop.path('mathx'), { recursive: true }))).model).toContain(
      'example.com/shop/mathx',
    );
  });

  it.each([
    ['log.Fatal("no database"); return 0', 'no database'],
    ['return []int{}[a]', 'index out of range'],
  ])('gives the cause when %s ends the process', async (body, cause) => {
    expect(failuresOf(await goShop().edit({ 'mathx/add.go': maths(body) }))).toMatchObject([
      { error: expect.stringContaining(cause) },
    ]);
  });

  it("follows a workspace's modules, with the tags of make test", async () => {
    const shop = goShop({
      'go.work': 'go 1.21\n\nuse (\n\t./mathx\n\t./cart\n)\n',
      Makefile: 'test:\n\tCGO_ENABLED=0 go test -race -tags unit -coverprofile cover.out ./...\n',
      'mathx/go.mod': 'module example.com/shop/mathx\n\ngo 1.21\n',
      'mathx/add.go': PROJECT['mathx/add.go'],
      'cart/go.mod': 'module example.com/cart\n\ngo 1.21\n',
      'cart/cart_test.go': `//go:build unit\n\n${PROJECT['cart/cart_test.go']}`,
    });
    expect(failuresOf(await shop.edit({ 'mathx/add.go': maths('return a - b') }))).toMatchObject([{ actual: '-1' }]);
    expect(shop.status()).toBe('M mathx/add.go');
  });
});
