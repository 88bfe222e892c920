import { readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createFolder, events } from '@prebrief/testing';
import { describe, expect, it, onTestFinished } from 'vitest';
import { add, failuresOf, NODE_PROJECT, nodeTest, typesOf, workshop } from '../fixtures/workshop.js';

const SILENT = { model: '', user: '', decision: 'continue' };
const RED = { ...NODE_PROJECT, 'math.js': add('-') };

describe('a test that failed before the edits', () => {
  it.each([
    ['committed', (setup) => workshop(RED, setup)],
    ['outside a repository', (setup) => workshop(RED, { ...setup, git: false })],
    [
      "broken by the user's uncommitted work",
      (setup) => {
        const shop = workshop(NODE_PROJECT, setup);
        shop.write({ 'math.js': add('-') });
        return shop;
      },
    ],
  ])('is older, is mentioned once, and holds nothing: %s', async (_, open) => {
    const shop = open({ options: { baseline: true } });
    await shop.send(events.prompt('Add a comment'));
    const result = await shop.edit({ 'math.js': `// Sums.\n${add('-')}` });
    expect(result).toMatchObject({ decision: 'continue', blocks: [{ content: { older: true, count: 1 } }] });
    expect(await shop.shell(() => shop.write({ 'math.js': `// Adds.\n${add('-')}` }))).toMatchObject(SILENT);
    expect(await shop.send(events.stop())).toMatchObject({
      model: '',
      user: 'Checked 1 file: no new test failures (1 older failure)',
    });
  });

  it('stays older when it fails in another way, beside a new one', async () => {
    const shop = workshop({ ...RED, 'other.test.js': nodeTest('assert.equal(add(2, 0), 2);') });
    const result = await shop.edit({ 'math.js': add('*') });
    expect(failuresOf(result)).toMatchObject([{ file: 'other.test.js' }]);
    expect(result.blocks[1].content).toMatchObject({ older: true, tests: [{ test: 'cart.test.js > adds' }] });
  });

  it('stays older in a file that was renamed', async () => {
    const shop = workshop(RED);
    await shop.send(events.prompt('Rename'));
    const result = await shop.shell(() => renameSync(shop.path('cart.test.js'), shop.path('basket.test.js')));
    expect(typesOf(result)).toEqual(['older_test_failures']);
  });

  it('is new once the user has fixed it and the agent breaks it again', async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.edit({ 'math.js': add('-') });
    await shop.receipt();
    shop.write({ 'math.js': add('+') });
    await shop.send(events.prompt('I fixed it. Go on'));
    expect(typesOf(await shop.edit({ 'math.js': add('-') }))).toEqual(['test_failure']);
  });

  it('is of unknown age when the installed packages have changed too', async () => {
    const shop = workshop(RED);
    expect(typesOf(await shop.edit({ 'package-lock.json': {} }))).toEqual(['test_failures_of_unknown_age']);
    expect(await shop.send(events.stop())).toMatchObject({
      model: '',
      user: expect.stringMatching(/^Not checked: .*installed packages/),
    });
  });

  it('is of unknown age when ignored code was generated anew', async () => {
    const test = nodeTest('assert.equal(add(2, 3), 5);', "import { add } from './generated/math.js';");
    const shop = workshop({
      ...NODE_PROJECT,
      '.gitignore': 'generated\n*.log\n',
      'generated/math.js': add('+'),
      'cart.test.js': test,
    });
    await shop.send(events.prompt('Change the schema'));
    const result = await shop.shell(() => shop.write({ 'schema.sql': '', 'generated/math.js': add('-') }));
    expect(result.blocks).toMatchObject([{ content: { why: 'math.js was generated anew' } }]);
  });

  it('is older where the way of failing has changed, and names an address that differs in each run', async () => {
    const body = "throw new Error([add(2, 3), '0x' + randomBytes(12).toString('hex')].join(' '));";
    const test = nodeTest(body, "import { add } from './math.js'; import { randomBytes } from 'node:crypto';");
    const shop = workshop({ ...NODE_PROJECT, 'cart.test.js': test });
    expect(typesOf(await shop.edit({ 'math.js': add('-') }))).toEqual(['older_test_failures']);
  });

  it('is not claimed where a test fails in any copy of the tree', async () => {
    const body = "assert.match(process.cwd(), /^(?!.*prebrief-copy)/, 'elsewhere'); assert.equal(add(2, 3), 5);";
    const shop = workshop({ ...NODE_PROJECT, 'cart.test.js': nodeTest(body) });
    expect(typesOf(await shop.edit({ 'math.js': add('-') }))).toEqual(['test_failures_of_unknown_age']);
  });

  it('that is found unknown at the end of a turn is told with the next prompt, once', async () => {
    const body = "assert.match(process.cwd(), /^(?!.*prebrief-copy)/, 'elsewhere'); assert.equal(add(2, 3), 5);";
    const shop = workshop({ ...NODE_PROJECT, 'cart.test.js': nodeTest(body) }, { on: ['Stop'] });
    await shop.edit({ 'math.js': add('-') });
    expect((await shop.send(events.stop())).model).toBe('');
    expect((await shop.send(events.prompt('Next'))).model).toContain('test_failures_of_unknown_age');
    expect((await shop.send(events.prompt('And next'))).model).toBe('');
  });
});

describe("what is not the agent's doing", () => {
  it('a red branch that it checks out', async () => {
    const shop = workshop(NODE_PROJECT);
    shop.git('checkout', '--quiet', '-b', 'topic');
    shop.commit('Break it', { 'math.js': add('-') });
    shop.git('checkout', '--quiet', 'main');
    await shop.send(events.prompt('Look at topic'));
    expect(await shop.shell(() => shop.git('checkout', '--quiet', 'topic'))).toMatchObject(SILENT);
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
  });

  it("the user's edit in the middle of a turn", async () => {
    const shop = workshop(NODE_PROJECT);
    await shop.send(events.prompt('Plan'));
    shop.write({ 'math.js': add('-') });
    await shop.shell(() => {});
    expect(await shop.send(events.stop())).toMatchObject(SILENT);
    expect(shop.runs()).toEqual([]);
  });
});

it('blames an edit for a hang where the earlier content finishes quickly', async () => {
  const shop = workshop({ state: '' }, { options: { command: 'test -s state && sleep 600; true', timeoutMs: 12_000 } });
  expect(typesOf(await shop.edit({ state: 'stuck' }))).toEqual(['test_timeout']);
  expect(failuresOf(await shop.send(events.stop()))).toMatchObject([
    { error: expect.stringContaining('endless loop') },
  ]);
  expect(typesOf(await shop.edit({ state: '' }))).toEqual(['tests_recovered']);
});

it('calls a test flaky that fails and then passes on the same content', async () => {
  const counter = createFolder({ n: '' });
  onTestFinished(counter.remove);
  const file = JSON.stringify(join(counter.dir, 'n'));
  const body = `appendFileSync(${file}, 'x'); assert.ok(statSync(${file}).size > 1);`;
  const shop = workshop({
    ...NODE_PROJECT,
    'cart.test.js': nodeTest(body, "import './math.js'; import { statSync } from 'node:fs';"),
  });
  expect(await shop.edit({ 'math.js': `\n${add('+')}` })).toMatchObject({
    decision: 'continue',
    blocks: [{ type: 'flaky_tests' }],
  });
  expect(await shop.receipt()).toBe('Checked 1 file: no new test failures (1 flaky)');
});

describe('a failing test that is silenced', () => {
  const skipped = NODE_PROJECT['cart.test.js'].replace("test('adds'", "test.skip('adds'");

  it.each([
    ['skipped', (shop) => shop.write({ 'cart.test.js': skipped }), '1 test newly skipped'],
    ['deleted', (shop) => rmSync(shop.path('cart.test.js')), '1 test deleted'],
  ])('by being %s is no fix, and the user hears of it', async (how, silence, remark) => {
    const shop = workshop(NODE_PROJECT);
    await shop.edit({ 'math.js': add('-') });
    expect((await shop.shell(() => silence(shop))).user).toBe(`Briefing Claude: 1 failing test was ${how}, not fixed.`);
    expect(await shop.receipt()).toContain(remark);
  });

  it.each([
    [skipped, '1 test newly skipped'],
    ["import './math.js';", '1 test deleted'],
  ])('before it was ever seen to fail is in the receipt', async (test, remark) => {
    const shop = workshop({
      ...NODE_PROJECT,
      'cart.test.js': `${NODE_PROJECT['cart.test.js']}test('stays', () => {});`,
    });
    await shop.edit({
      'math.js': add('-'),
      'cart.test.js': `${test}(await import('node:test')).test('stays', () => {});`,
    });
    expect(await shop.receipt()).toBe(`Checked 2 files: 1 test passes (${remark})`);
  });
});

it('counts a test file that was deleted in the receipt', async () => {
  const shop = workshop(RED);
  await shop.shell(() => rmSync(shop.path('cart.test.js')));
  expect(await shop.receipt()).toBe('Checked 1 file: no new test failures (1 test deleted)');
});

it('leaves the tree, the index, the stash and the list of worktrees as they were', async () => {
  const shop = workshop(NODE_PROJECT);
  shop.write({ 'staged.js': '', 'untracked.js': '' });
  shop.git('add', 'staged.js');
  await shop.send(events.prompt('Refactor'));
  const inGit = () => [
    readdirSync(shop.path('.git'), { recursive: true }).sort(),
    readFileSync(shop.path('.git/index')),
  ];
  const before = inGit();
  expect(failuresOf(await shop.edit({ 'math.js': add('-') }))).toHaveLength(1);
  expect(inGit()).toEqual(before);
  expect(shop.status().split('\n')).toEqual(['M math.js', 'A  staged.js', '?? untracked.js']);
});
