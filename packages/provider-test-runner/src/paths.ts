import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isInside, portable, stampOf } from '@prebrief/kit/paths';
import { decodeText } from '@prebrief/kit/text';

/** Empty if it is not a file. */
export const readText = (file: string): string => (stampOf(file) ? decodeText(readFileSync(file)) : '');

export const has = (dir: string, ...names: string[]): boolean => names.some((name) => stampOf(join(dir, name)));

/** A path as the agent would write it. */
export const shownPath = (cwd: string, path: string): string =>
  isInside(cwd, path) ? portable(cwd, path) || '.' : path;

/** An argument that no program takes for an option. */
export const pathArgument = (cwd: string, path: string): string => `./${portable(cwd, path)}`;
