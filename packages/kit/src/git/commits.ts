import type { Repository } from './repository.js';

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
