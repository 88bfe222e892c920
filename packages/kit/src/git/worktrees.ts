import { existsSync, readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { ancestors, isInside } from '../paths/index.js';
import { readText } from '../text/read.js';

/** The git worktrees below `dir`. A tool that walks `dir` would take other people's work in them for the project's. */
export function worktreesBelow(dir: string): string[] {
  const root = ancestors(dir).find((each) => existsSync(join(each, '.git'))) ?? dir;
  const link = /^gitdir: (.*)/.exec(readText(join(root, '.git')))?.[1];
  const records = link ? dirname(resolve(root, link)) : join(root, '.git/worktrees');
  return (existsSync(records) ? readdirSync(records) : [])
    .map((name) => dirname(resolve(records, name, readText(join(records, name, 'gitdir')).trim())))
    .filter((each) => each !== dir && isInside(dir, each) && existsSync(join(each, '.git')));
}
