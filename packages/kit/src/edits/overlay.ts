// Runs a command on other content of a working tree: under an overlay where Linux allows one, and
// else in a copy.
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors } from '../paths/index.js';
import { confinementAt } from '../process/confinement.js';
import { type Command, runCommand } from '../process/run.js';
import { type Copy, type Limits, type Replacements, withCopy, writeReplacements } from './copy.js';
import { withScratch } from './scratch.js';
import type { WorkingTree } from './states.js';
import { confine } from './walls.js';

/** Where a command runs. */
export interface Site extends Omit<Copy, 'root'> {
  /** A folder that the command can write to, and that we can read afterwards. */
  scratch: string;
  /**
   * A folder that has the files which the command wrote in the tree, by their paths from the root.
   */
  written: string;
  /** The folders that a confined command can write to. Absent if it is not confined. */
  writable?: readonly string[];
  /** The command as it must be started to run here. */
  place(command: Command): Command;
}

/**
 * Only this process and its children see the mount, so the tree keeps its own path, and nothing
 * needs to be copied. The arguments are the scratch folder, the tree, the folder to work in, and
 * the command.
 */
export const MOUNT = `
cd "$1" && mount -t overlay -o userxattr,lowerdir=lower,upperdir=upper,workdir=work overlay "$2" || exit 125
cd "$3" && shift 3 && exec "$@"`;

/** Removes the files that are its arguments, and the folders that held nothing else. */
export const REMOVE =
  'for file; do rm -rf "./$file" || exit; rmdir -p "$(dirname "./$file")"; done; true';

/** Rejects, with the reason, where the user's files can't be kept out of the command's reach. */
export async function isolated<T>(
  tree: WorkingTree,
  replacements: Replacements,
  limits: Limits,
  use: (site: Site) => Promise<T>,
): Promise<T> {
  const overlaid = await withScratch(async (scratch) => {
    const site = await overlay(tree.root, replacements, scratch, limits);
    return site && { result: await use(site) };
  });
  if (overlaid) return overlaid.result;
  limits.signal.throwIfAborted();
  return withCopy(tree, replacements, limits, (copy, scratch) => {
    const { writable } = confinementAt(copy.root) ?? {};
    if (!writable)
      throw new Error('this system has no way to keep a run from writing to your files');
    const place = (command: Command): Command => ({ ...command, cwd: copy.pathOf(command.cwd) });
    return use({ ...copy, scratch, written: copy.root, writable, place });
  });
}

async function overlay(
  root: string,
  replacements: Replacements,
  scratch: string,
  limits: Limits,
): Promise<Site | undefined> {
  if (process.platform !== 'linux') return undefined;
  const confinement = await confine({ writable: [root] }, scratch, limits);
  if (!confinement) return undefined;
  const upper = join(scratch, 'upper');
  for (const dir of [upper, join(scratch, 'work')]) mkdirSync(dir);
  // The mount's options have no way to quote a path, so they name the tree by a link.
  symlinkSync(root, join(scratch, 'lower'));
  writeReplacements(replacements, root, upper);

  // Mounting needs the rights of root in a namespace of our own. The command itself runs as the
  // user again.
  const user = process.getuid?.();
  const asUser = user ? ['unshare', `--map-user=${user}`, `--map-group=${process.getgid?.()}`] : [];
  const place = (command: Command): Command => ({
    ...command,
    cwd: scratch,
    env: { ...command.env, ...confinement.env },
    wrapper: [
      ...['unshare', '-Urm', 'sh', '-c', MOUNT, 'sh', scratch, root, command.cwd, ...asUser],
      ...(command.wrapper ?? []),
      ...confinement.words,
    ],
  });
  // This also shows whether the mount works. It can write only to the overlay, where the files stay
  // removed.
  const args = ['-0', 'sh', '-c', REMOVE, 'sh'];
  const input = toRemove(replacements)
    .map((path) => `${path}\0`)
    .join('');
  const { exitCode } = await runCommand(
    place({ ...limits, cwd: root, file: 'xargs', args, input }),
  );
  if (exitCode !== 0) return undefined;
  const { writable } = confinement;
  return {
    scratch,
    written: upper,
    writable,
    place,
    pathOf: (path) => path,
    inTree: (text) => text,
  };
}

/**
 * The paths that the overlay must still remove. One is hidden already where a file has replaced its
 * folder, or a folder has replaced it.
 */
function toRemove(replacements: Replacements): string[] {
  const written = [...replacements].flatMap(([path, contents]) => (contents ? path : []));
  const taken = new Set(written.flatMap((path) => ancestors(path)));
  const isHidden = (path: string): boolean =>
    taken.has(path) || ancestors(path).some((each) => replacements.get(each));
  return [...replacements.keys()].filter((path) => !isHidden(path));
}
