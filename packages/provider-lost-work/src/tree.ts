import { createHash } from 'node:crypto';
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { type Change, TreeStates } from '@prebrief/kit/edits';
import { openRepository, type Place, type Repository } from '@prebrief/kit/git';
import { makeLossFolder, tidyLosses } from '@prebrief/kit/losses';
import { isInside, stampOf, statsOf } from '@prebrief/kit/paths';
import { idsInGit, updateSpare } from './history.js';
import { holdLargeFiles, LARGEST_IN_STATE } from './large.js';

/** What a working tree holds. */
export interface Reading {
  state: string;
  /** When reading began, in milliseconds since the epoch. The state may lack any later write. */
  readAt: number;
}

/** A working tree at one moment. */
export interface Snapshot extends Reading {
  /** When the snapshot was taken, in milliseconds since the epoch. It may be after `readAt`. */
  time: number;
  /** The commit that was checked out. */
  head?: string;
  /** Differs after git has committed, staged or checked out anything. */
  gitStamp: string;
  /** The ids of the objects that git could give back. */
  inGit: ReadonlySet<string>;
  /** The files that differ from `head`. Only these can be lost as long as git is there. */
  uncommitted: Map<string, Change & { stats?: Stats }>;
}

/** The id that git gives an object, in the same format as the id `like`. */
export const idOf = (type: string, bytes: Buffer, like: string): string =>
  createHash(like.length > 40 ? 'sha256' : 'sha1')
    .update(`${type} ${bytes.length}\0`)
    .update(bytes)
    .digest('hex');

const emptyState = (like: string): string => idOf('tree', Buffer.alloc(0), like);

/** An ignored folder with more entries than this was filled by a program. */
const MOST_ENTRIES = 200;
const OUTPUT_FOLDER =
  /(^|\/)(node_modules|vendor|\.?venv|site-packages|dist|_?build|out|target|obj|bin|coverage|logs?|te?mp|[^/]*cache_*|[^/]*\.egg-info|worktrees|\.(git|next|nuxt|nx|output|svelte-kit|turbo|tox|gradle|yarn|terraform))\//i;
const OUTPUT_FILE =
  /(\.([oa]|so|dylib|dll|exe|class|py[co]|log|map|tsbuildinfo|pid|swp|DS_Store|coverage)|cache|-shm)$/;

/** Of what git ignores, the files that may be somebody's work, such as `.env` or a database. */
function ignoredWork(root: string, entries: readonly string[]): string[] {
  let entriesLeft = 0;
  const filesIn = (path: string): string[] => {
    try {
      const stats = lstatSync(join(root, path));
      if (OUTPUT_FOLDER.test(stats.isDirectory() ? `${path}/` : path) || entriesLeft-- < 0)
        return [];
      if (stats.isDirectory()) {
        const names = readdirSync(join(root, path));
        return names.includes('.git') ? [] : names.flatMap((name) => filesIn(`${path}/${name}`));
      }
      const isFile = stats.isFile() || stats.isSymbolicLink();
      return isFile && !OUTPUT_FILE.test(path) ? [path] : [];
    } catch {
      // It has just been deleted, or it can't be read.
      return [];
    }
  };
  return entries.flatMap((entry) => {
    entriesLeft = MOST_ENTRIES;
    const files = filesIn(entry.replace(/\/$/, ''));
    return entriesLeft < 0 ? [] : files;
  });
}

/** Takes snapshots of a working tree, into a private folder. */
export class Tree {
  readonly states: TreeStates;
  readonly folder: string;
  /** A copy of the git folder, if that lies in the tree. */
  readonly spare?: string;
  /** The ignored files that the states hold. */
  readonly ignored = new Set<string>();
  latest?: Snapshot;
  /** From the latest snapshot's commit to its state. */
  #changes: Change[] = [];

  constructor(
    readonly place: Place,
    readonly repository?: Repository,
  ) {
    const { cwd: root, env } = place;
    tidyLosses(env);
    this.folder = makeLossFolder(env);
    const store = join(this.folder, 'states');
    mkdirSync(store);
    try {
      if (repository && isInside(root, repository.commonDir)) {
        updateSpare(repository.commonDir, join(this.folder, 'git'));
        this.spare = join(this.folder, 'git');
      }
    } catch {
      // It is on another disk and too large to copy, so the states borrow from the repository.
    }
    const borrowed = repository && { ...repository, commonDir: this.spare ?? repository.commonDir };
    this.states = new TreeStates({ root, repository: borrowed, env }, store);
  }

  gitStamp(): string {
    const { repository } = this;
    if (!repository) return '';
    return ['HEAD', 'logs/HEAD', 'index']
      .map((name) => stampOf(join(repository.gitDir, name)))
      .join();
  }

  /** Whether the repository no longer has the commit of this snapshot. */
  async hasLostHistory({ head, gitStamp }: Snapshot): Promise<boolean> {
    if (!head || gitStamp === this.gitStamp()) return false;
    const found = openRepository(this.place).then((repository) =>
      repository?.read('cat-file', '-t', head),
    );
    return !(await found.catch(() => ''));
  }

  /** The present state, with any ignored file that may be work. */
  async read(): Promise<Reading> {
    const readAt = Date.now();
    if (!existsSync(this.place.cwd)) return { state: emptyState(this.latest?.state ?? ''), readAt };
    // The first state prepares the store. After that, the two slow listings run side by side.
    if (!this.latest) await this.states.take();
    const [state, entries] = await Promise.all([this.states.take(), this.states.ignoredEntries()]);
    const added = ignoredWork(this.place.cwd, entries);
    for (const path of added) this.ignored.add(path);
    return { state: added.length > 0 ? await this.states.take(added) : state, readAt };
  }

  /**
   * `isIdle` says that no running command needs an earlier snapshot any more. With a `reading` that
   * was just made, the tree is not read again.
   */
  async snapshot(isIdle: boolean, reading?: Reading): Promise<Snapshot> {
    const { latest, repository, place } = this;
    const time = Date.now();
    const gitStamp = this.gitStamp();
    let head = latest?.head;
    let inGit = latest?.inGit ?? new Set<string>();
    if (repository && gitStamp !== latest?.gitStamp) {
      if (this.spare && latest) updateSpare(repository.commonDir, this.spare);
      head = (
        await repository.read('rev-parse', '--verify', 'HEAD').catch(() => undefined)
      )?.trim();
      inGit = await idsInGit(place);
    }
    const { state, readAt } = reading ?? (await this.read());
    if (latest?.state !== state || latest.head !== head) {
      this.#changes = await this.states.changes(head ?? emptyState(state), state);
    }
    const uncommitted: Snapshot['uncommitted'] = new Map();
    const large: [string, Stats][] = [];
    for (const change of this.#changes.filter(({ after }) => after)) {
      const file = join(place.cwd, change.path);
      const stats = statsOf(file);
      uncommitted.set(change.path, { ...change, stats });
      if (stats && stats.size > LARGEST_IN_STATE) large.push([file, stats]);
    }
    const outdated = holdLargeFiles(join(this.folder, 'large'), large);
    if (isIdle) for (const file of outdated) rmSync(file);
    this.latest = { state, readAt, time, head, gitStamp, inGit, uncommitted };
    return this.latest;
  }

  remove(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
