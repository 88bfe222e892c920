import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import { checkContract, createFolder, events, tools } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { add, failuresOf, NODE_PROJECT, nodeTest, typesOf, workshop } from '../fixtures/workshop.js';
import * as exported from './index.js';

const SILENT = { model: '', user: '', decision: 'continue' };
const bash = events.afterTools(tools.bash('sed -i …'));

it('keeps the contract and exports only the provider', async () => {
  expect(Object.keys(exported)).toEqual(['default']);
  expect(await checkContract(exported.default)).toEqual([]);
});

describe('after an edit', () => {
  it('reports the importing test, runs no other, and says one line on recovery', async () => {
    const shop = workshop(NODE_PROJECT, { git: false, prefix: "prebrief café (it's) " });
    const broken = await shop.edit({ 'math.js': add('-') });
    expect(broken.decision).toBe('continue_with_feedback');
    expect(broken.blocks).toMatchObject([{ type: 'test_failure', priority: 'high' }]);
    expect(failuresOf(broken)).toEqual([
      {
        file: 'cart.test.js',
        test: 'adds',
        line: 7,
        error: expect.stringContaining('-1 !== 5'),
        expected: '5',
        actual: '-1',
        stack: ['cart.test.js:7:10'],
      },
    ]);
    expect(shop.runs()).toEqual(['cart.test.js']);

    const fixed = await shop.edit({ 'math.js': add('+') });
    expect(fixed.blocks).toMatchObject([{ type: 'tests_recovered', content: 'cart.test.js passes again.' }]);
    expect(await shop.edit({ 'math.js': `${add('+')}\n` })).toMatchObject(SILENT);
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
    expect(shop.runs()).toHaveLength(3);
  });

  it('runs once for five files edited in one reply', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'].map((name) => `${name}.js`);
    const imports = names.map((name) => `import './${name}';`).join('');
    const shop = workshop({ ...NODE_PROJECT, 'other.test.js': nodeTest('', imports) });
    expect(await shop.edit(Object.fromEntries(names.map((name) => [name, ''])))).toMatchObject(SILENT);
    await shop.send(events.stop());
    expect(shop.runs()).toEqual(['other.test.js']);
  });

  it('runs nothing for a README, a turn without edits, or what the user changed before the turn', async () => {
    const shop = workshop(NODE_PROJECT);
    shop.write({ 'math.js': add('-') });
    await shop.send(events.prompt('Explain the cart'));
    await shop.send(bash);
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
    expect(await shop.edit({ 'README.md': '# Shop' })).toMatchObject({ ...SILENT, notes: [] });
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
    expect(shop.runs()).toEqual([]);
  });

  it('runs nothing in a folder outside the project', async () => {
    const other = createFolder({ ...NODE_PROJECT, 'math.js': add('-') });
    onTestFinished(other.remove);
    const result = await workshop(NODE_PROJECT).send(events.afterTools(tools.edit(join(other.dir, 'math.js'))));
    expect(result).toMatchObject(SILENT);
    expect(existsSync(join(other.dir, 'runs.log'))).toBe(false);
  });

  it('neither repeats nor holds again for the same failure with other timings and lines', async () => {
    const body = "assert.ok(add(2, 3) === 5, 'took ' + performance.now() + 'ms at ' + new Date().toISOString());";
    const shop = workshop({ ...NODE_PROJECT, 'cart.test.js': nodeTest(body) });
    expect(failuresOf(await shop.edit({ 'math.js': add('-') }))).toHaveLength(1);
    expect((await shop.edit({ 'cart.test.js': `\n\n${nodeTest(body)}` })).model).toBe('');
    expect((await shop.send(events.stop())).model).toContain('cart.test.js');
    expect((await shop.edit({ 'math.js': add('*') })).model).toBe('');
    expect((await shop.send(events.stop(true))).model).toBe('');
    expect(shop.runs()).toHaveLength(3);
  });

  it('counts a file that does not load, once for all the tests that import it', async () => {
    const shop = workshop({ ...NODE_PROJECT, 'other.test.js': nodeTest('') });
    const result = await shop.edit({ 'math.js': 'export const add = (;' });
    expect(failuresOf(result)).toMatchObject([
      { file: 'cart.test.js', error: expect.stringContaining('SyntaxError'), stack: ['math.js:1'] },
    ]);
    expect(result.blocks[1].content).toEqual({ count: 1, tests: ['other.test.js'] });
  });

  it('fits many large failures into the budget', async () => {
    const many = "for (let n = 0; n < 40; n++) test('case ' + n, () => assert.equal('word '.repeat(3000), 'x'));";
    const result = await workshop(NODE_PROJECT).edit({ 'other.test.js': nodeTest('', many) });
    expect(failuresOf(result).map(({ error, actual }) => Boolean(error && actual))).toEqual(Array(5).fill(true));
    expect(result.blocks.at(-1).content.count).toBe(35);
  });

  it('redacts a token that a failing test prints', async () => {
    const token = 'zq81LmWx0pTr55Yb7Kd2Hn';
    const shop = workshop(NODE_PROJECT, { env: { PATH: process.env.PATH, SHOP_TOKEN: token } });
    const result = await shop.edit({ 'cart.test.js': nodeTest("assert.equal(process.env.SHOP_TOKEN, 'x');") });
    expect(failuresOf(result)[0].actual).toMatch(/redacted/i);
    expect(result.model + result.user).not.toContain(token.slice(0, 8));
  });

  it('says once that a file has no related tests', async () => {
    const shop = workshop(NODE_PROJECT);
    const result = await shop.edit({ 'lonely.js': '' });
    expect(result).toMatchObject({ decision: 'continue', user: '', blocks: [{ type: 'no_related_tests' }] });
    expect((await shop.edit({ 'lonely.js': '1' })).model).toBe('');
  });

  it.each([
    [{ devDependencies: { vitest: '4' } }, /Vitest is not installed.*Install/],
    [{ scripts: { test: 'jest' } }, /Jest is not installed.*Install/],
    [{ scripts: { test: 'mocha' } }, /No test runner was found for JavaScript.*"command"/],
  ])('names a missing runner for %j', async (manifest, message) => {
    const shop = workshop({ 'package.json': manifest });
    const result = await shop.edit({ 'math.js': add('+') });
    expect(result).toMatchObject({ outcome: 'misconfigured', decision: 'continue' });
    expect(result.user).toMatch(message);
    const options = exported.default.options.parse({});
    const [finding] = await exported.default.check({ options, cwd: shop.dir, projectDir: shop.dir, env: process.env });
    expect(`${finding.message} ${finding.fix}`).toMatch(/not installed|No test runner/);
  });

  it('ends a hanging command with all its processes, and reports a time-out', async () => {
    const shop = workshop({}, { options: { command: 'sleep 600 & echo $! > pid.log; wait', timeoutMs: 4000 } });
    const result = await shop.edit({ 'math.js': '' });
    expect(result).toMatchObject({ decision: 'continue', blocks: [{ type: 'test_timeout' }] });
    await expect.poll(() => isAlive(Number(readFileSync(shop.path('pid.log'), 'utf8')))).toBe(false);
  });
});

describe('finding the runner', () => {
  const inFolder = (folder, files) =>
    Object.fromEntries(Object.entries(files).map(([name, body]) => [`${folder}/${name}`, body]));

  it('takes the package that holds the file, and keeps its verdict when another has no runner', async () => {
    const root = { 'package.json': { devDependencies: { jest: '30' } } };
    const shop = workshop({
      ...root,
      ...inFolder('packages/a', NODE_PROJECT),
      ...inFolder('packages/b', NODE_PROJECT),
    });
    const result = await shop.edit({ 'packages/b/math.js': add('-'), 'tool.js': '' });
    expect(failuresOf(result)).toMatchObject([{ file: 'packages/b/cart.test.js' }]);
    expect(result.user).toContain('Jest is not installed');
    expect(existsSync(shop.path('packages/a/runs.log'))).toBe(false);
  });

  it('follows the agent into a worktree in mid-turn', async () => {
    const shop = workshop(NODE_PROJECT);
    const tree = createFolder();
    onTestFinished(tree.remove);
    await shop.send(events.prompt('Work apart'));
    shop.git('worktree', 'add', '--quiet', '-b', 'feat/x', tree.dir);
    tree.write({ 'math.js': add('-') });
    expect(failuresOf(await shop.send(events.stop(), { cwd: tree.dir }))).toMatchObject([{ file: 'cart.test.js' }]);
    expect(shop.runs()).toEqual([]);
  });

  it("keeps the script's flags and patterns, but not its reporter", async () => {
    const test = 'node --import ./setup.js --test --test-reporter=spec "checks/*.js"';
    const shop = workshop({
      ...NODE_PROJECT,
      'package.json': { type: 'module', scripts: { test } },
      'checks/rate.js': nodeTest('assert.equal(globalThis.rate, 1);', ''),
    });
    expect(failuresOf(await shop.edit({ 'setup.js': 'globalThis.rate = 2;' }))).toMatchObject([{ actual: '2' }]);
    expect(shop.runs()).toEqual(['rate.js']);
  });

  it('finds node:test files without a package.json', async () => {
    const shop = workshop({
      'test/cart.mjs': nodeTest('assert.equal(add(2, 3), 5);', "import { add } from '../math.mjs';"),
    });
    expect(failuresOf(await shop.edit({ 'math.mjs': add('-') }))).toMatchObject([{ file: 'test/cart.mjs' }]);
  });
});

describe('at the end of a turn', () => {
  it('catches what a command changed, committed or deleted', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Refactor'));
    shop.commit('Break it', { 'math.js': add('-') });
    await shop.send(bash);
    await shop.send(events.prompt('One more thing, in mid-turn'));
    expect(failuresOf(await shop.send(events.stop()))).toMatchObject([{ actual: '-1' }]);
    rmSync(shop.path('math.js'));
    expect((await shop.send(events.stop(true))).model).toContain('Cannot find module');
    shop.write({ 'math.js': add('+') });
    expect(await shop.send(events.stop(true))).toMatchObject({
      model: '',
      user: expect.stringContaining('passes again'),
    });
  });

  it('does not hold for an edit that a command has undone', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Try something'));
    await shop.edit({ 'math.js': add('-') });
    shop.git('restore', 'math.js');
    expect(await shop.send(events.stop())).toMatchObject({ model: '', user: expect.stringContaining('passes again') });
    shop.write({ 'math.js': add('*') });
    await shop.send(events.prompt('Explain my change'));
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
  });

  it.each([true, false])('on onStop alone, holds once per distinct failure (git: %s)', async (git) => {
    const shop = workshop(NODE_PROJECT, { git, on: ['Stop'] });
    await shop.send(events.prompt('Refactor'));
    expect(await shop.edit({ 'math.js': add('-') })).toMatchObject(SILENT);
    expect(shop.runs()).toEqual([]);
    expect(failuresOf(await shop.send(events.stop()))).toMatchObject([{ actual: '-1' }]);
    expect((await shop.send(events.stop(true))).model).toBe('');
    await shop.edit({ 'math.js': add('*') });
    expect(failuresOf(await shop.send(events.stop(true)))).toMatchObject([{ actual: '6' }]);
    expect(shop.runs()).toHaveLength(2);
  });

  it('runs nothing twice when it is declared on two events', async () => {
    const shop = workshop(NODE_PROJECT, { on: ['PostToolUse', 'Stop'] });
    await shop.send(events.prompt('Refactor'));
    shop.write({ 'math.js': add('-') });
    expect(failuresOf(await shop.send(events.stop()))).toHaveLength(1);
    expect(shop.runs()).toHaveLength(1);
  });

  it('tells a subagent of its own failure, then its parent, and never a bystander', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Delegate'));
    expect(failuresOf(await shop.edit({ 'math.js': add('-') }, { agent: { id: 'writer' } }))).toHaveLength(1);
    expect(await shop.send(events.subagentStop('reader'))).toMatchObject(SILENT);
    expect(failuresOf(await shop.send(events.subagentStop('writer')))).toHaveLength(1);
    expect(failuresOf(await shop.send(events.stop()))).toHaveLength(1);
    expect(shop.runs()).toHaveLength(1);
  });

  it("catches a subagent's command when it stops", async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Delegate'));
    shop.write({ 'math.js': add('-') });
    await shop.send({ ...bash, agent: { id: 'writer' } });
    expect(failuresOf(await shop.send(events.subagentStop('writer')))).toHaveLength(1);
  });
});

describe('a test that failed before the first edit', () => {
  it('is marked as older in a later turn, and never holds it', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.edit({ 'math.js': add('-') });
    await shop.send(events.prompt('Leave that, and add a comment'));
    const result = await shop.edit({ 'math.js': `// Sums.\n${add('-')}` });
    expect(result).toMatchObject({ decision: 'continue', blocks: [{ content: { older: true, count: 1 } }] });
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
    expect(typesOf(await shop.edit({ 'math.js': add('+') }))).toEqual(['tests_recovered']);
    expect(typesOf(await shop.edit({ 'math.js': add('-') }))).toEqual(['test_failure']);
  });

  it('counts as new when the user may have fixed it and it fails in another way', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Refactor'));
    await shop.edit({ 'math.js': add('-') });
    await shop.send(events.stop());
    shop.write({ 'math.js': add('+') });
    await shop.send(events.prompt('I fixed it. Go on'));
    expect(typesOf(await shop.edit({ 'math.js': add('*') }))).toEqual(['test_failure']);
  });

  it('is known from the baseline', async () => {
    const files = { ...NODE_PROJECT, 'other.test.js': nodeTest('assert.equal(add(0, 0), 1);') };
    const shop = workshop(files, { options: { baseline: true } });
    await shop.send(events.prompt('Refactor'));
    await expect.poll(async () => (await shop.send(bash)).notes).toEqual(['baseline: 1 test already failed']);
    const result = await shop.edit({ 'math.js': add('-') });
    expect(failuresOf(result)).toMatchObject([{ file: 'cart.test.js' }]);
    expect(result.blocks[1].content).toMatchObject({ older: true, tests: [{ test: 'other.test.js > adds' }] });
    await shop.edit({ 'math.js': add('+') });
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
  });

  it('is not taken from a baseline that an edit interrupted', async () => {
    const shop = workshop(NODE_PROJECT, { options: { baseline: true } });
    await shop.send(events.prompt('Refactor'));
    expect(typesOf(await shop.edit({ 'math.js': add('-') }))).toEqual(['test_failure']);
  });
});
