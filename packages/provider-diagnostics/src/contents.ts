import { readFileSync, statSync } from 'node:fs';
import { decodeText } from '@prebrief/kit/text';

const LARGEST_FILE = 16 * 1024 * 1024;

/** Nothing for a file that is missing, too large or can't be read. */
export function bytesOf(file: string): Buffer | undefined {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= LARGEST_FILE ? readFileSync(file) : undefined;
  } catch {
    return undefined;
  }
}

export const linesOf = (bytes?: Buffer): string[] =>
  bytes
    ? decodeText(bytes)
        .split(/\r\n?|\n/)
        .map((line) => line.trim())
    : [];
