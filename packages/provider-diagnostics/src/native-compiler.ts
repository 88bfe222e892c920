import { existsSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import * as z from 'zod';
import type { Diagnostic, Limits } from './job.js';
import { type Program, run, verdict } from './program.js';
import { affectedProjects, type Project } from './projects.js';
import { jsonIn, readTsc } from './reports.js';

const shown = z.object({
  files: z.array(z.string()).default([]),
  references: z.array(z.object({ path: z.string() })).default([]),
});

/** A composite or incremental project writes its build information even under `noEmit`. */
const FLAGS = ['--noEmit', '--pretty', 'false', '--composite', 'false', '--incremental', 'false'];

/** TypeScript 7 is a native program without the compiler API, and quick enough to start for each check. */
export async function nativeProjects(
  tsc: Program,
  files: readonly string[],
  root: string,
  limits: Limits,
): Promise<string[]> {
  const describe = async (config: string): Promise<Project> => {
    const { stdout } = await run(tsc, ['--showConfig', '--project', config], root, limits);
    // A configuration that can't be shown is checked, which tells what is wrong with it.
    const { files, references } = shown.safeParse(jsonIn(stdout)).data ?? { files: [config], references: [] };
    const absolute = (path: string): string => resolve(dirname(config), path);
    return { files: files.map(absolute), references: references.map(({ path }) => absolute(path)) };
  };
  return (await affectedProjects(files, root, describe)).map((config) => relative(root, config));
}

export async function checkNatively(
  tsc: Program,
  configs: readonly string[],
  cwd: string,
  limits: Limits,
): Promise<Diagnostic[]> {
  const found: Diagnostic[][] = [];
  for (const config of configs.filter((each) => existsSync(join(cwd, each)))) {
    const output = await run(tsc, [...FLAGS, '--project', config], cwd, limits);
    // Before its first file was written, a project had no inputs and so no errors.
    if (!output.stdout.startsWith('error TS18003')) found.push(verdict('tsc', output, cwd, readTsc(output.stdout)));
  }
  return found.flat();
}
