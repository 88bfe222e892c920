import type { CheckContext, Finding } from '@prebrief/core';
import { realPath } from '@prebrief/kit/paths';
import { glob } from 'tinyglobby';
import type { Options } from './options.js';
import { noRunner, planRuns, planWholeRun } from './plan.js';

const SIGNS = ['**/{package.json,go.mod,pyproject.toml,conftest.py,test_*.py}'];

/** Looks at the project's own suite and at those of the packages below it. */
export async function checkPrerequisites(context: CheckContext<Options>): Promise<Finding[]> {
  const dir = realPath(context.projectDir);
  const ignore = ['**/{node_modules,venv,vendor,fixtures,testdata}'];
  const signs = await glob(SIGNS, { cwd: dir, absolute: true, deep: 3, ignore });
  const { tasks } = await planRuns(signs.map(realPath), { ...context, options: { ...context.options, files: [] } });
  const whole = tasks.length > 0 ? undefined : await planWholeRun(dir, context);
  if (whole) tasks.push(whole);
  if (tasks.length === 0) return [noRunner(dir)];
  const findings = await Promise.all(tasks.map(({ suite }) => suite.lacks(context)));
  return findings.flatMap((finding) => finding ?? []);
}
