import type { Repository } from './repository.js';

/** What stands for HEAD in a comparison before the first commit. Its hash depends on the repository's format. */
export async function emptyTree(repository: Repository): Promise<string> {
  return (await repository.read('hash-object', '-t', 'tree', '/dev/null')).trim();
}
