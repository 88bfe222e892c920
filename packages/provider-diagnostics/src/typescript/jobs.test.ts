import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { found, link, project, quiet, verdicts } from '../fixtures/project.js';

const compilerOptions = { strict: true, lib: ['es5'], types: [], skipLibCheck: true, module: 'preserve' };
const USE = "import { f } from '../lib/f';\nexport const old: string = 1;\nf(1);\n";
const ONE = 'failed: 1 new type error';
const takes = (type) => `export const f = (x: ${type}) => x;\n`;

describe.each(['typescript', 'typescript7'])('%s', (typescript) => {
  const typed = (files = {}) =>
    project(
      {
        'tsconfig.json': { compilerOptions: { ...compilerOptions, composite: true } },
        'lib/f.ts': takes('number'),
        'app/use.ts': USE,
        ...files,
      },
      { installed: { typescript } },
    );

  test('reports the error that an edit causes in another file, then the recovery, and writes nothing', async () => {
    const p = typed();
    await p.prompt();
    const result = await p.edit({ 'lib/f.ts': takes('string') });
    expect(found(result)).toEqual(['app/use.ts:3']);
    expect(result.user).toBe('Briefing Claude: 1 new error in app/use.ts.');
    expect(result.notes.find((note) => note.includes('--project')).match(/--noEmit/g)).toHaveLength(1);
    expect(result.blocks[0]).toMatchObject({
      priority: 'high',
      content: { findings: [{ rule: 'TS2345', source: 'f(1);' }] },
    });
    expect((await p.edit({ 'lib/f.ts': takes('unknown') })).blocks).toMatchObject([{ type: 'diagnostics_fixed' }]);
    expect(p.git('status', '--porcelain')).toBe('M lib/f.ts');
  });

  test('a renamed file keeps its old errors, and a deleted one breaks its importers', async () => {
    const p = typed();
    await p.prompt();
    p.git('mv', 'app', 'moved');
    expect(await p.bash()).toMatchObject(quiet);
    rmSync(join(p.dir, 'lib'), { recursive: true });
    expect(found(await p.bash())).toEqual(['moved/use.ts:1']);
  });

  test('finds the project behind a tsconfig that only has references', async () => {
    const p = typed({
      'tsconfig.json': { files: [], references: [{ path: './tsconfig.app.json' }] },
      'tsconfig.app.json': { compilerOptions, include: ['app', 'lib'] },
    });
    expect(found(await p.edit({ 'lib/f.ts': takes('string') }))).toEqual(['app/use.ts:3']);
  });

  test('an error in the options is reported, and so is what a stricter option finds', async () => {
    const p = typed({ 'tsconfig.json': { compilerOptions }, 'app/use.ts': 'export function g(unused: 1) {}\n' });
    const withOption = (option) => ({ 'tsconfig.json': { compilerOptions: { ...compilerOptions, ...option } } });
    expect(await p.turn(withOption({ noUnusedParameters: true }))).toContain('new app/use.ts:1 TS6133');
    expect((await p.turn(withOption({ declarationMap: true }))).join()).toMatch(/new tsconfig.json:\d+ TS5069/);
  });

  test('an error in declarations only is reported', async () => {
    const options = { ...compilerOptions, composite: true, declarationMap: true };
    const p = typed({ 'tsconfig.json': { compilerOptions: options }, 'app/use.ts': '' });
    expect(await p.turn({ 'a.ts': 'export const A = class { private a = 1; };' })).toContain('new a.ts:1 TS4094');
    expect(p.litter()).toEqual(['?? a.ts']);
  });

  test("the script's project and flags count, not the nearest tsconfig", async () => {
    const p = typed({
      'package.json': { scripts: { typecheck: 'tsc -p conf/check.json --noEmit --noUnusedParameters --pretty' } },
      'conf/check.json': { compilerOptions: { ...compilerOptions, strict: false }, include: ['../lib'] },
    });
    expect(await p.turn({ 'lib/f.ts': 'export function f(x) {}\n' })).toEqual([ONE, 'new lib/f.ts:1 TS6133']);
  });

  const workspace = (types, app = {}) => {
    const build = `node ../node_modules/typescript/bin/tsc`;
    const p = project(
      {
        'package.json': { workspaces: ['core', 'app'] },
        'core/package.json': { name: 'core', types, scripts: { build } },
        'core/tsconfig.json': {
          compilerOptions: {
            ...compilerOptions,
            composite: true,
            declarationMap: true,
            rootDir: 'src',
            outDir: 'dist',
          },
        },
        'core/src/f.ts': takes('number'),
        'app/package.json': { name: 'app', dependencies: { core: '*' } },
        'app/tsconfig.json': { compilerOptions, ...app },
        'app/use.ts': USE.replace('../lib/f', 'core'),
      },
      { installed: { typescript } },
    );
    link(p.dir, 'core', join(p.dir, 'core'));
    return { ...p, build: () => execSync(build, { cwd: join(p.dir, 'core') }) };
  };
  const RENAMED = { 'core/src/f.ts': takes('number').replace(' f ', ' g ') };
  const BROKEN = [ONE, 'new app/use.ts:1 TS2305', 'older app/use.ts:2 TS2322'];

  test('a renamed export breaks the package that imports it, as source or by a reference with nothing built', async () => {
    expect(await workspace('src/f.ts').turn(RENAMED)).toEqual(BROKEN);
    const referenced = workspace('dist/f.d.ts', { references: [{ path: '../core' }] });
    expect(await referenced.turn(RENAMED)).toEqual(BROKEN);
    expect(referenced.litter()).toEqual([]);
  });

  test('a missing or outdated build is one line that names the step; once built, the error is new', async () => {
    const p = workspace('dist/f.d.ts');
    const comment = { 'core/src/f.ts': `${takes('number')}// More\n` };
    expect(await p.turn(comment)).toEqual(['not-checked: the build of core is missing']);
    p.build();
    await p.prompt();
    const { user, blocks } = await p.edit(RENAMED);
    expect(user).toContain('the build of core is out of date. Run `npm run build` in core.');
    expect(blocks.filter(({ type }) => type === 'diagnostics')).toEqual([]);
    p.build();
    await p.bash();
    expect(verdicts(await p.stop())).toEqual(BROKEN);
  });

  test("a worktree that imports the main checkout's package is not checked", async () => {
    const p = workspace('src/f.ts');
    p.git('worktree', 'add', 'ignored-tree');
    const changes = { 'ignored-tree/core/src/f.ts': RENAMED['core/src/f.ts'] };
    expect(await p.turn(changes, { cwd: join(p.dir, 'ignored-tree') })).toEqual([
      'not-checked: this worktree imports core from the main checkout',
    ]);
  });
});

test('follows a path alias into another project', async () => {
  const p = project({
    'tsconfig.base.json': { compilerOptions: { ...compilerOptions, paths: { '@org/lib': ['./lib/f.ts'] } } },
    'lib/tsconfig.json': { extends: '../tsconfig.base.json' },
    'lib/f.ts': takes('number'),
    'app/tsconfig.json': { extends: '../tsconfig.base.json' },
    'app/use.ts': USE.replace('../lib/f', '@org/lib'),
  });
  expect(found(await p.edit({ 'lib/f.ts': takes('string') }))).toEqual(['app/use.ts:3']);
});

test('vue-tsc judges components and the files that import them; without it, they are no missing modules', async () => {
  const component = (type) =>
    `<script setup lang="ts">\nconst n: ${type} = 1;\n</script>\n<template>{{ n }}</template>\n`;
  const files = {
    'tsconfig.json': { compilerOptions: { ...compilerOptions, lib: ['es2020'] } },
    'App.vue': component('number'),
  };
  const main = { 'main.ts': "export { default } from './App.vue';\n" };
  const p = project(files, { installed: { vue: 'vue', 'vue-tsc': 'vue-tsc' } });
  expect(await p.turn(main)).toEqual(['passed: no new type errors']);
  expect(await p.turn({ 'App.vue': component('string') })).toEqual([ONE, 'new App.vue:2 TS2322']);
  expect(await project(files).turn(main)).toEqual(['passed: no new type errors']);
});

test('installing what was missing lets the turn end', async () => {
  const p = project({ 'tsconfig.json': { compilerOptions } });
  expect(found(await p.edit({ 'a.ts': "export { x } from 'dep';" }))).toEqual(['a.ts:1']);
  p.write({ 'node_modules/dep/index.d.ts': 'export const x: 1;' });
  expect(await p.stop()).toMatchObject({ model: '', user: expect.stringContaining('gone') });
});

test('an alias of the root does not lead into an example that is a package of its own', async () => {
  const p = project({
    'tsconfig.json': { compilerOptions: { ...compilerOptions, paths: { lib: ['./lib/f.ts'] } }, include: ['lib'] },
    'lib/f.ts': takes('number'),
    'example/package.json': { name: 'example' },
    'example/tsconfig.json': { compilerOptions },
    'example/use.ts': USE.replace('../lib/f', 'lib'),
  });
  expect(await p.turn({ 'lib/f.ts': takes('string') })).toEqual(['passed: no new type errors']);
});

test('what an upgraded dependency breaks does not pass for older', async () => {
  const p = project({
    'package.json': { dependencies: { dep: '1' } },
    'tsconfig.json': { compilerOptions },
    'a.ts': "export { x } from 'dep';",
  });
  p.write({ 'node_modules/dep/index.d.ts': 'export const y: 1;' });
  expect(await p.turn({ 'package.json': { dependencies: { dep: '2' } } })).toEqual([
    'not-checked: 1 type error of unknown age',
    'unknown a.ts:1 TS2305',
  ]);
});

test('code that the script generates first is generated outside the tree, however old it is there', async () => {
  const p = project({
    'package.json': { scripts: { typecheck: 'sh codegen.sh && tsc --noEmit' } },
    'codegen.sh': 'mkdir -p dist; echo "export const $(cat name) = 1;" > dist/generated.ts',
    name: 'x',
    'tsconfig.json': { compilerOptions },
  });
  p.write({ 'dist/generated.ts': 'export const outdated = 1;' });
  expect(await p.turn({ 'a.ts': "export { x } from './dist/generated';" })).toEqual(['passed: no new type errors']);
  expect(await p.turn({ 'a.ts': "export { y } from './dist/generated';" })).toEqual([ONE, 'new a.ts:1 TS2305']);
  expect(p.git('grep', '--no-index', '-l', 'outdated')).toBe('dist/generated.ts');
});
