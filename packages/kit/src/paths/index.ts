import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative, sep } from 'node:path';

export function isInside(dir: string, path: string): boolean {
  const way = relative(dir, path);
  return way !== '..' && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** `dir` and the folders above it, nearest first, up to `top` or else the top of the disk. */
export function ancestors(dir: string, top?: string): string[] {
  return dir === top || dirname(dir) === dir ? [dir] : [dir, ...ancestors(dirname(dir), top)];
}

/** Also for a path that doesn't exist. */
export function realPath(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(realPath(dirname(path)), basename(path));
}

export const slashed = (path: string): string => path.replaceAll(sep, '/');

export const portable = (from: string, path: string): string => slashed(relative(from, path));

/** Differs whenever the file was written. Empty if it is not a file. */
export function stampOf(file: string): string {
  try {
    const stats = statSync(file, { bigint: true, throwIfNoEntry: false });
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : '';
  } catch {
    return '';
  }
}
