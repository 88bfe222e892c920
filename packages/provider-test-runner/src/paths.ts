import { readFileSync, statSync } from 'node:fs';
import { isInside, portable } from '@prebrief/kit/paths';
import { decodeText } from '@prebrief/kit/text';

/** Differs whenever the file was written. Empty if it is not a file. */
export function stampOf(file: string): string {
  try {
    const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : '';
  } catch {
    return '';
  }
}

/** Empty if it is not a file. */
export const readText = (file: string): string => (stampOf(file) ? decodeText(readFileSync(file)) : '');

/** A path as the agent would write it. */
export const shownPath = (cwd: string, path: string): string =>
  isInside(cwd, path) ? portable(cwd, path) || '.' : path;

/** An argument that no program takes for an option. */
export const pathArgument = (cwd: string, path: string): string => `./${portable(cwd, path)}`;
