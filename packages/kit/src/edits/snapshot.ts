import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { changedBetween } from '../git/commits.js';
import type { Repository } from '../git/repository.js';
import { readStatus } from '../git/status.js';
import { type Contents, contentsOf, linkStamp } from './contents.js';

/** What is kept in memory of the files that git could not give back. */
const MOST_KEPT_BYTES = 64 * 1024 * 1024;
const MOST_PLAIN_FILES = 10_000;
const MERGE_MARKERS = ['MERGE_HEAD', 'SQUASH_MSG', 'rebase-merge', 'rebase-apply'];

/** Where a file's content can be had: in memory, or in a commit. */
export type Source = { contents: Contents } | { commit: string };

export interface Entry {
  stamp: string;
  source: Source;
  /** It is staged or in conflict. */
  inIndex?: boolean;
  isUntracked?: boolean;
}

/** A working tree at one moment. Ignored files and the insides of submodules are not part of it. */
export interface Snapshot {
  /** HEAD's commit; absent before the first one, and outside a repository. */
  sha?: string;
  /** The files that differed from that commit, by absolute path. */
  dirty: ReadonlyMap<string, Entry>;
  /** Empty unless a merge or rebase is under way; it changes with each step of one. */
  merging: string;
}

/** Costs a `git status`, and reads the files that have changed since `previous`. */
export async function takeSnapshot(root: string, repository?: Repository, previous?: Snapshot): Promise<Snapshot> {
  const status = repository && (await readStatus(repository));
  const listed = status?.files.flatMap(({ path, from, staged, conflict, untracked }) =>
    [path, from ?? []]
      .flat()
      .map((each) => ({ file: join(root, each), inIndex: Boolean(staged ?? conflict), isUntracked: untracked })),
  );
  const dirty = new Map<string, Entry>();
  let room = MOST_KEPT_BYTES;
  for (const { file, ...inGit } of listed ?? plainFiles(root).map((file) => ({ file }))) {
    if (/[/\\]$/.test(file)) continue;
    const [stamp, known] = [linkStamp(file), previous?.dirty.get(file)];
    const source = known?.stamp === stamp ? known.source : { contents: room > 0 ? contentsOf(file) : 'unknown' };
    if ('contents' in source && typeof source.contents !== 'string') room -= source.contents.bytes.length;
    dirty.set(file, { stamp, source, ...inGit });
  }
  const markers = repository ? MERGE_MARKERS.map((name) => linkStamp(join(repository.gitDir, name))) : [];
  return { sha: status?.sha, dirty, merging: markers.filter((stamp) => stamp !== 'absent').join() };
}

/** A folder of installed packages or of a tool's cache, which no edit is about. */
export const isInstalled = (dir: string, name: string): boolean =>
  /^(?:node_modules|__pycache__|\.git)$/.test(name) ||
  ['pyvenv.cfg', 'conda-meta', 'CACHEDIR.TAG'].some((sign) => existsSync(join(dir, name, sign)));

/** The files of a folder that is in no repository, nearest first, as far as the limit. */
export function plainFiles(root: string): string[] {
  const files: string[] = [];
  const dirs = [root];
  for (const dir of dirs) {
    if (files.length + dirs.length > MOST_PLAIN_FILES) break;
    try {
      for (const entry of readdirSync(dir, { withFileTypes: true })) {
        if (!entry.isDirectory()) files.push(join(dir, entry.name));
        else if (!isInstalled(dir, entry.name)) dirs.push(join(dir, entry.name));
      }
    } catch {
      // A folder that can't be read can't be checked either.
    }
  }
  return files;
}

export async function committedBetween(
  repository: Repository | undefined,
  from?: string,
  to?: string,
): Promise<string[]> {
  return repository ? (await changedBetween(repository, from, to)).map((path) => join(repository.root, path)) : [];
}

/** The files written, created or deleted between two moments. Staging or committing a file doesn't change it. */
export async function writtenBetween(
  repository: Repository | undefined,
  before: Snapshot,
  now: Snapshot,
): Promise<string[]> {
  const committed = await committedBetween(repository, before.sha, now.sha);
  return [...new Set([...before.dirty.keys(), ...now.dirty.keys(), ...committed])].filter(
    (file) => before.dirty.get(file)?.stamp !== (now.dirty.get(file)?.stamp ?? linkStamp(file)),
  );
}

export const sourceIn = ({ sha, dirty }: Snapshot, file: string): Source =>
  dirty.get(file)?.source ?? (sha ? { commit: sha } : { contents: 'absent' });
