import { constants, existsSync, mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { cp, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import type { CheckContext } from '@prebrief/core';
import type { Repository } from '../git/repository.js';
import { ancestors } from '../paths/index.js';
import { runCommand } from '../process/run.js';
import { isAlive } from '../process/tree.js';
import { Mirror, type Plan } from './mirror.js';

export const PREFIX = 'prebrief-copy-';

export type Limits = Pick<CheckContext, 'env' | 'signal' | 'deadline'>;

/** A working tree's likeness in a temporary folder. What is written in it is gone before its next use. */
export interface Copy {
  root: string;
  /** The ignored files of the tree that were written during the turn. The copy has them as they are now. */
  rewritten: readonly string[];
  /** Where a path of the tree is in the copy. */
  pathOf(path: string): string;
  /** A path of the copy, or a text with such paths in it, as it would read in the tree. */
  inTree(text: string): string;
  /**
   * A folder for a build cache that lasts as long as the copy. It starts with those files of `dir` that `keeps` admits,
   * with their times, so that dependencies need not be built again.
   */
  cacheFrom(dir: string, keeps: (path: string) => boolean): Promise<string>;
}

interface Wanted {
  root: string;
  repository?: Repository;
  content: string;
  /** When the turn began, in milliseconds since the epoch. */
  since: number;
  undone: Plan['undone'];
}

interface Slot {
  dir: string;
  mirror: Mirror;
  caches: Map<string, Promise<string>>;
  /** The commit that its own repository was made at. */
  sha?: string;
  users: number;
  ready?: Promise<void>;
}

/** The copies of one session. Each is kept, so that only the first use costs a whole copy and a cold cache. */
export class Copies {
  readonly #slots = new Map<string, Slot>();

  /** Checks that run side by side share a copy, which is brought up to date when none is using it. */
  async use<T>(wanted: Wanted, limits: Limits, use: (copy: Copy) => Promise<T>): Promise<T> {
    const key = `${wanted.content} ${wanted.root}`;
    const slot = this.#slots.get(key) ?? createSlot(wanted.root);
    this.#slots.set(key, slot);
    if (slot.users++ === 0) slot.ready = update(slot, wanted, limits);
    try {
      await slot.ready;
      return await use(copyOf(slot, wanted));
    } finally {
      slot.users--;
    }
  }

  remove(): void {
    for (const { dir } of this.#slots.values()) rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}

function createSlot(source: string): Slot {
  // What a killed process left.
  for (const name of readdirSync(tmpdir())) {
    const pid = name.startsWith(PREFIX) && Number.parseInt(name.slice(PREFIX.length), 10);
    if (pid && !isAlive(pid)) void rm(join(tmpdir(), name), { recursive: true, force: true }).catch(() => undefined);
  }
  const dir = realpathSync.native(mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}-`)));
  // Packages are also found in the folders above a tree, so the copy has as many as lead to those.
  const withModules = ancestors(source)
    .slice(1)
    .filter((above) => existsSync(join(above, 'node_modules')));
  const top = withModules.at(-1) ?? dirname(source);
  const mirrored = (path: string): string => join(dir, 'tree', relative(top, path));
  mkdirSync(mirrored(source), { recursive: true });
  for (const above of withModules)
    symlinkSync(join(above, 'node_modules'), join(mirrored(above), 'node_modules'), 'junction');
  return { dir, mirror: new Mirror(source, mirrored(source)), caches: new Map(), users: 0 };
}

async function update(slot: Slot, { root, repository, undone }: Wanted, limits: Limits): Promise<void> {
  const listing = await repository?.read(
    'ls-files',
    '-z',
    '--others',
    '--ignored',
    '--exclude-standard',
    '--directory',
  );
  const ignored = new Set(listing?.split('\0').flatMap((name) => (name ? resolve(root, name) : [])));
  const checkTime = (): void => {
    if (limits.signal.aborted || Date.now() > limits.deadline) throw new Error('copying the tree took too long');
  };
  if (repository) await giveRepository(slot, repository, limits);
  slot.mirror.update({ undone, ignored, checkTime });
}

/** Tools read the version, the tags and what is ignored from git. This one borrows the objects and writes only its own. */
async function giveRepository(slot: Slot, repository: Repository, limits: Limits): Promise<void> {
  const sha = await repository.read('rev-parse', '--revs-only', 'HEAD');
  if (slot.sha === sha) return;
  const env = Object.fromEntries(Object.entries(limits.env).filter(([name]) => !/^GIT_(?!CONFIG)/.test(name)));
  const git = (cwd: string, ...args: string[]) => runCommand({ ...limits, env, cwd, file: 'git', args });
  const [clone, dotGit] = [join(slot.dir, 'clone'), join(slot.mirror.root, '.git')];
  for (const path of [clone, dotGit]) rmSync(path, { recursive: true, force: true });
  const flags = ['--quiet', '--shared', '--no-checkout', '--template='];
  if ((await git(slot.dir, 'clone', ...flags, '--', repository.root, clone)).exitCode !== 0) return;
  await git(clone, 'read-tree', 'HEAD');
  await rename(join(clone, '.git'), dotGit);
  slot.sha = sha;
}

function copyOf({ dir, mirror, caches }: Slot, { root: source, since }: Wanted): Copy {
  const fill = async (from: string, keeps: (path: string) => boolean): Promise<string> => {
    const cache = join(dir, `cache-${caches.size}`);
    const options = { recursive: true, preserveTimestamps: true, mode: constants.COPYFILE_FICLONE };
    // A cache that is missing or half copied costs only time.
    await cp(from, cache, { ...options, filter: (path) => path === from || keeps(path) }).catch(() =>
      rm(cache, { recursive: true, force: true }),
    );
    return cache;
  };
  return {
    root: mirror.root,
    rewritten: [...mirror.ignoredTimes].flatMap(([path, time]) => (time > since ? path : [])),
    pathOf: (path) => mirror.pathOf(path),
    inTree: (text) => text.replaceAll(mirror.root, source),
    cacheFrom(from, keeps) {
      const cache = caches.get(from) ?? fill(from, keeps);
      caches.set(from, cache);
      return cache;
    },
  };
}
