import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect } from 'vitest';
import { project, testWith } from '../fixtures/project.js';

const takes = (type) => `def f(x: ${type}) -> None: ...\n`;
const USE = 'from pkg import f\nold: str = 1\nf(1)\n';
const withMypy = testWith('mypy', '--version');

describe.each([
  ['mypy', withMypy, 'files = ["tests"]', 'arg-type', 'assignment'],
  ['pyright', testWith('python3', '--version'), 'include = ["tests"]', 'reportArgumentType', 'reportAssignmentType'],
])('%s', (tool, live, onlyTests, fresh, old) => {
  const python = (files) => project(files, { installed: { pyright: 'pyright' } });
  const broken = ['failed: 1 new type error', `new tests/use.py:3 ${fresh}`, `older tests/use.py:2 ${old}`];

  live('reports what an edit breaks in another file, passes a harmless one, and writes nothing', async () => {
    const p = python({ 'pyproject.toml': `[tool.${tool}]\n`, 'pkg/__init__.py': takes('int'), 'tests/use.py': USE });
    expect(await p.turn({ 'pkg/__init__.py': takes('str') })).toEqual(broken);
    expect(await p.turn({ 'pkg/__init__.py': takes('int') })).toEqual(['passed: no new type errors', broken[2]]);
    expect(p.litter()).toEqual([]);
  });

  live("sees a worktree's code, before and after, where the main checkout is installed editable", async () => {
    const p = python({
      'pyproject.toml': `[tool.${tool}]\n${onlyTests}\n`,
      'code/pkg/__init__.py': takes('int'),
      'code/pkg/py.typed': '',
      'tests/use.py': USE,
    });
    execFileSync('python3', ['-m', 'venv', '--without-pip', '.venv'], { cwd: p.dir });
    const site = execFileSync(join(p.dir, '.venv/bin/python'), ['-c', 'import site; print(site.getsitepackages()[0])']);
    writeFileSync(join(String(site).trim(), 'pkg.pth'), join(p.dir, 'code'));
    p.git('worktree', 'add', 'ignored-tree');
    const changes = { 'ignored-tree/code/pkg/__init__.py': takes('str') };
    expect(await p.turn(changes, { cwd: join(p.dir, 'ignored-tree') })).toEqual(
      broken.map((line) => line.replace('tests/', 'ignored-tree/tests/')),
    );
  });
});

withMypy("mypy gets the Makefile's flags, and an older syntax error is no pass", async () => {
  const p = project({ Makefile: 'types:\n\t@python -m mypy --strict src\n', 'src/a.py': '', 'src/b.py': '' });
  expect(await p.turn({ 'src/a.py': 'def f(x): ...\n' })).toContain('new src/a.py:1 no-untyped-def');
  expect(await p.turn({ 'src/b.py': 'def (\n' })).toEqual(['failed: 1 new type error', 'new src/b.py:1 syntax']);
  expect((await p.turn({ 'src/a.py': 'x: str = 1\n' }))[0]).toBe('not-checked: an older error stops mypy');
});

withMypy('after an upgrade, a finding on both sides is of unknown age', async () => {
  const p = project({ 'mypy.ini': '[mypy]\n', 'requirements.txt': 'dep==1\n', 'a.py': 'x: str = 1\n', 'b.py': '' });
  const added = await p.turn({ 'requirements.txt': 'dep==1\nmore==1\n', 'b.py': '#\n' });
  expect(added).toContain('older a.py:1 assignment');
  expect(await p.turn({ 'requirements.txt': 'dep==2\n', 'b.py': '' })).toContain('unknown a.py:1 assignment');
});
