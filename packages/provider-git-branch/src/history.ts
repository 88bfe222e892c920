import { type Head, type Repository, readHead } from '@prebrief/kit/git';
import { readReftable } from './operation.js';

export interface History extends Head {
  /** Against the upstream; `gone` once that was deleted. */
  distance?: { ahead: number; behind: number } | 'gone';
  defaultBranch?: string;
  /** Newest first, each as its short hash and subject. */
  commits: string[];
  /** The commits of `CHERRY_PICK_HEAD` and `REVERT_HEAD`, in a repository of that format. */
  inReftable: ReadonlyMap<string, string>;
  /** The refs that all this was worked out from, whether or not they exist. */
  refs: string[];
}

const LONGEST_COMMIT = 120;
const USUAL_DEFAULTS = ['main', 'master', 'trunk'];

export async function readHistory(repository: Repository, commitCount: number): Promise<History> {
  const [branches, inReftable, commits] = await Promise.all([
    readBranches(repository),
    readReftable(repository),
    commitCount > 0 ? readCommits(repository, commitCount) : [],
  ]);
  return { ...branches, inReftable, commits };
}

async function readBranches(
  repository: Repository,
): Promise<Omit<History, 'commits' | 'inReftable'>> {
  const head = await readHead(repository);
  const own = head.branch === undefined ? [] : [`refs/heads/${head.branch}`];
  const remotes = [...new Set([head.upstream?.remote || 'origin', 'origin', 'upstream'])];
  const folders = [...remotes.map((remote) => `refs/remotes/${remote}/`), 'refs/heads/'];
  // What a remote names as its default comes before any guess.
  const candidates = ['HEAD', ...USUAL_DEFAULTS].flatMap((name) =>
    folders.map((folder) => ({ folder, name })),
  );
  const asked = [...own, ...candidates.map(({ folder, name }) => folder + name)];

  const listing = await repository.read(
    'for-each-ref',
    '--format=%(refname)%00%(symref)%00%(upstream:track)',
    ...asked,
  );
  const rows = listing.split('\n').map((line) => line.split('\0'));
  const found = new Map(rows.map(([ref, target, track]) => [ref, { target, track }]));
  const best = candidates.find(({ folder, name }) => found.has(folder + name));
  const target = best && found.get(best.folder + best.name)?.target;
  return {
    ...head,
    distance: head.upstream && parseTrack(found.get(own[0])?.track ?? ''),
    defaultBranch: best && (target ? target.replace(best.folder, '') : best.name),
    refs: [...asked, head.upstream?.ref ?? [], target || []].flat(),
  };
}

function parseTrack(track: string): History['distance'] {
  const count = (word: string): number => Number(track.match(`${word} (\\d+)`)?.[1] ?? 0);
  return track === '[gone]' ? 'gone' : { ahead: count('ahead'), behind: count('behind') };
}

async function readCommits(repository: Repository, count: number): Promise<string[]> {
  const flags = [
    `--max-count=${count}`,
    '--format=%h %s',
    '--no-show-signature',
    '--encoding=UTF-8',
    '-z',
    // Before the first commit, HEAD leads nowhere.
    '--ignore-missing',
  ];
  const commits = (await repository.read('log', ...flags, 'HEAD', '--'))
    .split('\0')
    .filter(Boolean);
  return commits.map((commit) => {
    // The cut counts whole characters, so that it splits no emoji.
    const head = [...commit.slice(0, LONGEST_COMMIT * 2)].slice(0, LONGEST_COMMIT).join('');
    return head === commit ? commit : `${head}…`;
  });
}
