import { copyFileSync, mkdirSync, symlinkSync } from 'node:fs';
import { events } from '@prebrief/testing';
import { expect, it } from 'vitest';
import { add, failuresOf, nodeTest, typesOf, workshop } from '../../fixtures/workshop.js';

const member = (name, more = {}) => ({
  name,
  type: 'module',
  scripts: { test: 'node --test', build: 'mkdir -p dist && cp src/index.js dist' },
  ...more,
});

function monorepo(entry, files = {}) {
  const shop = workshop({
    '.gitignore': 'node_modules\ndist\n*.log\n.claude\n',
    'package.json': { workspaces: ['packages/*'], scripts: { test: 'npm test --workspaces' } },
    'packages/core/package.json': member('@shop/core', { exports: entry }),
    'packages/core/src/index.js': add('+'),
    'packages/app/package.json': member('app', { dependencies: { '@shop/core': '*' } }),
    'packages/app/app.test.js': nodeTest('assert.equal(add(2, 3), 5);', "import { add } from '@shop/core';"),
    'packages/apart/package.json': member('apart'),
    'packages/apart/apart.test.js': nodeTest('assert.fail();', ''),
    ...files,
  });
  mkdirSync(shop.path('node_modules/@shop'), { recursive: true });
  symlinkSync('../../packages/core', shop.path('node_modules/@shop/core'));
  const build = () => {
    mkdirSync(shop.path('packages/core/dist'), { recursive: true });
    copyFileSync(shop.path('packages/core/src/index.js'), shop.path('packages/core/dist/index.js'));
  };
  return { ...shop, build };
}

it("reports what an edit breaks in a dependent, and runs no other member's tests", async () => {
  const shop = monorepo('./src/index.js');
  const result = await shop.edit({ 'packages/core/src/index.js': add('+').replace('add', 'sum') });
  expect(failuresOf(result)).toMatchObject([
    { file: 'packages/app/app.test.js', error: expect.stringContaining("export named 'add'") },
  ]);
  expect(await shop.receipt()).toBe('Checked 1 file: 1 new test failure');
});

it('names the build step where a dependent would test stale output, and judges the output once it is built', async () => {
  const shop = monorepo('./dist/index.js');
  shop.build();
  await shop.send(events.prompt('Refactor'));
  const stale = await shop.edit({ 'packages/core/src/index.js': add('-') });
  expect(stale.blocks).toMatchObject([
    {
      content: 'The tests use packages/core/dist, which is older than the edits. Run `npm run build` in packages/core.',
    },
  ]);
  expect(failuresOf(await shop.shell(shop.build))).toMatchObject([{ actual: '-1' }]);
});

it("builds a dependency outside the tree where the workspace's own script would", async () => {
  const scripts = { pretest: 'npm run build --workspaces', test: 'npm test --workspaces' };
  const shop = monorepo('./dist/index.js', { 'package.json': { workspaces: ['packages/*'], scripts } });
  expect(failuresOf(await shop.edit({ 'packages/core/src/index.js': add('-') }))).toMatchObject([{ actual: '-1' }]);
  expect(shop.status()).toBe('M packages/core/src/index.js');
});

it('names the build step where the output is missing', async () => {
  const shop = monorepo('./dist/index.js');
  const result = await shop.edit({ 'packages/app/more.test.js': nodeTest('', "import '@shop/core';") });
  expect(typesOf(result)).toEqual(['tests_not_run']);
  expect(await shop.receipt()).toBe('Not checked: the tests use packages/core/dist, which is not built');
});

it("does not pass a worktree on the main checkout's packages", async () => {
  const shop = monorepo('./src/index.js');
  shop.git('worktree', 'add', '--quiet', '.claude/worktrees/own');
  const inWorktree = { cwd: shop.path('.claude/worktrees/own') };
  await shop.edit({ '.claude/worktrees/own/packages/core/src/index.js': add('-') }, {}, inWorktree);
  expect(await shop.receipt(inWorktree)).toMatch(/^Not checked: @shop\/core resolves to .*, outside this working tree/);
});

it("runs a member's script under the wrappers of the workspace's", async () => {
  const shop = monorepo('./src/index.js', {
    'package.json': { workspaces: ['packages/*'], scripts: { test: 'DB=test pnpm -r test' } },
    'packages/app/app.test.js': nodeTest("assert.equal(process.env.DB, 'test');", "import '@shop/core';"),
  });
  await shop.edit({ 'packages/core/src/index.js': add('*') });
  expect(await shop.receipt()).toBe('Checked 1 file: 1 test passes');
});
