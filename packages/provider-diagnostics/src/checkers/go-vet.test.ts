import { expect } from 'vitest';
import { project, testWith } from '../fixtures/project.js';

const live = testWith('go', 'version');
const lib = (type) => `package lib\n\nfunc F(x ${type}) {}\n`;
const app = (more = '') =>
  `package app\n\nimport (\n\t"fmt"\n\t"m/lib"\n)\n\nfunc A() { fmt.Printf("%d", "old") }\nfunc B() { lib.F(1) }\n${more}`;
const files = { 'go.mod': 'module m\n\ngo 1.21\n', 'lib/lib.go': lib('int'), 'app/app.go': app() };

live('tells new findings from older ones, and reports what an edit breaks in another package', async () => {
  const p = project(files);
  expect(await p.turn({ 'app/app.go': app('func C() { fmt.Printf("%s") }\n') })).toEqual([
    'passed: no new type errors',
    'failed: 1 new lint finding',
    'new app/app.go:10 printf',
    'older app/app.go:8 printf',
  ]);
  expect(await p.turn({ 'lib/lib.go': lib('string') })).toEqual([
    'failed: 1 new type error',
    'new app/app.go:9 go-vet',
  ]);
  expect(p.litter()).toEqual([]);
});

live("an older type error hides no new one in its package, and makes no pass for the package's users", async () => {
  const old = `${lib('int')}var a int = "old"\n`;
  const p = project({ ...files, 'lib/lib.go': old });
  expect(await p.turn({ 'lib/lib.go': `${old}var b int = "new"\n` })).toContain('new lib/lib.go:5 go-vet');
  expect((await p.turn({ 'app/app.go': app('var c int = "new"\n') }))[0]).toMatch(/^not-checked: an older error/);
});

live('reports a missing import, an error in a test, and one in another module of a workspace', async () => {
  const p = project(files);
  expect(await p.turn({ 'lib/b.go': 'package lib\nimport _ "no.test/such"\n' })).toContain('new lib/b.go:2 go-vet');
  const tested = { 'lib/lib_test.go': 'package lib\nvar t int = ""\n' };
  expect(await project(files).turn(tested)).toContain('new lib/lib_test.go:2 go-vet');
  const work = project({
    'go.work': 'go 1.21\nuse ./lib\nuse ./app\n',
    'lib/go.mod': 'module m/lib\ngo 1.21\n',
    'app/go.mod': 'module m/app\ngo 1.21\n',
    'lib/lib.go': lib('int'),
    'app/app.go': app(),
  });
  expect(await work.turn({ 'lib/lib.go': lib('string') })).toContain('new app/app.go:9 go-vet');
});
