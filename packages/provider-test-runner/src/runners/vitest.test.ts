import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import { events } from '@prebrief/testing';
import fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import { pinned } from '../../../../tools/rig/pinned.js';
import { add, failuresOf, typesOf, VITEST, workshop } from '../../fixtures/workshop.js';
import { WarmPool } from '../vitest/warm-pool.js';
import { packageSuite } from './package.js';

const link = VITEST;
const vitestSuite = (dir) => packageSuite(dir, { test: 'vitest' }, 'test');
const testFile = (body, imports = "import { add } from './math';") => `import { describe, expect, it } from 'vitest';
import { appendFileSync } from 'node:fs';
${imports}
appendFileSync('runs.log', process.ppid + '\\n');
describe('cart', () => it('adds', async () => {
  ${body}
}));
`;
const PROJECT = {
  'package.json': { type: 'module', scripts: { test: 'vitest' } },
  'math.js': add('+'),
  'cart.test.js': testFile('expect(add(2, 3)).toBe(5);'),
  'other.test.js': testFile('', ''),
};
const FAILURE = {
  file: 'cart.test.js',
  test: 'cart > adds',
  line: 6,
  error: 'AssertionError: expected -1 to be 5 // Object.is equality',
  expected: '5',
  actual: '-1',
  stack: [expect.stringMatching(/^cart.test.js:6:\d+$/)],
};

it('answers edits from one warm process, which is replaced if it dies and ends with the session', async () => {
  const shop = workshop(PROJECT, { link });
  expect(failuresOf(await shop.edit({ 'math.js': add('-') }))).toEqual([FAILURE]);
  const unparsed = await shop.edit({ 'math.js': 'export const add = (;' });
  expect(failuresOf(unparsed)).toMatchObject([{ file: 'cart.test.js', error: expect.stringMatching(/pars/i) }]);
  expect(typesOf(await shop.edit({ 'math.js': add('+') }))).toEqual(['tests_recovered']);
  const stray = testFile("Promise.reject(new Error('lost')); await new Promise((done) => setTimeout(done, 50));", '');
  expect(failuresOf(await shop.edit({ 'new.test.js': stray }))).toMatchObject([
    { file: 'new.test.js', error: 'Unhandled error: Error: lost' },
  ]);
  const [pid] = shop.runs();
  expect(new Set(shop.runs())).toEqual(new Set([pid]));
  expect(isAlive(Number(pid))).toBe(true);
  process.kill(Number(pid), 'SIGKILL');
  expect((await shop.edit({ 'new.test.js': testFile('', '') })).notes).toEqual([
    'Ran in .: vitest run',
    'Vitest for new.test.js: 1 test passed, 0 failed (warm)',
  ]);
  const successor = Number(shop.runs().at(-1));
  expect(isAlive(successor)).toBe(true);
  await shop.close();
  await expect.poll(() => isAlive(successor)).toBe(false);
});

it('runs cold where warming fails, with the same report', async () => {
  const config = "if (process.argv[1].includes('warm')) throw new Error('CLI only'); export default {};";
  const result = await workshop({ ...PROJECT, 'vitest.config.js': config }, { link }).edit({ 'math.js': add('-') });
  expect(failuresOf(result)).toEqual([FAILURE]);
  expect(result.notes[1]).toContain('cold, because warming failed: Error: CLI only');
});

it('reports a config that does not load as a failure', async () => {
  const result = await workshop(PROJECT, { link }).edit({ 'vitest.config.js': "throw new Error('bad config');" });
  expect(failuresOf(result)).toMatchObject([{ error: expect.stringContaining('bad config') }]);
});

it("uses the script's flags, and tears a global setup down after each run", async () => {
  const setup = `import { appendFileSync } from 'node:fs';
    export default () => () => appendFileSync('runs.log', 'teardown\\n');`;
  const files = {
    ...PROJECT,
    'package.json': { type: 'module', scripts: { test: 'npm run unit', unit: 'vitest --coverage --config unit.js' } },
    'unit.js': "export default { test: { globalSetup: './setup.js' } };",
    'setup.js': setup,
  };
  const shop = workshop(files, { link });
  expect(failuresOf(await shop.edit({ 'math.js': add('-') }))).toEqual([FAILURE]);
  await expect.poll(shop.runs).toContain('teardown');
});

it('ends a test that spins, with its workers', async () => {
  const shop = workshop(PROJECT, { link });
  const pool = new WarmPool();
  const abort = new AbortController();
  shop.write({ 'other.test.js': testFile("appendFileSync('runs.log', process.pid + '\\n'); for (;;);", '') });
  const job = {
    selection: [shop.path('other.test.js')],
    env: { PATH: process.env.PATH },
    deadline: Date.now() + 100_000,
    signal: abort.signal,
    pool,
  };
  const running = vitestSuite(shop.dir).run(job);
  await expect.poll(shop.runs, { timeout: 90_000 }).toHaveLength(2);
  abort.abort();
  expect(await running).toMatchObject({ kind: 'timed-out' });
  await expect.poll(() => shop.runs().map(Number).filter(isAlive)).toEqual([]);
  expect(
    await vitestSuite(shop.dir).run({ ...job, signal: new AbortController().signal, deadline: Date.now() + 300 }),
  ).toMatchObject({
    kind: 'timed-out',
  });
});

it('leaks no part of a token that Vitest shortens', async () => {
  const token = 'zq81LmWx0pTr55Yb7Kd2Hn'.repeat(3);
  const shop = workshop(PROJECT, { link, env: { PATH: process.env.PATH, SHOP_TOKEN: token } });
  const result = await shop.edit({ 'other.test.js': testFile("expect(process.env.SHOP_TOKEN).toBe('x');", '') });
  expect(result.model).toContain('to be');
  expect(result.model).not.toContain(token.slice(0, 8));
});

it.each(['vitest', 'vitest --no-isolate', 'nice vitest'])(
  'neither writes nor fails a new snapshot under "%s"',
  async (test) => {
    const shop = workshop(
      { ...PROJECT, 'package.json': { type: 'module', scripts: { test } } },
      { link, env: { PATH: process.env.PATH, CI: '1' } },
    );
    const snapshots =
      "expect(1).toMatchSnapshot(); expect(2).toMatchInlineSnapshot(); await expect('a').toMatchFileSnapshot('a.txt');";
    expect((await shop.edit({ 'other.test.js': testFile(snapshots, '') })).model).toBe('');
    expect(shop.status()).toBe('M other.test.js');
    expect(readFileSync(shop.path('other.test.js'), 'utf8')).toBe(testFile(snapshots, ''));
    expect(existsSync(shop.path('node_modules/.vite'))).toBe(false);
    expect(
      failuresOf(await shop.edit({ 'other.test.js': testFile(`${snapshots} expect(3).toBe(4);`, '') })),
    ).toMatchObject([{ actual: '3' }]);
  },
);

it("stays warm under a wrapper, whose variables win over the shell's", async () => {
  const files = {
    ...PROJECT,
    'package.json': { type: 'module', scripts: { test: 'dotenv -e .env.test -o -- vitest' } },
    '.env.test': 'DATABASE_URL=test',
    'cart.test.js': testFile("expect([process.env.DATABASE_URL, add(2, 3)]).toEqual(['test', 5]);"),
  };
  const dotenv = { 'node_modules/.bin/dotenv': join(pinned('runners'), '.bin/dotenv') };
  const shop = workshop(files, { link: { ...link, ...dotenv }, env: { PATH: process.env.PATH, DATABASE_URL: 'live' } });
  expect((await shop.edit({ 'math.js': `\n${add('+')}` })).notes).toEqual([
    expect.stringMatching(/^Ran in \.: vitest run/),
    'Vitest for math.js: 1 test passed, 0 failed (warm)',
  ]);
  expect(failuresOf(await shop.edit({ '.env.test': 'DATABASE_URL=other' }))).toMatchObject([
    { actual: expect.stringContaining('other') },
  ]);
});

it('runs the steps of the script before Vitest, outside the tree', async () => {
  const files = {
    ...PROJECT,
    'package.json': { type: 'module', scripts: { test: 'npm run gen && vitest run', gen: 'cp source.js made.js' } },
    'source.js': add('+'),
    'cart.test.js': testFile('expect(add(2, 3)).toBe(5);', "import { add } from './made.js';"),
  };
  const shop = workshop(files, { link });
  expect(failuresOf(await shop.edit({ 'source.js': add('-') }))).toEqual([FAILURE]);
  expect(shop.status()).toBe('M source.js');
});

it.each(['vitest run cart', 'nice vitest run cart'])(
  '"%s" keeps its filter, turns coverage off, and judges under a DOM environment beside a test that does not parse',
  async (test) => {
    const files = {
      ...PROJECT,
      'package.json': { type: 'module', scripts: { test } },
      'vitest.config.js': "export default { test: { environment: './dom.js', coverage: { enabled: true } } };",
      'dom.js': "export default { name: 'dom', viteEnvironment: 'client', setup: () => ({ teardown() {} }) };",
      'cart-wip.test.ts': 'const = ;',
      'live.test.js': testFile('expect(add(2, 3)).toBe(5);'),
    };
    const result = await workshop(files, { link }).edit({ 'math.js': add('-') });
    expect(failuresOf(result)).toEqual([FAILURE]);
    expect(result.notes[1]).toContain('0 tests passed, 1 failed');
  },
);

it.each([
  ['vitest', 1],
  ['nice vitest', 1],
  ['vitest --passWithNoTests', 0],
])('fails as "%s" would when the last test is deleted', async (test, failures) => {
  const { 'other.test.js': _, ...files } = { ...PROJECT, 'package.json': { type: 'module', scripts: { test } } };
  const shop = workshop(files, { link });
  expect(failuresOf(await shop.shell(() => rmSync(shop.path('cart.test.js'))))).toHaveLength(failures);
});

it('runs the tests that use an edited mock, and those of a file that a command deleted', async () => {
  const imports = "import { vi } from 'vitest'; import { add } from './math.js'; vi.mock('./math.js');";
  const files = {
    ...PROJECT,
    '__mocks__/math.js': add('+'),
    'cart.test.js': testFile('expect(add(2, 3)).toBe(5);', imports),
    'tax.js': '',
    'other.test.js': testFile('', "import './tax';"),
  };
  const shop = workshop(files, { link });
  expect(failuresOf(await shop.edit({ '__mocks__/math.js': add('-') }))).toEqual([FAILURE]);
  expect(failuresOf(await shop.shell(() => rmSync(shop.path('tax.js'))))).toMatchObject([
    { file: 'other.test.js', error: expect.stringContaining('./tax') },
  ]);
});

it("tests a worktree's own code with the main checkout's Vitest, and leaves other worktrees alone", async () => {
  const shop = workshop({ ...PROJECT, '.gitignore': 'node_modules\n*.log\n.claude\n' }, { link });
  for (const name of ['own', 'other']) shop.git('worktree', 'add', '--quiet', `.claude/worktrees/${name}`);
  shop.write({ '.claude/worktrees/other/red.test.js': testFile('expect(1).toBe(2);', '') });
  await shop.edit({ 'vitest.config.js': 'export default {};' });
  expect(await shop.receipt()).toBe('Checked 1 file: 2 tests pass');
  expect(existsSync(shop.path('.claude/worktrees/other/runs.log'))).toBe(false);
  const inWorktree = { cwd: shop.path('.claude/worktrees/own') };
  await shop.send(events.prompt('Work apart'), inWorktree);
  expect(failuresOf(await shop.edit({ '.claude/worktrees/own/math.js': add('-') }, {}, inWorktree))).toEqual([FAILURE]);
});

it('gives the verdict of a cold run over a seeded sequence of edits', { timeout: 600_000 }, async () => {
  const config = (rate) => `export default { resolve: { alias: { '@rate': import.meta.dirname + '/${rate}.js' } } };`;
  const shop = workshop(
    {
      ...PROJECT,
      'math/index.js': add('+'),
      'low.js': 'export default 1;',
      'high.js': 'export default 2;',
      'tax.js': "import rate from '@rate'; export const tax = rate;",
      'other.test.js': testFile('expect(tax).toBe(1);', "import { tax } from './tax.js';"),
      'vitest.config.js': config('low'),
    },
    { link },
  );
  const toggle = (name, first, second) => () => {
    const body = existsSync(shop.path(name)) && readFileSync(shop.path(name), 'utf8') === first ? second : first;
    if (body === undefined) rmSync(shop.path(name));
    else shop.write({ [name]: body });
    return [shop.path(name)];
  };
  const steps = [
    toggle('math.js', add('-'), add('+')),
    // Without math.js, './math' is the folder.
    toggle('math.js', add('*'), undefined),
    toggle('math.js', add('*'), undefined),
    toggle('vitest.config.js', config('high'), config('low')),
    toggle('new.test.js', testFile('expect(add(1, 1)).toBe(2);'), undefined),
    // A change that nobody announces, seen at the next edit.
    () => {
      toggle('low.js', 'export default 3;', 'export default 1;')();
      return [shop.path('tax.js')];
    },
  ];
  const [warm, cold] = [new WarmPool(), new WarmPool()];
  onTestFinished(() => warm.close());
  cold.coldOnly.add(shop.dir);
  const verdict = async (pool, changed) => {
    const job = {
      selection: changed,
      pool,
      env: { PATH: process.env.PATH },
      deadline: Date.now() + 100_000,
      signal: new AbortController().signal,
    };
    const { report, note } = await vitestSuite(shop.dir).run(job);
    expect(note).toBe(pool === warm ? 'warm' : 'cold');
    const failures = report.failures.map(({ file, test, error }) => `${file} ${test} ${error}`).sort();
    return { passed: report.passed.length, failures, files: report.files.toSorted() };
  };
  const order = fc.shuffledSubarray(steps, { minLength: steps.length });
  const seen = new Set();
  await verdict(warm, 'all');
  for (const step of fc.sample(order, { seed: 4, numRuns: 2 }).flat()) {
    const changed = step();
    const isConfig = changed[0].endsWith('.config.js');
    const [ours, theirs] = await Promise.all([verdict(warm, changed), verdict(cold, isConfig ? 'all' : changed)]);
    expect(ours).toEqual(theirs);
    seen.add(JSON.stringify(ours));
  }
  expect(seen.size).toBeGreaterThan(5);
});
