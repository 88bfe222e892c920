import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { changedBetween } from './commits.js';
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
