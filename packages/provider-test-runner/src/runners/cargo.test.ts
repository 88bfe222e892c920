import { execFileSync, spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { failuresOf, typesOf, workshop } from '../../fixtures/workshop.js';

const manifest = (name, more = '') => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n${more}`;
const maths = (body) =>
  `/// \`\`\`\n/// assert_eq!(maths::add(0, 0), 1);\n/// \`\`\`\npub fn add(a: i32, b: i32) -> i32 { ${body} }\n`;
const cart = (attribute = '') => `#[test]\n${attribute}fn adds() {\n    assert_eq!(maths::add(2, 3), 5);\n}\n`;
const PROJECT = {
  '.gitignore': 'target\n',
  'Cargo.toml': '[workspace]\nmembers = ["maths", "cart"]\nresolver = "2"\n',
  'maths/Cargo.toml': manifest('maths'),
  'maths/src/lib.rs': maths('a + b'),
  'cart/Cargo.toml': manifest('cart', '[dependencies]\nmaths = { path = "../maths" }\n'),
  'cart/src/lib.rs': cart(),
};
const cargoShop = () => workshop(PROJECT, { env: process.env, options: { timeoutMs: 300_000 } });

describe.skipIf(spawnSync('cargo', ['--version']).status !== 0)('the real Cargo', { timeout: 600_000 }, () => {
  it('tests dependents, knows a documentation test that has moved, and writes nothing', async () => {
    const shop = cargoShop();
    const broken = await shop.edit({ 'maths/src/lib.rs': `\n\n${maths('a - b')}` });
    expect(failuresOf(broken)).toMatchObject([
      { file: 'cart/src/lib.rs', test: 'adds', line: 3, expected: '5', actual: '-1' },
    ]);
    expect(typesOf(broken)).toContain('older_test_failures');
    expect(typesOf(await shop.edit({ 'cart/src/lib.rs': cart('#[ignore]\n') }))).toEqual(['tests_silenced']);
    expect(await shop.receipt()).toBe('Checked 2 files: no new test failures (1 test newly skipped, 1 older failure)');
    expect(shop.status()).toBe('M cart/src/lib.rs\n M maths/src/lib.rs');
  });

  it('reports a compile error and an abort in a tree that was built before', async () => {
    const shop = cargoShop();
    execFileSync('cargo', ['build', '--quiet'], { cwd: shop.dir });
    expect(failuresOf(await shop.edit({ 'maths/src/lib.rs': maths('a + c') }))).toMatchObject([
      { file: 'maths/src/lib.rs', line: 4, error: expect.stringContaining('cannot find value `c`') },
    ]);
    const aborted = await shop.edit({ 'maths/src/lib.rs': maths('if a > 0 { std::process::abort() } b') });
    expect(failuresOf(aborted)).toMatchObject([{ error: expect.stringContaining('SIGABRT') }]);
    await shop.edit({ 'maths/src/lib.rs': maths('b + a') });
    expect(await shop.receipt()).toBe('Checked 1 file: 1 test passes (1 older failure)');
  });
});
