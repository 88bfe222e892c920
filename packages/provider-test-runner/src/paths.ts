import { join } from 'node:path';
import { isInside, relativePath, stampOf } from '@prebrief/kit/paths';

export const has = (dir: string, ...names: string[]): boolean => names.some((name) => stampOf(join(dir, name)));

/** A path as the agent would write it. */
export const shownPath = (cwd: string, path: string): string =>
  isInside(cwd, path) ? relativePath(cwd, path) || '.' : path;

/** An argument that no program takes for an option. */
export const pathArgument = (cwd: string, path: string): string => `./${relativePath(cwd, path)}`;

export const isOutside = (dirs: readonly string[], file: string): boolean => !dirs.some((dir) => isInside(dir, file));
