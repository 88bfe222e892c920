import { existsSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { ancestors, isInside, realPath } from '@prebrief/kit/paths';
import type { Roots, Run } from '../checker.js';
import type { Limits } from '../job.js';
import { onPath, type Program, run } from '../program.js';

export const PYTHON = /\.pyi?$/;

/** A program of the project's virtual environment. A worktree without one uses the main checkout's. */
export function inVirtualEnv(name: string, dir: string, { root, mainRoot }: Roots): string | undefined {
  const binary = process.platform === 'win32' ? join('Scripts', `${name}.exe`) : join('bin', name);
  return [...ancestors(dir), ...(mainRoot ? ancestors(join(mainRoot, relative(root, dir))) : [])]
    .flatMap((each) => ['.venv', 'venv'].map((venv) => join(each, venv, binary)))
    .find((file) => existsSync(file));
}

export const pythonProgram =
  (tool: string) =>
  (dir: string, tree: Roots): Program => ({ tool, file: inVirtualEnv(tool, dir, tree) ?? tool, args: [] });

/** An editable install names one checkout. This puts the code of the place that is checked before it. */
export async function ownCodeFirst({ dir, tree, place }: Run): Promise<Limits['env']> {
  const { root, mainRoot } = tree;
  const env = { PYTHONDONTWRITEBYTECODE: '1' };
  const file =
    inVirtualEnv('python', dir, tree) ?? ['python3', 'python'].find((name) => onPath(name, place.limits.env));
  if (!file || !(place.isCopy || mainRoot)) return env;
  const args = ['-B', '-c', 'import sys; print("\\n".join(sys.path))'];
  const { stdout } = await run({ tool: 'python', file, args }, [], place.pathOf(dir), place.limits);
  const own = stdout.split(/\r?\n/).flatMap((line) => {
    const path = line && !/[/\\](?:site-packages|lib[/\\]python)/.test(line) && realPath(line);
    const checkout = path && [root, mainRoot].find((each) => each && isInside(each, path));
    return checkout ? place.pathOf(join(root, relative(checkout, path))) : [];
  });
  return { ...env, PYTHONPATH: [...own, place.limits.env.PYTHONPATH ?? []].flat().join(delimiter) || undefined };
}
