import type { Repository } from './repository.js';

const MOST_MOVES = 200;

/**
 * The commit that the work done since `sha` started from: `sha` itself if HEAD has only moved by new commits, else
 * where the last checkout, pull, merge, rebase or reset put it. Without a reflog it is `sha`.
 */
export async function startingPoint(repository: Repository, sha: string): Promise<string> {
  const flags = ['--walk-reflogs', `--max-count=${MOST_MOVES}`, '--no-show-signature', '--format=%H %gs'];
  const log = await repository.read('log', ...flags, '--ignore-missing', 'HEAD', '--');
  const moves = [...log.matchAll(/^(\w+) (commit(?: \(amend\))?:)?/gm)];
  const start = moves.find(([, to, isCommit], index) => to === sha || (!isCommit && to !== moves[index + 1]?.[1]));
  return start?.[1] ?? sha;
}
