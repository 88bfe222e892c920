import { lstatSync, readFileSync } from 'node:fs';
import { decodeText } from '@prebrief/kit/text';

export const LARGEST_FILE = 4 * 1024 * 1024;

/** A file's bytes; `absent`; or `unusable` for a folder, a link, and a file that is too large or can't be read. */
export type Contents = Buffer | 'absent' | 'unusable';

export function contentsOf(file: string): Contents {
  try {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (!stats) return 'absent';
    return stats.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file) : 'unusable';
  } catch {
    return 'unusable';
  }
}

export const bytesOf = (contents: Contents): Buffer | undefined => (Buffer.isBuffer(contents) ? contents : undefined);

export const linesOf = (bytes?: Buffer): string[] =>
  bytes
    ? decodeText(bytes)
        .split(/\r\n?|\n/)
        .map((line) => line.trim())
    : [];
