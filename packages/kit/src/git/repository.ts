import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { checkoutOf, stampOf } from '../paths/index.js';
import { createClient, says } from './client.js';
import type { Place } from './place.js';

/** Commands that never write. `diff` refreshes the index, so use `diff-index` or `diff-tree`. */
type ReadingCommand =
  | [
      (
        | 'blame'
        | 'cat-file'
        | 'diff-index'
        | 'diff-tree'
        | 'for-each-ref'
        | 'log'
        | 'ls-files'
        | 'ls-tree'
        | 'merge-base'
        | 'rev-list'
        | 'rev-parse'
        | 'show'
        | 'status'
      ),
      ...string[],
    ]
  | ['symbolic-ref', string]
  | ['config', '--get', string]
  | ['hash-object', '-t', 'tree' | 'blob', string]
  | ['remote', '--verbose'];

interface Location {
  /** The real path of the working tree. Paths from git are relative to it, with `/`. */
  root: string;
  /** This worktree's own git folder. */
  gitDir: string;
  /** The git folder that all worktrees share. */
  commonDir: string;
}

/** It has one event's environment and signal, so open it for each event. That starts no process. */
export interface Repository extends Location {
  /** Runs git in `root` and returns its untrimmed output. Any exit code but 0 throws. */
  read(...command: ReadingCommand): Promise<string>;
  /**
   * A file in a commit (default `HEAD`) as a checkout would write it, or nothing if it is absent.
   */
  fileAt(path: string, commit?: string): Promise<Buffer | undefined>;
  /** As `fileAt`, with git's mode for the path. A folder or a submodule has a mode but no bytes. */
  entryAt(path: string, commit: string): Promise<{ mode: number; bytes?: Buffer } | undefined>;
}

/** What git said for each folder, which holds for as long as the folder's `.git` is the same. */
const locations = new Map<string, { marker: string; location: Location }>();

/** The repository whose working tree holds `cwd`, or nothing outside one. Throws if git fails. */
export async function openRepository(place: Place): Promise<Repository | undefined> {
  const location = await locateInTurn(place);
  if (!location) return undefined;
  const client = () => createClient({ cwd: location.root, env: place.env, signal: place.signal });
  const entryAt: Repository['entryAt'] = async (path, commit) => {
    const listed = await client().raw(['ls-tree', commit, '--', `:(literal)${path}`]);
    const [, mode, type] = /^(\d+) (\w+) /.exec(listed) ?? [];
    if (!mode) return undefined;
    const bytes =
      type === 'blob'
        ? await client().binaryCatFile(['--filters', `${commit}:${path}`])
        : undefined;
    return { mode: Number.parseInt(mode, 8), bytes };
  };
  return {
    ...location,
    read: async (...command) => client().raw(command),
    entryAt,
    fileAt: (path, commit = 'HEAD') =>
      entryAt(path, commit).then(
        (entry) => entry?.bytes,
        (error) =>
          says(error, /not a valid object name|not a tree object/i)
            ? undefined
            : Promise.reject(error),
      ),
  };
}

const lookups = new Map<string, Promise<unknown>>();

/** Providers start side by side. One that waits for another's lookup then finds it in the cache. */
function locateInTurn(place: Place): Promise<Location | undefined> {
  const lookup = Promise.resolve(lookups.get(place.cwd)).then(() => locate(place));
  lookups.set(place.cwd, Promise.allSettled([lookup]));
  return lookup;
}

async function locate({ cwd: given, env, signal }: Place): Promise<Location | undefined> {
  if (!existsSync(given)) return undefined;
  const cwd = realpathSync.native(given);
  const checkout = checkoutOf(cwd);
  if (!checkout) return undefined;
  const dotGit = join(checkout, '.git');
  // The marker changes when another repository replaces this one, or a worktree is relinked.
  const marker = `${dotGit} ${statSync(dotGit).ino} ${stampOf(dotGit)}`;
  // The sessions of a process share the cache, and each has its own environment.
  const key = `${env.GIT_CEILING_DIRECTORIES}\0${cwd}`;
  const known = locations.get(key);
  if (known?.marker === marker) return known.location;
  try {
    const command = ['rev-parse', '--show-toplevel', '--absolute-git-dir', '--git-common-dir'];
    const lines = (await createClient({ cwd, env, signal }).raw(command)).split('\n');
    const [root = cwd, gitDir = cwd, commonDir = cwd] = lines.map((line) => resolve(cwd, line));
    const location = { root, gitDir, commonDir };
    if (root === checkout) locations.set(key, { marker, location });
    return location;
  } catch (error) {
    if (says(error, /must be run in a work tree|up to mount point/)) return undefined;
    if (!says(error, /not a git repository \(or any/)) throw error;
    // A `.git` with a HEAD that git passes over is damaged, unless git was told not to look there.
    if (env.GIT_CEILING_DIRECTORIES || !existsSync(join(dotGit, 'HEAD'))) return undefined;
    throw new Error(`git can't read ${dotGit}. Check its HEAD file, objects and refs.`);
  }
}
