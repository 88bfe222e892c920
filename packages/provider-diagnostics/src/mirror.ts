import { existsSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readdir, realpath, rm, stat, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, parse, relative } from 'node:path';
import { ancestors, isInside } from '@prebrief/kit/paths';
import { LARGEST_FILE } from './contents.js';
import type { Diagnostic, Edit } from './job.js';

/** No linter needs these, and a command that runs git must not reach the real index. */
const LEFT_OUT = /^\.(git$|env)/;

/**
 * Runs `find` in a temporary likeness of `dir` in which the edits are undone, since most linters can't be handed an
 * old version of a file. Only the folders on the way to an edit are copied; the others are links.
 */
export async function findInMirror(
  root: string,
  dir: string,
  edits: readonly Edit[],
  find: (dir: string) => Promise<Diagnostic[]>,
): Promise<Diagnostic[]> {
  const top = await realpath(await mkdtemp(join(tmpdir(), 'prebrief-before-')));
  const disk = parse(root).root;
  const mirrored = (path: string): string => join(top, relative(disk, path));
  try {
    const folders = new Set([dir, ...edits.map(({ file }) => dirname(file))].flatMap((each) => ancestors(each, root)));
    const taken = new Set([...folders, ...edits.map(({ file }) => file)]);
    for (const folder of folders) {
      await mkdir(mirrored(folder), { recursive: true });
      const names = existsSync(folder) ? await readdir(folder) : [];
      const paths = names.flatMap((name) => (LEFT_OUT.test(name) ? [] : join(folder, name)));
      for (const path of paths) if (!taken.has(path)) await reflect(path, mirrored(path));
    }
    for (const above of ancestors(root).slice(1))
      await reflect(join(above, 'node_modules'), join(mirrored(above), 'node_modules'));
    for (const { file, before } of edits) if (before) await writeFile(mirrored(file), before);

    return (await find(mirrored(dir))).map((each) => ({
      ...each,
      file: isInside(top, each.file) ? join(disk, relative(top, each.file)) : each.file,
      message: each.message.replaceAll(mirrored(root), root),
    }));
  } finally {
    await rm(top, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** Files are copied because tools take a linked configuration to belong where the link leads. */
async function reflect(path: string, copy: string): Promise<void> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isDirectory()) await symlink(path, copy, 'junction');
  // A file that can't be read here can't be read by the tool in the project either.
  else if (stats?.isFile() && stats.size <= LARGEST_FILE) await copyFile(path, copy).catch(() => undefined);
}
