import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '@prebrief/kit/paths';
import type { Environment } from '@prebrief/runtime';

const PROJECT_MARKS = [
  '.claude/settings.json',
  '.claude/settings.local.json',
  'node_modules/.bin/prebrief',
  '.git',
];

/**
 * Gives the nearest folder that has project settings, an install of Prebrief or a repository. The
 * search ends below the home folder, and gives `start` if it finds nothing.
 */
export function findProject(start: string, env: Environment): string {
  const home = realPath(env.HOME ?? env.USERPROFILE ?? '/');
  for (let dir = realPath(start); dir !== home && dirname(dir) !== dir; dir = dirname(dir))
    if (PROJECT_MARKS.some((mark) => existsSync(join(dir, mark)))) return dir;
  return realPath(start);
}

/** Gives a field of a payload that is not checked yet, if that is a text that is not empty. */
export function stringAt(payload: object, key: string): string | undefined {
  const value: unknown = Reflect.get(payload, key);
  return typeof value === 'string' && value !== '' ? value : undefined;
}
