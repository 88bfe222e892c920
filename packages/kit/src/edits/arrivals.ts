import type { Repository } from '../git/repository.js';
import { committedContents, contentsOf, isSame, linkStamp } from './contents.js';
import { committedBetween, type Entry, type Snapshot, writtenBetween } from './snapshot.js';

const MOST_MOVES = 200;
const OWN_COMMIT = /^(?:commit(?: \((?:amend|initial|cherry-pick)\))?|revert|cherry-pick|am):/;

/** What a checkout, pull, merge, rebase or reset brought, which is other people's work. */
export interface Arrival {
  /** Where the last such move left HEAD. */
  sha?: string;
  files: ReadonlySet<string>;
  /** Those of `files` that git merged with uncommitted work, so that they match no commit. */
  merged: ReadonlyMap<string, Entry>;
}

/** Nothing if HEAD has only moved by new commits between the two moments. */
export async function arrivalBetween(
  repository: Repository,
  last: Snapshot,
  now: Snapshot,
): Promise<Arrival | undefined> {
  const moves = last.sha && now.sha !== last.sha ? await movesSince(repository, last.sha, last.merging !== '') : [];
  const files = new Set<string>();
  for (const { from, to } of moves) for (const file of await committedBetween(repository, from, to)) files.add(file);

  const merged = new Map<string, Entry>();
  const takeAsItIs = (file: string): void => {
    files.add(file);
    merged.set(file, { stamp: linkStamp(file), source: { contents: contentsOf(file) } });
  };
  for (const file of files) {
    if (!now.dirty.has(file) || !last.sha) continue;
    // A soft reset moves HEAD and leaves the file.
    const isLeft = async (sha: string) => isSame(contentsOf(file), await committedContents(repository, sha, file));
    if (last.dirty.has(file) || (await isLeft(last.sha))) takeAsItIs(file);
  }
  // A merge that stops half-way, or is given up, writes files without moving HEAD.
  if (now.merging !== last.merging && (now.merging || now.sha === last.sha)) {
    const isGits = (file: string) => (now.merging ? now : last).dirty.get(file)?.inIndex;
    for (const file of await writtenBetween(repository, last, now)) if (isGits(file)) takeAsItIs(file);
  }
  return files.size > 0 ? { sha: moves[0]?.to ?? last.sha, files, merged } : undefined;
}

/** The moves of HEAD that were no commits of one's own, newest first. The steps of a rebase count as one. */
async function movesSince(
  repository: Repository,
  sha: string,
  wasMerging: boolean,
): Promise<{ from: string; to: string }[]> {
  const flags = ['--walk-reflogs', `--max-count=${MOST_MOVES}`, '--no-show-signature', '--format=%H %gs'];
  const log = await repository.read('log', ...flags, '--ignore-missing', 'HEAD', '--');
  const steps = [...log.matchAll(/^(\w+) (.*)/gm)].map(([, to = '', action = '']) => ({ to, action }));
  const moves: { from: string; to: string }[] = [];
  for (const [index, { to, action }] of steps.entries()) {
    if (to === sha) break;
    // What the merge brought has arrived already, and the rest is the resolution of its conflicts.
    if (OWN_COMMIT.test(action) || (wasMerging && action.startsWith('commit (merge)'))) continue;
    const [from, later] = [steps[index + 1]?.to ?? sha, moves.at(-1)];
    if (later?.from === to) later.from = from;
    else moves.push({ from, to });
  }
  return moves.filter(({ from, to }) => from !== to);
}

/** `snapshot` as if it had been taken with the arrival in place. */
export async function afterArrival(repository: Repository, snapshot: Snapshot, arrival: Arrival): Promise<Snapshot> {
  const dirty = new Map([...snapshot.dirty].filter(([file]) => !arrival.files.has(file)));
  // What was committed on the way is still to be found as a change.
  for (const file of await committedBetween(repository, snapshot.sha, arrival.sha)) {
    if (snapshot.sha && !arrival.files.has(file) && !dirty.has(file)) {
      dirty.set(file, { stamp: 'committed', source: { commit: snapshot.sha } });
    }
  }
  return { ...snapshot, sha: arrival.sha, dirty: new Map([...dirty, ...arrival.merged]) };
}
