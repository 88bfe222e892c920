import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { ancestors } from '@prebrief/kit/paths';
import type { Checker } from '../checker.js';
import { type Diagnostic, NotChecked } from '../job.js';
import type { Output } from '../program.js';
import { inVirtualEnv, ownCodeFirst, PYTHON, pythonProgram } from './python.js';

const REPORT = ['--show-column-numbers', '--show-error-codes', '--no-pretty', '--no-color-output'];
const LINE = /^(.+?)(?::(\d+))?(?::(\d+))?(?::\d+:\d+)?: error: (.*?)(?: {2}\[([\w-]+)\])?\r?$/gm;

const readMypy = ({ stdout, stderr, exitCode }: Output): Diagnostic[] =>
  [...`${stdout}\n${stderr}`.matchAll(LINE)]
    .filter(([, file]) => file !== 'mypy')
    .map(([, file = '', line, column, message = '', rule]) => ({
      file,
      line: Number(line) || 1,
      column: Number(column) || undefined,
      severity: 'error',
      rule,
      message,
      hides: exitCode === 2 ? '.' : undefined,
    }));

export const mypy: Checker = {
  name: 'mypy',
  kinds: ['types'],
  sources: PYTHON,
  configs: ['mypy.ini', '.mypy.ini'],
  mentions: { 'pyproject.toml': /^\[+\s*tool\.mypy\b/m, 'setup.cfg': /^\[mypy\b/m },
  reach: 'project',
  starts: /^mypy(?= |$)(?!.* --version)/,
  valued:
    /^(?:-[pmO]|--(?:package|module|config-file|exclude|python-executable|cache-dir|output|junit-xml|.*-report))$/,
  dropped: /^(?:-O|--(?:cache-dir|output|junit-xml|.*-report|pretty|install-types|non-interactive))$/,
  program: pythonProgram('mypy'),
  async check(run) {
    const { flags, targets, dir, edited, place, exec, read } = run;
    const [python, env] = [inVirtualEnv('python', dir, run.tree), await ownCodeFirst(run)];
    const own = [...(python ? ['--python-executable', python] : []), ...flags, ...REPORT];
    const start = (paths: readonly string[]) =>
      exec([...own, '--cache-dir', place.cache(`mypy ${dir}`), ...paths], { env });
    const files = edited.filter((file) => PYTHON.test(file)).map(place.pathOf);

    let output = await start(targets);
    if (output.stderr.includes('Missing target module')) {
      output = await start(['.']);
      // Such a project is checked package by package.
      const topOf = (file: string): string =>
        ancestors(file).find((path) => !existsSync(join(dirname(path), '__init__.py'))) ?? file;
      const packages = [...new Set(files.map(topOf))].filter((path) => existsSync(path));
      const isAmbiguous = /Duplicate module named|found twice|not a valid Python package/.test(
        output.stdout + output.stderr,
      );
      if (isAmbiguous && packages.length > 0) output = await start(packages);
    }
    // mypy's cache would take a second edit of the same size within the same second for none.
    const written = Math.max(0, ...files.map((file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0));
    await setTimeout(Math.min(1000, Math.max(0, Math.ceil(written / 1000) * 1000 + 20 - Date.now())));

    const found = read(output, readMypy(output));
    const fix = `Fix it first: ${found[0]?.file}: ${found[0]?.message}`;
    return {
      found,
      gap: output.exitCode === 2 ? new NotChecked('an older error stops mypy', fix, 'checker-stopped') : undefined,
    };
  },
};
