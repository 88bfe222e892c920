import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ancestors, isInside } from '@prebrief/kit/paths';
import { readText } from './paths.js';

/** The git worktrees below `dir`. Runners would take their tests for the project's, and they are other people's. */
export function worktreesBelow(dir: string): string[] {
  const root = ancestors(dir).find((each) => existsSync(join(each, '.git'))) ?? dir;
  const link = /^gitdir: (.*)/.exec(readText(join(root, '.git')))?.[1];
  const records = link ? dirname(resolve(root, link)) : join(root, '.git/worktrees');
  return (existsSync(records) ? readdirSync(records) : [])
    .map((name) => dirname(resolve(records, name, readText(join(records, name, 'gitdir')).trim())))
    .filter((each) => each !== dir && isInside(dir, each) && existsSync(join(each, '.git')));
}

export const isOutside = (dirs: readonly string[], file: string): boolean => !dirs.some((dir) => isInside(dir, file));
