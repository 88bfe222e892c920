import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';
import { decodeText } from '@prebrief/text';

export const slashed = (path: string): string => path.replaceAll(sep, '/');

export function isInside(dir: string, path: string): boolean {
  const way = relative(dir, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** `dir` and the folders above it, as far as `top` or the root. */
export function upFrom(dir: string, top?: string): string[] {
  return dir === top || dirname(dir) === dir ? [dir] : [dir, ...upFrom(dirname(dir), top)];
}

/** Runners name files by their real paths. A deleted file has one too. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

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
  isInside(cwd, path) ? slashed(relative(cwd, path)) || '.' : path;

/** An argument that no program takes for an option. */
export const pathArgument = (cwd: string, path: string): string => `./${slashed(relative(cwd, path))}`;
