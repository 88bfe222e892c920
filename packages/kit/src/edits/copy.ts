// A place where other content of a working tree can run without touching anything of the user's.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmdirSync,
  rmSync,
  statfsSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import type { CheckContext } from '@prebrief/core';
import { worktreesBelow } from '../paths/checkouts.js';
import { ancestors, isInside, realPath, statsOf } from '../paths/index.js';
import { confined } from '../process/confinement.js';
import { runCommand } from '../process/run.js';
import { withScratch } from './scratch.js';
import { holdsHome, type WorkingTree } from './states.js';
import { confine } from './walls.js';

const MOST_BYTES = 2 * 1024 ** 3;
const NO_ROOM = 'the temporary folder has no room for a copy of the tree';

export type Limits = Pick<CheckContext, 'env' | 'signal' | 'deadline'>;

/**
 * What to have in place of some files, by their paths from the root. A file without contents is not
 * there.
 */
export type Replacements = ReadonlyMap<string, { bytes: Buffer; mode: string } | undefined>;

/**
 * A copy of a working tree in a temporary folder. What `runCommand` starts there can write nothing
 * of the user's.
 */
export interface Copy {
  root: string;
  /** Where a path of the tree is in the copy. */
  pathOf(path: string): string;
  /** A path of the copy, or a text with such paths in it, as it would read in the tree. */
  inTree(text: string): string;
}

/** Writes the files that have contents below `target`, and removes the others. */
export function writeReplacements(
  replacements: Replacements,
  source: string,
  target: string,
): void {
  for (const path of replacements.keys()) {
    const file = join(target, path);
    // A link on the way could lead out of the copy.
    if (!isInside(target, realPath(dirname(file)))) throw new Error(`${path} lies behind a link`);
    rmSync(file, { recursive: true, force: true });
    // A folder that holds only new files did not exist before them.
    for (const dir of ancestors(dirname(file), target).slice(0, -1)) {
      if (existsSync(dir) && readdirSync(dir).length === 0) rmdirSync(dir);
    }
  }
  for (const [path, contents] of replacements) {
    if (!contents) continue;
    const file = join(target, path);
    mkdirSync(dirname(file), { recursive: true });
    if (contents.mode === '120000') {
      symlinkSync(contents.bytes, file);
      continue;
    }
    writeFileSync(file, contents.bytes, { mode: Number.parseInt(contents.mode, 8) & 0o777 });
    // Caches of compiled code compare times in whole seconds, so this file must be a second newer
    // than the present one.
    const presentTime = statsOf(join(source, path))?.mtimeMs ?? 0;
    const time = new Date(Math.max(Date.now(), presentTime + 1000));
    utimesSync(file, time, time);
  }
}

/**
 * Gives `use` a whole copy of the tree, installed packages included. Rejects, with the reason, if
 * it can't make one.
 */
export function withCopy<T>(
  tree: WorkingTree,
  replacements: Replacements,
  limits: Limits,
  use: (copy: Copy, scratch: string) => Promise<T>,
): Promise<T> {
  return withScratch(async (scratch) => {
    const root = placeFor(tree.root, scratch);
    const pathOf = (path: string): string =>
      isInside(tree.root, path) ? join(root, relative(tree.root, path)) : path;
    await fill(tree, root, pathOf, limits);
    writeReplacements(replacements, tree.root, root);
    // With the tree itself hidden, a run can't take the present content for the copy's, as an
    // editable install would.
    const readable = tree.repository ? [tree.repository.commonDir] : [];
    const confinement = await confine(
      { writable: [], hidden: tree.root, readable },
      scratch,
      limits,
    );
    if (confinement) confined.set(root, confinement);
    try {
      return await use(
        { root, pathOf, inTree: (text) => text.replaceAll(root, tree.root) },
        scratch,
      );
    } finally {
      confined.delete(root);
    }
  });
}

/**
 * Node also finds packages in the folders above a tree. So the copy gets those folders too, each
 * with a link to its `node_modules`.
 */
function placeFor(source: string, scratch: string): string {
  const withModules = ancestors(dirname(source)).filter((above) =>
    existsSync(join(above, 'node_modules')),
  );
  const top = withModules.at(-1) ?? dirname(source);
  const mirrored = (path: string): string => join(scratch, 'tree', relative(top, path));
  mkdirSync(mirrored(source), { recursive: true });
  for (const above of withModules)
    symlinkSync(join(above, 'node_modules'), join(mirrored(above), 'node_modules'));
  return mirrored(source);
}

async function fill(
  tree: WorkingTree,
  root: string,
  pathOf: Copy['pathOf'],
  limits: Limits,
): Promise<void> {
  if (holdsHome(tree))
    throw new Error('the working tree holds your home folder, which is never copied');
  const env = Object.fromEntries(
    Object.entries(limits.env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name)),
  );
  const run = async (cwd: string, file: string, ...args: string[]): Promise<string> => {
    const { end, stdout, stderr } = await runCommand({ ...limits, env, cwd, file, args });
    if (end !== 'exited') throw new Error(`the tree could not be copied (${file}: ${end})`);
    // Any other complaint is of a file that can't be read, which no check could read in the tree
    // either.
    if (stderr.includes('No space left')) throw new Error(NO_ROOM);
    return stdout.toString();
  };
  const worktrees = worktreesBelow(tree.root);
  const partsOf = (dir: string): string[] =>
    readdirSync(dir)
      .map((name) => join(dir, name))
      .filter((path) => path !== join(tree.root, '.git') && !worktrees.includes(path))
      .flatMap((path) => (worktrees.some((each) => isInside(path, each)) ? partsOf(path) : path));
  const parts = partsOf(tree.root);

  const kilobytes = /(\d+)\s+\S+\s*$/.exec(await run(tree.root, 'du', '-skc', ...parts))?.[1];
  const bytes = Number(kilobytes) * 1024;
  const { bavail, bsize } = statfsSync(root);
  if (bytes > MOST_BYTES) throw new Error('the working tree is over 2 GiB, too large to copy');
  if (2 * bytes > bavail * bsize) throw new Error(NO_ROOM);

  // Both forms clone where the disk can, which costs no room.
  const flags = process.platform === 'darwin' ? ['-cRp'] : ['-a', '--reflink=auto'];
  for (const dir of new Set(parts.map(dirname))) {
    mkdirSync(pathOf(dir), { recursive: true });
    await run(dir, 'cp', ...flags, ...parts.filter((part) => dirname(part) === dir), pathOf(dir));
  }

  // Links and generated files that name the tree, as editable installs and CMake's cache do, must
  // name the copy.
  const listed = (output: string): string[] => output.split('\0').slice(0, -1);
  for (const link of listed(await run(root, 'find', root, '-type', 'l', '-print0'))) {
    const target = pathOf(
      resolve(dirname(join(tree.root, relative(root, link))), readlinkSync(link)),
    );
    if (target === resolve(dirname(link), readlinkSync(link))) continue;
    rmSync(link);
    symlinkSync(target, link);
  }
  for (const file of listed(
    await run(root, 'grep', '-rlIF', '--null', '-D', 'skip', '-e', tree.root, root),
  )) {
    const { atime, mtime, mode } = lstatSync(file);
    const text = readFileSync(file).toString().replaceAll(tree.root, root);
    rmSync(file);
    writeFileSync(file, text, { mode });
    utimesSync(file, atime, mtime);
  }

  // Tools read the version, the tags and what is ignored from git. This clone borrows the objects.
  if (!tree.repository) return;
  const clone = `${root}.clone`;
  await run(
    root,
    'git',
    'clone',
    '--quiet',
    '--shared',
    '--no-checkout',
    '--template=',
    '--',
    tree.root,
    clone,
  );
  if (!existsSync(clone)) return;
  await run(clone, 'git', 'read-tree', 'HEAD');
  renameSync(join(clone, '.git'), join(root, '.git'));
}
