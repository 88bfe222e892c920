import { constants, lstatSync, readFileSync, readlinkSync } from 'node:fs';
import type { Repository } from '../git/repository.js';
import { relativePath } from '../paths/index.js';

const LARGEST_KEPT = 16 * 1024 * 1024;

/** What a path held. For a link, the bytes are its target. `unknown` is a folder, or a file too large to keep. */
export type Contents = { bytes: Buffer; mode: number } | 'absent' | 'unknown';

export const isLink = (mode: number): boolean => (mode & constants.S_IFMT) === constants.S_IFLNK;

/** Differs whenever the path was written, and does not follow a link. */
export function linkStamp(path: string): string {
  try {
    const { ino, size, mtimeNs, ctimeNs } = lstatSync(path, { bigint: true });
    return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
  } catch {
    return 'absent';
  }
}

export function contentsOf(file: string): Contents {
  if (linkStamp(file) === 'absent') return 'absent';
  try {
    const stats = lstatSync(file);
    if (stats.isSymbolicLink()) return { bytes: readlinkSync(file, 'buffer'), mode: stats.mode };
    return stats.isFile() && stats.size <= LARGEST_KEPT ? { bytes: readFileSync(file), mode: stats.mode } : 'unknown';
  } catch {
    return 'unknown';
  }
}

export async function committedContents(repository: Repository, commit: string, file: string): Promise<Contents> {
  try {
    const { mode = constants.S_IFDIR, bytes } =
      (await repository.entryAt(relativePath(repository.root, file), commit)) ?? {};
    if (bytes) return { bytes, mode };
    return mode === constants.S_IFDIR ? 'absent' : 'unknown';
  } catch {
    return 'unknown';
  }
}

/** As git sees it, only the owner's right to execute is part of a file. */
export function isSame(a: Contents, b: Contents): boolean {
  if (typeof a === 'string' || typeof b === 'string') return a === 'absent' && b === 'absent';
  return a.bytes.equals(b.bytes) && (a.mode & constants.S_IXUSR) === (b.mode & constants.S_IXUSR);
}
