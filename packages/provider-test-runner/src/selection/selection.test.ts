import { join, relative } from 'node:path';
import { createFolder } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { parsePackages, relatedPackages } from './go.js';
import { ImportGraph } from './reach.js';
import { Workspace } from './workspace.js';

function folderOf(files) {
  const folder = createFolder(files);
  onTestFinished(folder.remove);
  const graph = new ImportGraph(
    new Workspace(
      folder.dir,
      Object.keys(files).map((name) => join(folder.dir, name)),
    ),
    () => false,
  );
  return {
    dir: folder.dir,
    reach: (name) => [...graph.reachOf(join(folder.dir, name)).files].map((file) => relative(folder.dir, file)),
  };
}

it.each([
  ['src/shop/tax.py', ['tests/test_cart.py', 'tests/test_patched.py']],
  ['src/shop/__init__.py', ['tests/test_cart.py', 'tests/test_patched.py']],
  ['src/db.py', ['tests/db/conftest.py']],
  ['tests/rates.csv', ['tests/test_patched.py']],
  ['src/cli.py', ['tests/test_cli.py']],
  ['src/unused.py', []],
])('selects the Python tests of %s', async (changed, tests) => {
  const { reach } = folderOf({
    'src/shop/cart.py': 'from . import (\n  money,  # a, b\n  tax as t,\n)\n',
    'scripts/test_live.py': 'import shop.tax',
    'tests/test_cart.py': 'import os, shop.cart as cart',
    'tests/test_patched.py': 'patch("shop.tax.RATE")\nopen("tests/rates.csv")',
    'tests/test_cli.py': '',
    'tests/db/conftest.py': 'def rows():\n    from db import connect',
    'tests/db/check_rows.py': '',
  });
  expect(
    reach(changed)
      .slice(1)
      .filter((file) => file.startsWith('tests/'))
      .sort(),
  ).toEqual(tests);
});

it.each([
  ["import '../src/lib/index.js'", 'src/lib/index.ts'],
  ["require('../src/lib')", 'src/lib/index.js'],
  ['await import(`../src/a.mjs`)', 'src/a.mjs'],
  ["import {\n  a,\n} from '#lib/tax'", 'src/tax.js'],
  ["import shop from 'shop'", 'src/index.js'],
  ["import shop from 'shop'", 'index.js'],
  ["import shop from 'shop'", 'lib/main.js'],
  ["import app from '@app'", 'src/start.ts'],
  ["jest.mock('../src/db')", 'src/__mocks__/db.js'],
  ["readFileSync(join(dir, 'rates.csv'))", 'data/rates.csv'],
  ["new URL('./rates.csv', import.meta.url)", 'test/rates.csv'],
])('follows %s to %s', async (source, changed) => {
  const { reach } = folderOf({
    'tsconfig.json': { compilerOptions: { paths: { '@app': ['src/start.ts'] } } },
    'package.json': { name: 'shop' },
    'test/a.js': source,
    'test/b.js': "import 'node:fs'",
  });
  expect(reach(changed)).toEqual([changed, 'test/a.js']);
});

it('selects exactly the files that reach a change, in any graph', async () => {
  const graphs = fc.array(fc.array(fc.nat(5), { maxLength: 2 }), { minLength: 6, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(graphs, async (graph) => {
      const sources = graph.flatMap((imports, n) => [
        [`m${n}.js`, imports.map((to) => `import './m${to}.js';`).join('\n')],
        [`test_${n}.py`, imports.map((to) => `from test_${to} import x`).join('\n')],
      ]);
      const { reach } = folderOf(Object.fromEntries(sources));
      const reaches = (n, depth = 6) => n === 0 || (depth > 0 && graph[n].some((to) => reaches(to, depth - 1)));
      const expected = [0, 1, 2, 3, 4, 5].filter((n) => reaches(n));
      expect(reach('m0.js').sort()).toEqual(expected.map((n) => `m${n}.js`));
      expect(reach('test_0.py').sort()).toEqual(expected.map((n) => `test_${n}.py`));
    }),
    { seed: 4, numRuns: 25 },
  );
});

it.each([
  ['a/a.go', ['m/a', 'm/b', 'm/c']],
  ['a/a_test.go', ['m/a']],
  ['c/testdata/in.go', ['m/c']],
])('selects the Go packages of %s', (changed, paths) => {
  const { dir } = folderOf({ 'go.mod': 'module m\n' });
  const rows = [
    `m/a\t${dir}/a\t|\t|\ta_test.go|`,
    `m/b\t${dir}/b\tm/a|fmt\t|\t|`,
    `m/c\t${dir}/c\t|\t|m/b\t|c_test.go`,
  ];
  const packages = parsePackages(`${rows.join('\n')}\nm/d\t${dir}/d\t|\t|\t|\n`);
  expect(relatedPackages(dir, packages, [join(dir, changed)]).map(({ path }) => path)).toEqual(paths);
});
