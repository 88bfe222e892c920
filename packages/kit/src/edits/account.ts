import { lstatSync } from 'node:fs';
import { dirname } from 'node:path';
import { applyPatch, structuredPatch } from 'diff';
import type { Repository } from '../git/repository.js';
import { ancestors } from '../paths/index.js';
import { type Arrival, afterArrival, arrivalBetween } from './arrivals.js';
import { type Contents, committedContents, contentsOf, isSame, linkStamp } from './contents.js';
import { committedBetween, type Snapshot, type Source, sourceIn, takeSnapshot, writtenBetween } from './snapshot.js';

/** File times come from a coarser clock than Date.now(). */
const CLOCK_SLACK_MS = 20;
const MOST_CHANGED_LINES = 2000;

/** A file that an agent changed, and what it held before. */
export interface Claim {
  source: Source;
  agents: Set<string>;
  /** The file's, when it was last booked. */
  stamp?: string;
  /** A check ran beside every command that changed it, and may be what wrote it. Default: `false`. */
  isDisputed?: boolean;
}

/** What an agent's tool calls may have written. */
export interface Work {
  files: readonly string[];
  /** A command can write any file. */
  anything: boolean;
  /** When the agent was last heard of before them, in milliseconds since the epoch. */
  startedAt: number;
  /** Whether a check that ran beside them may have written this file. Default: none did. */
  isDisputed?(file: string): boolean;
  /** Whether a disputed file is taken for the check's at first sight. Default: none is. */
  isOutput?(file: string, isUntracked: boolean): boolean;
}

/**
 * The edits of one turn in one working tree. A change is an agent's if it happened during one of its tool calls. All
 * other changes are the user's, and so belong to the earlier content as much as to the present one.
 */
export class Account {
  /** Counts the checkouts and pulls, after each of which the earlier content is another. */
  arrivals = 0;
  readonly openedAt: number = Date.now();
  readonly #claims = new Map<string, Claim>();
  /** The tree as it was before each agent's current tool calls. */
  readonly #since = new Map<string, Snapshot>();
  /** Read before a write tool ran. This covers what git doesn't see. */
  readonly #beforeWrite = new Map<string, Contents>();
  /** Disputed files that a check has since been seen to write. */
  readonly #outputs = new Set<string>();
  #latest?: Snapshot;

  constructor(
    readonly root: string,
    /** Bound to a signal, so it is opened anew for each event. */
    public repository?: Repository,
  ) {}

  /** Notes the tree as it is before an agent's next tool calls. */
  async begin(agent: string): Promise<void> {
    this.#since.set(agent, await this.#look());
  }

  beforeWrite(file: string): void {
    if (!this.#claims.has(file)) this.#beforeWrite.set(file, contentsOf(file));
  }

  /** Books what an agent's finished calls have changed. */
  async end(agent: string, work: Work): Promise<void> {
    const known = this.#since.get(agent) ?? this.#latest;
    if (known) this.#since.set(agent, known);
    const now = await this.#look();
    const since = this.#since.get(agent) ?? this.#guess(now, work);
    const changed = new Set(await writtenBetween(this.repository, since, now));
    const isDisputed = (file: string): boolean => !work.files.includes(file) && Boolean(work.isDisputed?.(file));
    const isOutput = (file: string): boolean =>
      this.#outputs.has(file) ||
      Boolean(work.isOutput?.(file, Boolean((now.dirty.get(file) ?? since.dirty.get(file))?.isUntracked)));
    const isOwn = (file: string): boolean => this.#claims.has(file) || !(isDisputed(file) && isOutput(file));
    for (const file of new Set([...work.files, ...(work.anything ? [...changed].filter(isOwn) : [])])) {
      const read = this.#beforeWrite.get(file);
      this.#beforeWrite.delete(file);
      let source = read && read !== 'unknown' ? { contents: read } : sourceIn(since, file);
      const isUnseen = !read && !changed.has(file) && !now.dirty.has(file);
      if (isUnseen && (await this.read(source, file)) === 'absent') source = { contents: 'unknown' };
      const claim: Claim = this.#claims.get(file) ?? { source, agents: new Set(), isDisputed: true };
      // A write that failed is no edit.
      if (!changed.has(file) && 'commit' in source && !this.#claims.has(file)) continue;
      this.#claims.set(file, claim);
      // A command that ran beside another agent's edit tool did not make that edit.
      const stamp = linkStamp(file);
      if (work.files.includes(file) || claim.stamp !== stamp) claim.agents.add(agent);
      claim.stamp = stamp;
      claim.isDisputed &&= isDisputed(file);
    }
    this.#since.set(agent, now);
  }

  /** While no tool call can be writing: a disputed file that a check has written once more was the check's all along. */
  settleDisputes(isFromCheck: (file: string) => boolean): void {
    for (const [file, { isDisputed, stamp }] of this.#claims) {
      if (!isDisputed || stamp === linkStamp(file) || !isFromCheck(file)) continue;
      this.#claims.delete(file);
      this.#outputs.add(file);
    }
  }

  /** Books everything that differs from a commit. */
  async claimAllSince(commit: string, agent: string): Promise<void> {
    this.#since.set(agent, { sha: commit, dirty: new Map(), merging: '' });
    // Whatever moved HEAD since an earlier look is among the changes too.
    this.#latest = undefined;
    await this.end(agent, { files: [], anything: true, startedAt: 0 });
  }

  /** The claimed files that still differ from what they held. */
  async edits(): Promise<Map<string, Claim>> {
    const now = this.#latest;
    const committed = new Map<string, Set<string>>();
    const edits = new Map<string, Claim>();
    for (const [file, claim] of [...this.#claims].sort(([a], [b]) => (a < b ? -1 : 1))) {
      const { source } = claim;
      if ('commit' in source && !committed.has(source.commit)) {
        committed.set(source.commit, new Set(await committedBetween(this.repository, source.commit, now?.sha)));
      }
      const differs =
        'commit' in source
          ? now?.dirty.has(file) || committed.get(source.commit)?.has(file)
          : !isSame(source.contents, contentsOf(file));
      if (differs && !isFolder(file)) edits.set(file, claim);
    }
    return edits;
  }

  async read(source: Source, file: string): Promise<Contents> {
    if ('contents' in source) return source.contents;
    return this.repository ? committedContents(this.repository, source.commit, file) : 'unknown';
  }

  async #look(): Promise<Snapshot> {
    const { repository } = this;
    const last = this.#latest;
    const now = await takeSnapshot(this.root, repository, last);
    const arrival = repository && last && (await arrivalBetween(repository, last, now));
    if (arrival) {
      this.arrivals++;
      for (const [agent, since] of this.#since) this.#since.set(agent, await afterArrival(repository, since, arrival));
      await this.#carryClaims(arrival, last);
    }
    this.#latest = now;
    return now;
  }

  /** An edit that came along keeps its claim: the earlier content is then the arrived file with the edit undone. */
  async #carryClaims({ files }: Arrival, last: Snapshot): Promise<void> {
    for (const [file, claim] of this.#claims) {
      if (!files.has(file)) continue;
      const [earlier, edited] = [await this.read(claim.source, file), await this.read(sourceIn(last, file), file)];
      const contents = undone(earlier, edited, contentsOf(file));
      if (contents) claim.source = { contents };
      else this.#claims.delete(file);
    }
  }

  /** For a tree that is first seen after the calls, such as a new worktree: their files are taken to have been clean. */
  #guess(now: Snapshot, { files, anything, startedAt }: Work): Snapshot {
    const dirty = new Map(now.dirty);
    for (const file of now.dirty.keys()) {
      if (!files.includes(file) && !(anything && changedAt(file) >= startedAt - CLOCK_SLACK_MS)) continue;
      if (this.repository) dirty.delete(file);
      else dirty.set(file, { stamp: '', source: { contents: 'unknown' } });
    }
    return { ...now, dirty };
  }
}

/** For a deleted file, the time is its folder's. */
export const changedAt = (file: string): number =>
  lstatSync([file, ...ancestors(dirname(file))].find((path) => linkStamp(path) !== 'absent') ?? file).ctimeMs;

const isFolder = (path: string): boolean => linkStamp(path) !== 'absent' && lstatSync(path).isDirectory();

/** `now` without the change from `earlier` to `edited`, or nothing if it doesn't have that change. */
function undone(earlier: Contents, edited: Contents, now: Contents): Contents | undefined {
  if (isSame(edited, now)) return earlier;
  if (typeof earlier === 'string' || typeof edited === 'string' || typeof now === 'string') return undefined;
  const [from, to] = [edited.bytes.toString('latin1'), earlier.bytes.toString('latin1')];
  const patch = structuredPatch('', '', from, to, '', '', { context: 1, maxEditLength: MOST_CHANGED_LINES });
  const text = patch && applyPatch(now.bytes.toString('latin1'), patch);
  return typeof text === 'string' ? { bytes: Buffer.from(text, 'latin1'), mode: earlier.mode } : undefined;
}
