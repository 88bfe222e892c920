import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import { checkContract, createFolder, events, tools } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { add, failuresOf, NODE_PROJECT, nodeTest, typesOf, workshop } from '../fixtures/workshop.js';
import * as exported from './index.js';

const SILENT = { model: '', user: '', decision: 'continue' };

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
    expect(shop.runs()).not.toContain('other.test.js');

    const fixed = await shop.edit({ 'math.js': add('+') });
    expect(fixed.blocks).toMatchObject([{ type: 'tests_recovered', content: 'cart.test.js passes again.' }]);
    expect(await shop.edit({ 'math.js': `${add('+')}\n` })).toMatchObject(SILENT);
    expect(await shop.send(events.stop())).toMatchObject({ ...SILENT, user: 'Checked 1 file: 1 test passes' });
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
    await shop.shell(() => {});
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
    expect(await shop.edit({ 'README.md': '# Shop' })).toMatchObject({ ...SILENT, notes: [] });
    expect(await shop.receipt()).toBe('Checked 1 file: no related tests');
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
    const many = "for (let n = 0; n < 40; n++) test('case ' + n, () => assert.equal('word '.repeat(3000), 'x' + n));";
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

  it('groups the tests that fail for one cause', async () => {
    const many = "for (let n = 0; n < 9; n++) test('case ' + n, () => add(n, n));";
    const shop = workshop({
      ...NODE_PROJECT,
      'other.test.js': nodeTest('', `import { add } from './math.js'; ${many}`),
    });
    const result = await shop.edit({ 'math.js': "export const add = () => { throw new Error('closed'); };" });
    expect(failuresOf(result)).toHaveLength(1);
    expect(result.blocks.at(-1).content.count).toBe(9);
    expect(result.user.length).toBeLessThan(120);
  });

  it.each([
    [{ devDependencies: { vitest: '4' } }, /Vitest is not installed.*Install/],
    [{ scripts: { test: 'jest' } }, /Jest is not installed.*Install/],
    [{ scripts: { test: 'no-such-runner' } }, /could not be started.*no-such-runner/],
    [
      { scripts: { test: 'echo "Error: no test specified" && exit 1' } },
      /No test runner was found for JavaScript.*"command"/,
    ],
  ])('names a missing runner for %j', async (manifest, message) => {
    const shop = workshop({ 'package.json': manifest }, { env: { PATH: '/usr/bin:/bin' } });
    const result = await shop.edit({ 'math.js': add('+'), 'a.test.js': "import './math.js';" });
    expect(result).toMatchObject({ outcome: 'misconfigured', decision: 'continue' });
    expect(result.user).toMatch(message);
    expect(result.problems).toMatchObject([{ code: expect.stringMatching(/^tests-/) }]);
    expect(await shop.receipt()).toMatch(/^Not checked: /);
  });

  it('lets doctor find a runner that is not installed', async () => {
    const shop = workshop({ 'package.json': { scripts: { test: 'jest' } } });
    expect(await shop.check()).toMatchObject([
      { code: 'tests-runner-missing', message: expect.stringContaining('Jest is not installed') },
    ]);
  });

  it('reports without holding when "hold" is false, and tells of a relapse', async () => {
    const shop = workshop(NODE_PROJECT, { options: { hold: false } });
    expect(failuresOf(await shop.edit({ 'math.js': add('-') }))).toHaveLength(1);
    await shop.edit({ 'math.js': add('+') });
    expect(failuresOf(await shop.edit({ 'math.js': add('-') }))).toHaveLength(1);
    expect(await shop.send(events.stop())).toMatchObject({ model: '', user: 'Checked 1 file: 1 new test failure' });
  });

  it('passes tests that print 40 MB', async () => {
    const body = "for (let n = 0; n < 400; n++) console.log('x'.repeat(100_000)); assert.equal(add(2, 3), 5);";
    const shop = workshop({ ...NODE_PROJECT, 'cart.test.js': nodeTest(body) });
    expect(await shop.edit({ 'math.js': `// Sums.\n${add('+')}` })).toMatchObject(SILENT);
    expect(await shop.receipt()).toBe('Checked 1 file: 1 test passes');
  });

  it('ends a hanging command with all its processes, and reports a time-out', async () => {
    const shop = workshop({}, { options: { command: 'sleep 600 & echo $! > pid.log; wait', timeoutMs: 4000 } });
    const result = await shop.edit({ 'math.js': '' });
    expect(result).toMatchObject({ decision: 'continue', blocks: [{ type: 'test_timeout' }] });
    await expect.poll(() => isAlive(Number(readFileSync(shop.path('pid.log'), 'utf8')))).toBe(false);
    expect(await shop.receipt()).toBe('Not checked: the tests for math.js timed out');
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
    await shop.send(events.beforeTool(tools.bash('git worktree add … && cd … && sed -i …')));
    shop.git('worktree', 'add', '--quiet', '-b', 'feat/x', tree.dir);
    tree.write({ 'math.js': add('-') });
    expect(failuresOf(await shop.send(events.stop(), { cwd: tree.dir }))).toMatchObject([{ file: 'cart.test.js' }]);
    expect(shop.runs()).toEqual([]);
  });

  it("keeps the script's flags and patterns, but not its reporter", async () => {
    const test = 'node --import ./setup.js --test --test-reporter=spec checks/*.js';
    const shop = workshop({
      ...NODE_PROJECT,
      'package.json': { type: 'module', scripts: { test } },
      'setup.js': 'globalThis.rate = 1;',
      'checks/rate.js': nodeTest('assert.equal(globalThis.rate, 1);', ''),
    });
    expect(failuresOf(await shop.edit({ 'setup.js': 'globalThis.rate = 2;' }))).toMatchObject([{ actual: '2' }]);
    expect(new Set(shop.runs())).toEqual(new Set(['rate.js']));
  });

  it('finds node:test files without a package.json', async () => {
    const shop = workshop({
      'test/cart.mjs': nodeTest('assert.equal(add(2, 3), 5);', "import { add } from '../math.mjs';"),
      'math.mjs': add('+'),
    });
    expect(failuresOf(await shop.edit({ 'math.mjs': add('-') }))).toMatchObject([{ file: 'test/cart.mjs' }]);
  });
});

describe('at the end of a turn', () => {
  it('catches what a command changed, committed or deleted', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Refactor'));
    expect(failuresOf(await shop.shell(() => shop.commit('Break it', { 'math.js': add('-') })))).toMatchObject([
      { actual: '-1' },
    ]);
    expect((await shop.shell(() => rmSync(shop.path('math.js')))).model).toContain('Cannot find module');
    expect(typesOf(await shop.shell(() => shop.write({ 'math.js': add('+') })))).toEqual(['tests_recovered']);
    expect((await shop.send(events.stop())).model).toBe('');
  });

  it('does not hold for an edit that a command has undone', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Try something'));
    await shop.edit({ 'math.js': add('-') });
    await shop.shell(() => shop.git('restore', 'math.js'));
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
  });

  it('does not hold for a failure that a command has cured without an edit', async () => {
    const shop = workshop(NODE_PROJECT);
    expect(failuresOf(await shop.edit({ 'math.js': "export { add } from 'sums';" }))).toHaveLength(1);
    await shop.shell(() => shop.write({ 'node_modules/sums/index.js': 'exports.add = (a, b) => a + b;' }));
    expect(await shop.send(events.stop())).toMatchObject({ model: '', user: expect.stringContaining('1 test passes') });
  });

  it('runs the whole suite for new code that nothing imports, which a framework may find', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.edit({ 'migrations/0002.js': '' });
    expect(await shop.receipt()).toBe('Checked 1 file: 2 tests pass');
  });

  it('tests in the next turn what an interrupted one left untested', async () => {
    const shop = workshop(NODE_PROJECT, { on: ['Stop'] });
    await shop.send(events.prompt('Refactor'));
    await shop.edit({ 'math.js': add('-') });
    await shop.send(events.prompt('Go on'));
    expect(failuresOf(await shop.send(events.stop()))).toHaveLength(1);
  });

  it('runs the tests that reach code in ways that imports do not show', async () => {
    const spawning = nodeTest(
      "assert.equal(execFileSync('node', [['bin', 'js'].join('.')], { encoding: 'utf8' }), '5');",
      "import { execFileSync } from 'node:child_process';",
    );
    const shop = workshop({
      ...NODE_PROJECT,
      'cart.test.js': nodeTest('assert.equal(add(2, 2), 4);'),
      'bin.js': "import { add } from './math.js'; process.stdout.write(String(add(2, 3)));",
      'cli.test.js': spawning,
    });
    expect(await shop.edit({ 'math.js': add('*') })).toMatchObject(SILENT);
    expect(failuresOf(await shop.send(events.stop()))).toMatchObject([{ file: 'cli.test.js', actual: "'6'" }]);
    expect(shop.runs()).not.toContain('other.test.js');
  });

  it.each(['data/rates.json', 'data/rates.js', 'prompts/hello.txt'])(
    'runs the tests that read %s by a computed path',
    async (file) => {
      const body = `assert.equal(readFileSync(atob('${btoa(file)}'), 'utf8'), '1');`;
      const shop = workshop({
        ...NODE_PROJECT,
        [file]: '1',
        'other.test.js': nodeTest(body, "import { readFileSync } from 'node:fs';"),
      });
      await shop.edit({ [file]: '2' });
      expect(await shop.receipt()).toBe('Checked 1 file: 1 new test failure');
    },
  );

  it.each([true, false])('on onStop alone, holds once per distinct failure (git: %s)', async (git) => {
    const shop = workshop(NODE_PROJECT, { git, on: ['Stop'] });
    await shop.send(events.prompt('Refactor'));
    expect(await shop.edit({ 'math.js': add('-') })).toMatchObject(SILENT);
    expect(shop.runs()).toEqual([]);
    expect(failuresOf(await shop.send(events.stop()))).toMatchObject([{ actual: '-1' }]);
    expect((await shop.send(events.stop(true))).model).toBe('');
    await shop.edit({ 'math.js': add('*') });
    expect(failuresOf(await shop.send(events.stop(true)))).toMatchObject([{ actual: '6' }]);
  });

  it('runs nothing twice when it is declared on two events', async () => {
    const shop = workshop(NODE_PROJECT, { on: ['PostToolUse', 'Stop'] });
    await shop.send(events.prompt('Refactor'));
    await shop.edit({ 'math.js': `// Sums.\n${add('+')}` });
    expect(await shop.receipt()).toBe('Checked 1 file: 1 test passes');
    expect(shop.runs()).toHaveLength(1);
  });

  it('tells a subagent of its own failure, then its parent, and never a bystander', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Delegate'));
    expect(failuresOf(await shop.edit({ 'math.js': add('-') }, { agent: { id: 'writer' } }))).toHaveLength(1);
    expect(await shop.send(events.subagentStop('reader'))).toMatchObject(SILENT);
    expect((await shop.send(events.subagentStop('writer'))).model).toContain('cart.test.js');
    expect(failuresOf(await shop.send(events.stop()))).toHaveLength(1);
  });

  it("catches a subagent's command when it stops", async () => {
    const shop = workshop(NODE_PROJECT, { on: ['SubagentStop'] });
    await shop.send(events.prompt('Delegate'));
    await shop.shell(() => shop.write({ 'math.js': add('-') }), { agent: { id: 'writer' } });
    expect(failuresOf(await shop.send(events.subagentStop('writer')))).toHaveLength(1);
  });
});
