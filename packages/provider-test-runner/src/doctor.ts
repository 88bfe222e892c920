import { dirname } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { openRepository } from '@prebrief/kit/git';
import { realPath } from '@prebrief/kit/paths';
import { glob } from 'tinyglobby';
import { findSuites } from './detection.js';
import { languageOf } from './kinds.js';
import type { Options } from './options.js';
import { keyOf, noRunner } from './plan.js';

const SIGNS = ['**/{package.json,go.mod,Cargo.toml,pyproject.toml,conftest.py,test_*.py}'];

/** Looks at the project's own suite and at those of the packages below it. */
export async function checkPrerequisites(context: CheckContext<Options>): Promise<Finding[]> {
  if (context.options.command) return [];
  const dir = realPath(context.projectDir);
  const top = (await openRepository({ ...context, cwd: dir }))?.root ?? dir;
  const ignore = ['**/{node_modules,venv,vendor,target,fixtures,testdata}'];
  const signs = await glob(SIGNS, { cwd: dir, absolute: true, deep: 3, ignore });
  const found = [
    ...findSuites(dir, top),
    ...signs.flatMap((file) => findSuites(realPath(dirname(file)), top, languageOf(file))),
  ];
  const suites = [...new Map(found.map((suite) => [keyOf(suite), suite])).values()];
  if (suites.length === 0) return [noRunner(dir)];
  const lacks = (await Promise.all(suites.map((suite) => suite.lacks(context)))).flatMap((finding) => finding ?? []);
  return lacks.length < suites.length ? lacks.map((finding) => ({ ...finding, works: 'partly' })) : lacks;
}
