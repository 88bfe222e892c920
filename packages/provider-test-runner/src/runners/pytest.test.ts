import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { events } from '@prebrief/testing';
import { describe, expect, it } from 'vitest';
import { failuresOf, typesOf, workshop } from '../../fixtures/workshop.js';

const maths = (operator) => `def add(a, b):\n    return a ${operator} b\n`;
const cart = (mark = '') =>
  `import pytest\nfrom shop.maths import add\n\nclass TestCart:\n${mark}    @pytest.mark.parametrize("n", [5])\n    def test_total(self, n):\n        assert add(2, 3) == n\n`;
const PROJECT = {
  '.gitignore': '.venv\n.claude\n*.log\n',
  'pyproject.toml': '[tool.pytest.ini_options]\n',
  'shop/__init__.py': '',
  'shop/maths.py': maths('+'),
  'tests/test_cart.py': cart(),
  'tests/test_other.py': 'def test_other():\n    open("runs.log", "a").write("other\\n")\n',
};
const FAILURE = { file: 'tests/test_cart.py', test: 'TestCart > test_total[5]', line: 7, expected: '5', actual: '-1' };

it('says so when pytest is missing', async () => {
  const shop = workshop(PROJECT, { git: false, env: { PATH: '/nonexistent' } });
  expect((await shop.edit({ 'shop/maths.py': '' })).user).toMatch(/pytest was not found.*Install/);
});

/** A project with its code under src/, and a virtual environment that `install` fills. */
function withEnvironment(install) {
  const { 'shop/__init__.py': init, 'shop/maths.py': code, ...rest } = PROJECT;
  const shop = workshop({ ...rest, 'src/shop/__init__.py': init, 'src/shop/maths.py': code });
  const python = join(dirname(execFileSync('sh', ['-c', 'command -v pytest'], { encoding: 'utf8' }).trim()), 'python');
  execFileSync(python, ['-m', 'venv', '--without-pip', '--system-site-packages', shop.path('.venv')]);
  const ask = 'import os, sysconfig; print(os.path.relpath(sysconfig.get_path("purelib")))';
  const site = execFileSync(shop.path('.venv/bin/python'), ['-c', ask], { cwd: shop.dir, encoding: 'utf8' }).trim();
  shop.write(
    Object.fromEntries(Object.entries(install(shop.path('src'))).map(([name, body]) => [`${site}/${name}`, body])),
  );
  return shop;
}

describe.skipIf(spawnSync('pytest', ['--version']).status !== 0)('the real pytest', () => {
  it('runs the importing tests, and writes nothing', async () => {
    const shop = workshop(PROJECT);
    expect(failuresOf(await shop.edit({ 'shop/maths.py': maths('-') }))).toMatchObject([FAILURE]);
    expect(failuresOf(await shop.edit({ 'shop/maths.py': '' }))).toMatchObject([
      { file: 'tests/test_cart.py', line: 2, error: expect.stringContaining("cannot import name 'add'") },
    ]);
    expect(typesOf(await shop.edit({ 'shop/maths.py': `\n${maths('+')}` }))).toEqual(['tests_recovered']);
    expect(await shop.receipt()).toBe('Checked 1 file: 1 test passes');
    expect([shop.status(), shop.runs()]).toEqual(['M shop/maths.py', []]);
  });

  it('leaves ignored tests alone, and takes a partial run for no failure of coverage', async () => {
    const { 'pyproject.toml': _, ...rest } = PROJECT;
    const shop = workshop({
      ...rest,
      '.pytest.ini': '[pytest]\naddopts = --ignore=tests/live --cov=. --cov-fail-under=100 --junitxml=out.xml\n',
      'tests/live/test_live.py': 'import shop.maths\nopen("runs.log", "a").write("live\\n")\n',
    });
    await shop.edit({ 'shop/maths.py': `\n${maths('+')}` });
    expect(await shop.receipt()).toBe('Checked 1 file: 1 test passes');
    expect([shop.status(), shop.runs()]).toEqual(['M shop/maths.py', []]);
  });

  it('tells the user of a broken test that was marked to be skipped', async () => {
    const shop = workshop(PROJECT);
    await shop.edit({ 'shop/maths.py': maths('-') });
    expect(typesOf(await shop.edit({ 'tests/test_cart.py': cart('    @pytest.mark.skip\n') }))).toEqual([
      'tests_silenced',
    ]);
    expect(await shop.receipt()).toContain('1 test newly skipped');
  });

  it('tells a new subtest from an older one of the same test', async () => {
    const cases = `import unittest
from shop.maths import add

class TestCart(unittest.TestCase):
    def test_all(self):
        for total in (0, 5):
            with self.subTest(total=total):
                self.assertEqual(add(2, 3), total)
`;
    const shop = workshop({ ...PROJECT, 'tests/test_cart.py': cases });
    expect(failuresOf(await shop.edit({ 'shop/maths.py': maths('-') }))).toMatchObject([
      { test: 'TestCart > test_all (total=5)' },
    ]);
  });

  it('blames an edit for a test that fails only after another', async () => {
    const shop = workshop({ ...PROJECT, 'tests/test_a.py': 'import shop.maths\ndef test_a(): shop.maths.add(0, 0)\n' });
    const counting = 'calls = []\ndef add(a, b):\n    calls.append(1)\n    return a + b + len(calls) - 1\n';
    expect(failuresOf(await shop.edit({ 'shop/maths.py': counting }))).toMatchObject([{ actual: '6' }]);
  });

  const finder = (src) => `import sys, importlib.util
class Finder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        return importlib.util.spec_from_file_location(name, ${JSON.stringify(`${src}/shop/__init__.py`)}) if name == "shop" else None
sys.meta_path.append(Finder)
`;
  it.each([
    ['a path', (src) => ({ 'shop.pth': src })],
    ['an import hook', (src) => ({ 'shop.pth': 'import shop_finder', 'shop_finder.py': finder(src) })],
  ])("tests a worktree's own code where the main checkout is installed as editable, by %s", async (_, install) => {
    const shop = withEnvironment(install);
    expect(failuresOf(await shop.edit({ 'src/shop/maths.py': maths('*') }))).toMatchObject([{ actual: '6' }]);
    await shop.receipt();
    shop.git('worktree', 'add', '--quiet', '.claude/worktrees/own');
    const inWorktree = { cwd: shop.path('.claude/worktrees/own') };
    await shop.send(events.prompt('Work apart'), inWorktree);
    expect(
      failuresOf(await shop.edit({ '.claude/worktrees/own/src/shop/maths.py': maths('-') }, {}, inWorktree)),
    ).toMatchObject([FAILURE]);
  });

  it('does not pass an edit on an installed copy of the code', async () => {
    const shop = withEnvironment((src) => ({
      'shop/__init__.py': '',
      'shop/maths.py': readFileSync(join(src, 'shop/maths.py')),
    }));
    await shop.edit({ 'src/shop/maths.py': maths('-') });
    expect(await shop.receipt()).toMatch(/^Not checked: the tests import an installed copy/);
  });

  it('a doctest that needs any other test before it is judged in that company', async () => {
    const shop = workshop({
      'pytest.ini': '[pytest]\ntestpaths = tests docs\naddopts = --doctest-glob=*.rst\n',
      'maths.py': maths('+'),
      'tests/conftest.py': `import pytest, maths
@pytest.fixture(autouse=True)
def names(doctest_namespace):
    doctest_namespace['add'] = maths.add
`,
      'tests/test_one.py': 'def test_one():\n    pass\n',
      'tests/test_two.py': 'def test_two():\n    pass\n',
      'docs/use.rst': '>>> add(2, 3)\n5\n',
    });
    expect(failuresOf(await shop.edit({ 'maths.py': maths('-') }))).toMatchObject([{ file: 'docs/use.rst' }]);
    await shop.edit({ 'maths.py': maths('+') });
    await shop.receipt();
    await shop.send(events.prompt('Next'));
    expect(failuresOf(await shop.shell(() => shop.git('rm', 'tests/test_one.py')))).toEqual([]);
    expect(await shop.receipt()).toBe('Checked 1 file: 2 tests pass (1 test deleted)');
  });
});
