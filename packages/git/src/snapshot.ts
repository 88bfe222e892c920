import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import type { Repository } from './repository.js';
import { readStatus } from './status.js';

/** The working tree at one moment. Ignored files and the insides of submodules are not part of it. */
export interface Snapshot {
  /** HEAD's commit; absent before the first one. */
  sha?: string;
  /** A stamp for each file that differed from that commit, by its path relative to the root. */
  dirty: ReadonlyMap<string, string>;
}

function stampOf(root: string, path: string): string {
  try {
    const { ino, size, mtimeNs, ctimeNs } = lstatSync(join(root, path), { bigint: true });
    return `${ino} ${size} ${mtimeNs} ${ctimeNs}`;
  } catch {
    return 'absent';
  }
}

/** Costs a `git status`. */
export async function takeSnapshot(repository: Repository): Promise<Snapshot> {
  const { sha, files } = await readStatus(repository);
  const paths = files.flatMap(({ path, from }) => (from === undefined ? path : [path, from]));
  return { sha, dirty: new Map(paths.map((path) => [path, stampOf(repository.root, path)])) };
}

/**
 * The files written, created or deleted since `before`, committed or not, as sorted absolute paths, and the snapshot
 * to pass next time. Staging or committing a file doesn't count as changing it.
 */
export async function changedSince(
  repository: Repository,
  before: Snapshot,
): Promise<{ files: string[]; snapshot: Snapshot }> {
  const snapshot = await takeSnapshot(repository);
  const committed = await changedBetween(repository, before.sha, snapshot.sha);
  const files = [...new Set([...before.dirty.keys(), ...snapshot.dirty.keys(), ...committed])]
    .filter((path) => before.dirty.get(path) !== (snapshot.dirty.get(path) ?? stampOf(repository.root, path)))
    .map((path) => join(repository.root, path));
  return { files: files.sort(), snapshot };
}

/** What stands for HEAD in a comparison before the first commit. Its hash depends on the repository's format. */
export async function emptyTree(repository: Repository): Promise<string> {
  return (await repository.read('hash-object', '-t', 'tree', '/dev/null')).trim();
}

/** The paths, relative to the root, that differ between two commits. */
export async function changedBetween(repository: Repository, from?: string, to?: string): Promise<string[]> {
  if (from === to) return [];
  const trees = [from ?? (await emptyTree(repository)), to ?? (await emptyTree(repository))];
  const names = await repository.read('diff-tree', '-r', '-z', '--name-only', '--no-renames', ...trees, '--');
  return names.split('\0').filter(Boolean);
}
