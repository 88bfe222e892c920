import { expect, it } from 'vitest';
import { pinned } from '../../../../tools/rig/pinned.js';
import { add, failuresOf, NODE_PROJECT, VITEST, workshop } from '../../fixtures/workshop.js';

const script = (test, source) => ({
  'package.json': { type: 'module', scripts: { test } },
  'math.js': add('+'),
  'cart.test.js': source,
});
const body =
  "import assert from 'node:assert'; import { add } from './math.js'; it('adds', () => assert.equal(add(2, 3), 5));";
const js = { file: 'math.js', source: add };

it.each([
  {
    ...js,
    why: 'Vitest takes a flag only once',
    files: script('vitest --no-passWithNoTests && echo done', `import { it } from 'vitest'; ${body}`),
    link: () => VITEST,
  },
  {
    ...js,
    why: 'node --test has a reporter already',
    files: script('NODE_OPTIONS=--test-reporter=spec node --test', NODE_PROJECT['cart.test.js']),
  },
  {
    ...js,
    why: "Mocha's report goes to a file",
    files: script('mocha cart.test.js > out.txt', body),
    link: () => ({ node_modules: pinned('runners') }),
  },
  {
    why: 'a conftest.py refuses a flag',
    file: 'maths.py',
    source: (operator) => `def add(a, b):\n    return a ${operator} b\n`,
    files: {
      'pytest.ini': '[pytest]\n',
      'conftest.py': 'def pytest_configure(config):\n    assert not config.option.continue_on_collection_errors\n',
      'maths.py': 'def add(a, b):\n    return a + b\n',
      'test_maths.py': 'from maths import add\ndef test_add():\n    assert add(2, 3) == 5\n',
    },
  },
])('where $why, the untouched command gives the verdict, in a copy', async ({ files, file, source, link }) => {
  const shop = workshop(files, { link: link?.() });
  const broken = await shop.edit({ [file]: source('-') });
  expect(failuresOf(broken)).toMatchObject([{ error: expect.stringContaining('exited with code 1') }]);
  await shop.edit({ [file]: `\n${source('+')}` });
  expect(await shop.receipt()).toBe('Checked 1 file: the test command passes');
  expect(shop.status()).toBe(`M ${file}`);
});

it.each([
  { test: 'node --test && node -e 0', from: 'node:test' },
  { test: 'vitest', from: 'vitest', link: () => ({ node_modules: pinned('first-vitest') }) },
])('`$test` is not run untouched where an edit leaves it nothing to run', async ({ test, from, link }) => {
  const red = `import { it } from '${from}'; it('fails', () => { throw new Error(String(process.pid)); });`;
  const shop = workshop(script(test, red), { link: link?.() });
  expect((await shop.edit({ 'math.js': add('-') })).model).toBe('');
  expect(await shop.receipt()).toMatch(/^Checked 1 file/);
});
