import { says } from './client.js';
import type { Repository } from './repository.js';

export interface Upstream {
  /** Such as `origin/main`. */
  name: string;
  /** Such as `refs/remotes/origin/main`. */
  ref: string;
  /** Such as `origin`; `.` for a local branch. */
  remote: string;
  /** The branch's name on the remote. */
  branch: string;
}

export interface Head {
  /** Absent when HEAD is detached, as it is during a rebase. */
  branch?: string;
  /** Absent before the first commit. */
  sha?: string;
  upstream?: Upstream;
}

const shortName = (ref: string): string => ref.replace(/^refs\/(heads|remotes)\//, '');

/** The current branch, its commit and its upstream. */
export async function readHead(repository: Repository): Promise<Head> {
  let ref: string;
  try {
    ref = (await repository.read('symbolic-ref', 'HEAD')).replace(/\n$/, '');
  } catch (error) {
    if (!says(error, /not a symbolic ref/)) throw error;
    return { sha: (await repository.read('rev-parse', '--verify', 'HEAD')).trim() };
  }
  const format =
    '--format=%(refname)%00%(objectname)%00%(upstream)%00%(upstream:remotename)%00%(upstream:remoteref)';
  // A branch without commits has no row, but branches in a folder of its name would have.
  const rows = (await repository.read('for-each-ref', format, ref))
    .split('\n')
    .map((line) => line.split('\0'));
  const [, sha, tracked, remote = '', remoteRef = ''] = rows.find(([name]) => name === ref) ?? [];
  const upstream = tracked
    ? { name: shortName(tracked), ref: tracked, remote, branch: shortName(remoteRef) }
    : undefined;
  return { branch: shortName(ref), sha, upstream };
}

/**
 * The hash of the empty tree, which stands for HEAD in a comparison before the first commit. It
 * depends on the repository's format.
 */
export async function emptyTree(repository: Repository): Promise<string> {
  return (await repository.read('hash-object', '-t', 'tree', '/dev/null')).trim();
}
