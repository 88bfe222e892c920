// These read the disk and start no git, so they cost a tool call next to nothing.
import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { readText } from '../text/read.js';
import { ancestors, isInside, realPath } from './paths.js';

/** The nearest folder with a `.git`, from `dir` upwards. */
export const checkoutOf = (dir: string): string | undefined =>
  ancestors(resolve(dir)).find((folder) => existsSync(join(folder, '.git')));

/** The git folder that all worktrees of a checkout share. */
export function repositoryOf(checkout: string): string {
  const link = readText(join(checkout, '.git')).replace(/^gitdir: /, '');
  const gitDir = resolve(checkout, link.trim() || '.git');
  return realPath(resolve(gitDir, readText(join(gitDir, 'commondir')).trim()));
}

/** Whether a folder is the top of a repository or a worktree. A submodule is neither. */
export const isCheckout = (dir: string): boolean =>
  existsSync(join(dir, '.git')) &&
  !/\/modules\//.test(readText(join(dir, '.git')).replace(/^.*\.git\b/, ''));

/** The git worktrees below `dir`, whose files a tool that walks `dir` would take for its own. */
export function worktreesBelow(dir: string): string[] {
  const records = join(repositoryOf(checkoutOf(dir) ?? dir), 'worktrees');
  return (existsSync(records) ? readdirSync(records) : [])
    .map((name) => dirname(resolve(records, name, readText(join(records, name, 'gitdir')).trim())))
    .filter((each) => each !== dir && isInside(dir, each) && existsSync(join(each, '.git')));
}
