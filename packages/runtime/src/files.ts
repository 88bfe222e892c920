import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { stampOf } from '@prebrief/kit/paths';

const UNSEARCHED = /^(\.|node_modules$)/;

/** The names in a folder. There are none if it can't be read. */
export function folderNames(dir: string): string[] {
  try {
    return readdirSync(dir);
  } catch {
    return [];
  }
}

/**
 * The files whose name fits, in a folder and up to `levels` below it, nearest first. Hidden folders
 * and `node_modules` are passed over, and so are all after the first `mostFolders`.
 */
export function filesBelow(
  top: string,
  fileName: RegExp,
  levels: number,
  mostFolders: number,
): string[] {
  const files: string[] = [];
  const folders = [{ dir: top, level: 0 }];
  for (const { dir, level } of folders) {
    try {
      for (const entry of readdirSync(dir, { withFileTypes: true })) {
        const { name } = entry;
        const hasRoom = level < levels && folders.length < mostFolders;
        if (!entry.isDirectory()) {
          if (fileName.test(name)) files.push(join(dir, name));
        } else if (hasRoom && !UNSEARCHED.test(name))
          folders.push({ dir: join(dir, name), level: level + 1 });
      }
    } catch {
      // It is no folder, is gone, or may not be read.
    }
  }
  return files;
}

/**
 * Makes `read` run once for each version of a file. Anything but a regular file gives nothing and
 * is not opened, because reading a pipe may never end.
 */
export function oncePerVersion<Value>(
  read: (file: string) => Value,
): (file: string) => Value | undefined {
  const known = new Map<string, { stamp: string; value: Value }>();
  return (file) => {
    const stamp = stampOf(file);
    if (!stamp) return undefined;
    if (known.get(file)?.stamp !== stamp) known.set(file, { stamp, value: read(file) });
    return known.get(file)?.value;
  };
}
