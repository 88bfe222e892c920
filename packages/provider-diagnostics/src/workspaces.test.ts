// Package managers and task runners, which put prefixes before the findings and may stop at the
// first failure.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { OWN_MODULES, PROGRAMS } from '../../../tools/rig/programs.js';
import {
  DEBUGGER,
  ESLINT,
  linters,
  member,
  NATIVE_TSC,
  scripts,
  shop,
  TS,
  WRONG_TYPE,
} from '../fixtures/shop.js';

const CHECKS = { typecheck: 'tsc --noEmit' };
const members = { ...member('one', CHECKS, WRONG_TYPE), ...member('two', CHECKS, TS['a.ts']) };
const root = (all, more) => scripts(all, { private: true, workspaces: ['packages/*'], ...more });
const LOCK = { lockfileVersion: 3, packages: { '': {}, 'packages/one': {}, 'packages/two': {} } };

it.each([
  { name: 'npm', files: root({}), age: 'older' },
  {
    name: 'turbo',
    files: {
      ...root(
        { typecheck: 'turbo run "typecheck" --concurrency=1' },
        { packageManager: 'npm@10.0.0' },
      ),
      'package-lock.json': LOCK,
      'turbo.json': { tasks: { typecheck: {} } },
    },
    setup: { programs: { turbo: PROGRAMS.turbo() } },
    age: 'older',
  },
  {
    name: 'nx',
    files: { ...root({}), 'nx.json': { targetDefaults: { typecheck: {} } } },
    setup: {
      programs: { ...NATIVE_TSC, nx: PROGRAMS.nx() },
      links: { nx: join(OWN_MODULES, 'nx') },
    },
    age: 'unknown',
  },
])('tells members with the same path apart under $name', async ({ files, setup, age }) => {
  const project = await shop({ ...files, ...members }, setup);
  const turn = await project.turn({ 'packages/two/src/index.ts': WRONG_TYPE });
  expect(turn.ages, turn.user).toEqual({
    'packages/two/src/index.ts:1 TS2322': 'new',
    'packages/one/src/index.ts:1 TS2322': age,
  });
});

const COMPILE = 'tsc -d --outDir dist --rootDir src';

/** The second member imports the first through its dist, and the third imports nothing. */
function shopWithLibrary(build) {
  const library = { name: '@app/one', types: 'dist/index.d.ts', scripts: { build } };
  const files = {
    ...root({}),
    ...member('one', {}, TS['a.ts']),
    ...member('two', {}, "import { a } from '@app/one';\nexport const b: number = a;\n"),
    ...member('three', {}, ''),
    'packages/one/package.json': library,
    'packages/two/package.json': {
      name: '@app/two',
      scripts: CHECKS,
      dependencies: { '@app/one': '*' },
    },
  };
  return shop(files, { programs: NATIVE_TSC, links: { '@app/one': '../../packages/one' } });
}

it('blames a build that fails on the build, and on no check that does not need it', async () => {
  const project = await shopWithLibrary(`${COMPILE} && ! grep -q 2 src/index.ts`);
  const turn = await project.turn({ 'packages/one/src/index.ts': 'export const a = 2;\n' });
  expect(turn.ages).toEqual({ '`(cd packages/one && npm run build)`': 'new' });
  expect(turn.user).toContain('the build before it now fails');
  expect(turn.user).toContain('no new type errors (tsc --noEmit -p packages/one and 1 more)');
});

it('builds a member that another imports through its dist, and leaves no dist behind', async () => {
  const project = await shopWithLibrary(COMPILE);
  const turn = await project.turn({ 'packages/one/src/index.ts': "export const a = 'one';\n" });
  expect(turn.ages, turn.user).toEqual({ 'packages/two/src/index.ts:2 TS2322': 'new' });
  expect(existsSync(join(project.dir, 'packages/one/dist'))).toBe(false);
});

it('says once that no member has a new type error', async () => {
  const project = await shop(
    { ...root({}), ...member('one', {}, ''), ...member('two', {}, '') },
    { programs: NATIVE_TSC },
  );
  expect((await project.turn({ 'packages/one/src/index.ts': TS['a.ts'] })).user).toBe(
    'Checked 1 file: no new type errors (tsc --noEmit -p packages/one and 1 more)',
  );
});

it('is not green where a member fails unread beside an older error', async () => {
  const files = {
    ...root({}),
    ...members,
    ...member('two', { typecheck: 'test ! -f broken' }, ''),
  };
  expect((await (await shop(files)).turn({ 'packages/two/broken': '' })).outcomes).toEqual([
    'not-checked',
  ]);
});

it("reads ESLint's findings behind pnpm's prefixes, and is not green where pnpm stops at an older one", async () => {
  const lint = { lint: 'eslint .' };
  // pnpm prints prefixes only where packages run side by side, as the first and the third do.
  const files = {
    ...ESLINT,
    ...scripts({ lint: 'pnpm -r lint' }),
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\n',
    'packages/one/package.json': { name: '@app/one', scripts: lint },
    'packages/one/a.js': DEBUGGER,
    'packages/two/package.json': {
      name: '@app/two',
      scripts: lint,
      dependencies: { '@app/one': 'workspace:*' },
    },
    'packages/three/package.json': { name: '@app/three', scripts: { lint: 'true' } },
  };
  const project = await shop(files, { programs: { pnpm: PROGRAMS.pnpm() } });
  expect(await project.turn({ 'packages/two/a.js': DEBUGGER })).toMatchObject({
    outcomes: ['not-checked'],
    ages: { 'packages/one/a.js:1 no-debugger': 'unknown' },
  });
});

it("checks under Yarn's Plug'n'Play", async () => {
  const devDependencies = { ts: `portal:${join(linters, 'typescript')}` };
  const files = {
    ...TS,
    ...scripts({}, { devDependencies }),
    'yarn.lock': '',
    'old.ts': WRONG_TYPE,
  };
  const project = await shop(files, {
    on: ['PostToolUse'],
    programs: { yarn: PROGRAMS.yarn4() },
    install: (cwd, env) => execFileSync('yarn', ['install'], { cwd, env }),
  });
  const turn = await project.turn({ 'a.ts': WRONG_TYPE });
  expect(turn.ages, turn.user).toEqual({ 'a.ts:1 TS2322': 'new', 'old.ts:1 TS2322': 'older' });
  expect((await project.edit({ 'a.ts': TS['a.ts'] })).notes).toContainEqual(
    expect.stringMatching(/^Ran only what/),
  );
});
