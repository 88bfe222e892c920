import { delimiter, join } from 'node:path';
import type { Finding } from '@prebrief/core';
import { ancestors } from '@prebrief/kit/paths';
import { pathArgument, readText, stampOf } from '../paths.js';
import { parseJunit } from '../reports/junit.js';
import { relatedPythonTests } from '../selection/python.js';
import { conclude, execute, type Job, NO_TESTS, type Ran, type Suite, withScratch } from './runner.js';

const NOTHING_COLLECTED = 5;

const isMissing = (ran: Ran): boolean => !ran.started || /No module named '?pytest'?\s*$/.test(ran.stderr);

export function pytestSuite(dir: string, top: string): Suite {
  const finding: Finding = {
    message: `pytest was not found for ${dir}.`,
    fix: `Install it in a .venv there or on PATH, or set testRunner's "command".`,
  };
  const pytest = async (job: Omit<Job, 'changed' | 'pool'>, args: readonly string[]): Promise<Ran | undefined> => {
    const env = {
      PYTHONPATH: [dir, job.env.PYTHONPATH].filter(Boolean).join(delimiter),
      // Cached bytecode hides an edit of the same size within one second.
      PYTHONDONTWRITEBYTECODE: '1',
    };
    for (const launcher of launchers(dir, top, job.env)) {
      const ran = await execute(job, dir, [...launcher, ...args], env);
      if (!isMissing(ran)) return ran;
    }
    return undefined;
  };
  return {
    runner: 'pytest',
    dir,
    lacks: async (job) => ((await pytest(job, ['--version'])) ? undefined : finding),
    async run(job) {
      const files = await relatedPythonTests(dir, job.changed);
      if (files.length === 0) return NO_TESTS;
      return withScratch(async (scratch) => {
        const path = join(scratch, 'report.xml');
        const ran = await pytest(job, [
          ...['-q', '--tb=short', '--continue-on-collection-errors', '--maxfail=0', `--rootdir=${dir}`],
          ...[`--junitxml=${path}`, '-o', 'junit_family=xunit1', '-o', `cache_dir=${scratch}`],
          ...files.map((file) => pathArgument(dir, file)),
        ]);
        if (!ran) return { kind: 'missing', finding };
        const report = parseJunit(readText(path));
        return conclude(
          ran.exitCode === NOTHING_COLLECTED ? { ...ran, exitCode: 0 } : ran,
          report && { ...report, files },
        );
      });
    },
  };
}

/** A virtual environment has the project's dependencies, so no other pytest may stand in for its own. */
function launchers(dir: string, top: string, env: Job['env']): string[][] {
  const environments = [
    ...ancestors(dir, top).flatMap((each) => [join(each, '.venv'), join(each, 'venv')]),
    env.VIRTUAL_ENV,
  ];
  const python = environments
    .flatMap((each) => (each ? [join(each, 'bin/python'), join(each, 'Scripts/python.exe')] : []))
    .find(stampOf);
  return python ? [[python, '-m', 'pytest']] : [['pytest'], ['python3', '-m', 'pytest'], ['python', '-m', 'pytest']];
}
