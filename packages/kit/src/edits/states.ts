import { createHash, randomUUID } from 'node:crypto';
import { cpSync, existsSync, lstatSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Repository } from '../git/repository.js';
import { isCheckout } from '../paths/checkouts.js';
import { isInside, realPath, stampOf } from '../paths/index.js';
import { type Command, runCommand } from '../process/run.js';
import { hashNameOf, setUpGitFolder } from './git-folder.js';

const GIT_MS = 60_000;
/** Of a larger file, a state holds only a stamp, which shows that it was written. */
const LARGEST_FILE = 32 * 1024 * 1024;
const MOST_NEW_FILES = 50_000;
const MOST_NEW_BYTES = 1024 * 1024 * 1024;
/** Git's mode for a submodule. Its id needs no object behind it, so it can carry a stamp. */
export const STAMP_MODE = '160000';

/** One version of a file, as git lists it. */
export interface Version {
  mode: string;
  id: string;
}

/** A file that differs between two states. A side is absent where it has no such file. */
export interface Change {
  /** Relative to the tree's root, with `/`. */
  path: string;
  before?: Version;
  after?: Version;
}

/** What `TreeStates` needs to know of a working tree. */
export interface WorkingTree {
  root: string;
  /** Absent for a folder that is in no repository. */
  repository?: Pick<Repository, 'gitDir' | 'commonDir'>;
  env: Command['env'];
}

export const holdsHome = ({ root, env }: WorkingTree): boolean =>
  isInside(root, realPath(env.HOME ?? homedir()));

/**
 * Records what a working tree holds. A state is a git tree id of every file that is not ignored,
 * submodules included. The states live in a git folder of their own, which borrows the repository's
 * objects. So the user's index, refs and objects are never written, and none of their filters runs.
 * Calls must not overlap.
 */
export class TreeStates {
  #latest?: string;
  /** A check asks for the same earlier state many times, and each would cost three processes. */
  #lastReplaced?: { question: string; answer: string };
  /** The stamps of the files that were too large to keep, by path. */
  readonly #large = new Map<string, string>();
  /**
   * The submodules that the index has as one entry each, since they were not checked out so far.
   */
  #closed: string[] = [];

  /**
   * `store` is a private folder, which the caller removes. One that an earlier process left is
   * taken up.
   */
  constructor(
    readonly tree: WorkingTree,
    private readonly store: string,
  ) {}

  /**
   * The state as it is now. While nothing changes, this costs one git process. The `ignored` paths
   * join this state and all later ones, although git would ignore them. Rejects, with the reason,
   * for a tree that is too large to follow.
   */
  async take(ignored: readonly string[] = []): Promise<string> {
    if (!this.#latest) await this.#prepare();
    const listed = await this.#differing();
    const kept: string[] = [];
    const stamped: [string, Version][] = [];
    let bytes = 0;
    for (const path of new Set([...listed, ...ignored])) {
      // A name that ends in a slash is another repository or a worktree, which has states of its
      // own.
      if (path.endsWith('/')) continue;
      const file = join(this.tree.root, path);
      const size = stampOf(file) ? lstatSync(file).size : 0;
      if (size <= LARGEST_FILE) {
        bytes += size;
        kept.push(path);
        this.#large.delete(path);
      } else if (this.#large.get(path) !== stampOf(file)) {
        this.#large.set(path, stampOf(file));
        stamped.push([path, { mode: STAMP_MODE, id: this.#idOf(stampOf(file)) }]);
      }
    }
    if (kept.length > MOST_NEW_FILES || bytes > MOST_NEW_BYTES) {
      throw new Error(
        `${this.tree.root} has over 50,000 files or 1 GiB that git neither tracks nor ignores`,
      );
    }
    if (this.#latest && kept.length + stamped.length === 0) return this.#latest;
    if (stamped.length > 0) await this.#setEntries(stamped);
    if (kept.length > 0) await this.#add(kept);
    this.#latest = await this.#writeTree();
    return this.#latest;
  }

  /** Either side may also be a commit of the repository, given by its id. */
  async changes(from: string, to: string): Promise<Change[]> {
    if (from === to) return [];
    const fields = await this.#list('diff-tree', '-r', '-z', '--no-renames', from, to);
    const versionOf = (mode = '', id = ''): Version | undefined =>
      Number(mode) ? { mode, id } : undefined;
    const changes: Change[] = [];
    for (let index = 0; index < fields.length; index += 2) {
      const [modeBefore, modeAfter, idBefore, idAfter] = (fields[index] ?? '').slice(1).split(' ');
      const path = fields[index + 1] ?? '';
      changes.push({
        path,
        before: versionOf(modeBefore, idBefore),
        after: versionOf(modeAfter, idAfter),
      });
    }
    return changes;
  }

  /** The paths of a state's files, or of its folders. */
  paths(state: string, of: 'files' | 'folders' = 'files'): Promise<string[]> {
    return this.#list('ls-tree', of === 'files' ? '-r' : '-rd', '-z', '--name-only', state);
  }

  /** The ignored files that match one of these patterns, such as `*.js`. */
  ignored(patterns: readonly string[]): Promise<string[]> {
    return this.#list(
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      '--exclude-standard',
      '--',
      ...patterns,
    );
  }

  /**
   * What git ignores and no state holds. A folder that is ignored whole is not entered, and ends in
   * a slash.
   */
  ignoredEntries(): Promise<string[]> {
    return this.#list(
      'ls-files',
      '-z',
      '--others',
      '--ignored',
      '--exclude-standard',
      '--directory',
    );
  }

  /**
   * Writes these versions below `folder`, which is made. It works even if the working tree is gone.
   */
  async copyTo(folder: string, files: Iterable<[string, Version]>): Promise<void> {
    const env = { GIT_INDEX_FILE: join(this.store, `index-${randomUUID()}`) };
    const known = [...files].filter(([, { mode }]) => mode !== STAMP_MODE);
    mkdirSync(folder, { recursive: true });
    await this.#setEntries(known, env);
    await this.#git(['checkout-index', '--all', `--prefix=${folder}/`], '', env);
    rmSync(env.GIT_INDEX_FILE, { force: true });
  }

  /**
   * The bytes that a version had on disk; for a link, its target. Rejects for a file that was too
   * large to keep.
   */
  async read(path: string, { mode, id }: Version): Promise<Buffer> {
    if (mode === STAMP_MODE) throw new Error(`the earlier content of ${path} is not known`);
    const { repository } = this.tree;
    const isOurs = existsSync(join(this.store, 'objects', id.slice(0, 2), id.slice(2)));
    if (isOurs || !repository || mode === '120000') return this.#git(['cat-file', 'blob', id]);
    // The repository keeps text as its filters cleaned it, so it is asked what a checkout would
    // write.
    const env = {
      GIT_DIR: repository.gitDir,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: join(this.store, 'objects'),
    };
    return this.#git(['cat-file', '--filters', `--path=${path}`, id], '', env);
  }

  /** The state that has these files replaced, or removed where there is no version. */
  async replace(state: string, files: readonly [string, Version | undefined][]): Promise<string> {
    const question = JSON.stringify([state, files]);
    if (this.#lastReplaced?.question === question) return this.#lastReplaced.answer;
    const env = { GIT_INDEX_FILE: join(this.store, 'other-index') };
    await this.#git(['read-tree', state], '', env);
    await this.#setEntries(files, env);
    const answer = await this.#writeTree(env);
    this.#lastReplaced = { question, answer };
    return answer;
  }

  /**
   * `own` with the change from `before` to `after` made in it too. Where the two clash, `own` wins.
   */
  async merge(
    own: Version | undefined,
    { path, before, after }: Change,
  ): Promise<Version | undefined> {
    if (own?.id === before?.id) return after;
    if (!own || !before || !after) return own;
    try {
      const files: string[] = [];
      for (const version of [own, before, after]) {
        const file = join(this.store, `merge-${files.length}`);
        writeFileSync(file, await this.read(path, version));
        files.push(file);
      }
      await this.#git(['merge-file', '--ours', ...files]);
      const id = await this.#git([
        'hash-object',
        '-w',
        '--no-filters',
        join(this.store, 'merge-0'),
      ]);
      return { mode: own.mode, id: id.toString().trim() };
    } catch {
      // Git merges only text.
      return own;
    }
  }

  /**
   * The paths that differ from the index. A submodule is entered as soon as it is there, and so are
   * those in it.
   */
  async #differing(entered: readonly string[] = []): Promise<string[]> {
    const { root } = this.tree;
    const listed = await this.#list(
      'ls-files',
      '-z',
      '--modified',
      '--others',
      '--exclude-standard',
    );
    const added = listed.flatMap((path) =>
      path.endsWith('/') && !isCheckout(join(root, path)) ? path.slice(0, -1) : [],
    );
    const isDue = (path: string): boolean =>
      existsSync(join(root, path, '.git')) && !entered.includes(path);
    const submodules = [...this.#closed, ...added].filter(isDue);
    if (submodules.length === 0) return listed;
    // Git treats a submodule as an ordinary folder once the index has a file in it. This file
    // doesn't exist, so the next state drops it.
    await this.#setEntries(submodules.map((path) => [`${path}/.none`, this.#placeholder()]));
    this.#closed = this.#closed.filter((path) => !submodules.includes(path));
    return this.#differing([...entered, ...submodules]);
  }

  #placeholder(): Version {
    return { mode: '100644', id: this.#idOf('') };
  }

  async #prepare(): Promise<void> {
    const { root, repository } = this.tree;
    if (!repository && holdsHome(this.tree)) {
      throw new Error(`${root} holds your home folder, and is no project`);
    }
    setUpGitFolder(this.store, repository?.commonDir);
    if (!repository) return;

    // With the repository's index as a start, only the files that differ from it need to be read.
    const index = join(repository.gitDir, 'index');
    if (existsSync(index)) cpSync(index, join(this.store, 'index'), { preserveTimestamps: true });
    const entries = await this.#list('ls-files', '-z', '--stage', '-v').catch(() => {
      // A split index can't be read without its other half.
      rmSync(join(this.store, 'index'));
      return [];
    });
    const pathsOf = (pattern: RegExp): string[] =>
      entries.flatMap((entry) => (pattern.test(entry) ? entry.slice(entry.indexOf('\t') + 1) : []));
    this.#closed = pathsOf(/^. 160000 /);
    // The repository holds a staged file as its filters cleaned it, so the bytes on disk must be
    // read anew.
    const difference = ['diff-index', '--cached', '--name-only', '-z', 'HEAD'];
    const staged = await this.#git(difference, '', { GIT_DIR: repository.gitDir }).then(
      (listed) => listed.toString().split('\0'),
      // Before the first commit, everything in the index is staged.
      () => pathsOf(/^H /),
    );
    const unread = staged.filter((path) => stampOf(join(root, path)));
    if (unread.length > 0)
      await this.#setEntries(unread.map((path) => [path, this.#placeholder()]));
    const assumed = pathsOf(/^h /);
    if (assumed.length > 0)
      await this.#git(['update-index', '--no-assume-unchanged', '-z', '--stdin'], ended(assumed));
    await this.#git(['update-index', '-q', '--unmerged', '--refresh']);
  }

  async #add(paths: readonly string[]): Promise<void> {
    const add = (some: readonly string[]): Promise<Buffer> =>
      this.#git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], ended(some));
    try {
      await add(paths);
    } catch (error) {
      // One file that can't be read, or that vanishes meanwhile, must not cost the state of the
      // others.
      const unreadable = /Unable to process path (.*)/.exec(String(error))?.[1];
      if (!unreadable || !paths.includes(unreadable)) throw error;
      await this.#setEntries([[unreadable, undefined]]);
      await this.#add(paths.filter((path) => path !== unreadable));
    }
  }

  async #setEntries(files: Iterable<[string, Version | undefined]>, env = {}): Promise<void> {
    const removed = { mode: '0', id: this.#idOf('') };
    const lines = [...files].map(
      ([path, version = removed]) => `${version.mode} ${version.id}\t${path}`,
    );
    await this.#git(['update-index', '--replace', '-z', '--index-info'], ended(lines), env);
  }

  async #writeTree(env = {}): Promise<string> {
    return (await this.#git(['write-tree', '--missing-ok'], '', env)).toString().trim();
  }

  #idOf(text: string): string {
    return createHash(hashNameOf(this.tree.repository?.commonDir)).update(text).digest('hex');
  }

  async #list(...args: string[]): Promise<string[]> {
    return (await this.#git(args)).toString().split('\0').slice(0, -1);
  }

  async #git(args: string[], input = '', more: Command['env'] = {}): Promise<Buffer> {
    // The states can still be read after a command has deleted the tree.
    const root = existsSync(this.tree.root) ? this.tree.root : this.store;
    const own = Object.entries(this.tree.env).filter(
      ([name]) => !/^GIT_(?!CONFIG_(?:GLOBAL|.*SYSTEM))/.test(name),
    );
    const env = {
      ...Object.fromEntries(own),
      LC_ALL: 'C',
      GIT_DIR: this.store,
      GIT_WORK_TREE: root,
      ...more,
    };
    const limits = { deadline: Date.now() + GIT_MS, maxBytes: 8 * LARGEST_FILE };
    const { end, exitCode, stdout, stderr } = await runCommand({
      file: 'git',
      args,
      cwd: root,
      env,
      input,
      ...limits,
    });
    if (exitCode === 0) return stdout;
    throw new Error(
      end === 'not-started'
        ? 'git was not found'
        : `git failed: ${stderr.toString().trim() || end}`,
    );
  }
}

const ended = (lines: readonly string[]): string => lines.map((line) => `${line}\0`).join('');
