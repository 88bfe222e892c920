import { appendFileSync, existsSync, lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolCall } from '@prebrief/core';
import { openRepository, type Repository } from '../git/repository.js';
import { ancestors, isInside, relativePath } from '../paths/index.js';
import { messageOf } from '../text/read.js';
import { arrivalsSince, type Position, positionOf } from './arrivals.js';
import { namedBy } from './commands.js';
import { wasFormatted } from './formatter.js';
import { readKept } from './kept.js';
import { type Change, STAMP_MODE, TreeStates, type Version, type WorkingTree } from './states.js';

/** File times come from a coarser clock than `Date.now()`. */
export const CLOCK_SLACK_MS = 20;
/**
 * The mode of a version that was overwritten before we looked at it. Reading it fails, as it does
 * for a file that is too large.
 */
const UNSEEN = STAMP_MODE;

/** An agent's tool calls that may have written since the last look. */
export interface Writer {
  /** Absent for an agent of another session. */
  agent?: string;
  cwd: string;
  /** When the first call began, in milliseconds since the epoch. */
  startedAt: number;
  /** What its edit tools write. */
  files: readonly string[];
  /** Its calls that may write any file. */
  commands: readonly ToolCall[];
}

/** A file that changed during an agent's calls. */
export interface FileEdit {
  before?: Version;
  now?: Version;
  agents: string[];
  /**
   * An edit tool wrote it, or a command that names it. Otherwise the user may have saved it
   * meanwhile.
   */
  isProven: boolean;
}

export const stampOfVersion = (version?: Version): string => `${version?.mode} ${version?.id}`;

interface Saved {
  state?: string;
  beganAt: number;
  files: [string, FileEdit][];
}

/**
 * The edits of one turn in one working tree. A change is an agent's if it happened during one of
 * its tool calls. Any other change belongs to the earlier content as much as to the present one.
 */
export class TreeEdits {
  readonly states: TreeStates;
  /** The tree's state at the last look. */
  state?: string;
  /** Why the last look failed, if it did. */
  fault?: string;
  /** Counts the changes to the earlier content of edited files. */
  revision = 0;
  /** When the turn began, in milliseconds since the epoch. */
  beganAt: number;
  /** By path from the root. */
  readonly files: Map<string, FileEdit>;
  #position?: Position;

  /** The edits are saved in `store`, so that they outlast a killed process. */
  constructor(
    readonly tree: WorkingTree & { repository?: Repository },
    readonly projectDir: string,
    readonly store: string,
  ) {
    mkdirSync(store, { recursive: true });
    this.states = new TreeStates(tree, store);
    const saved = readKept<Saved>(join(store, 'edits.json'));
    this.state = saved?.state;
    this.beganAt = saved?.beganAt ?? Date.now();
    this.files = new Map(saved?.files);
  }

  beginTurn(): void {
    this.beganAt = Date.now();
    this.files.clear();
  }

  /** The edited files that still differ from what they held, sorted by path. */
  get edits(): [string, FileEdit][] {
    const differs = ({ before, now }: FileEdit): boolean =>
      stampOfVersion(before) !== stampOfVersion(now);
    return [...this.files].filter(([, edit]) => differs(edit)).sort(([a], [b]) => (a < b ? -1 : 1));
  }

  /**
   * Gives each change since the last look to its writer, and returns those that have none.
   * `aboutToWrite` are files that an edit tool will write next, which are followed from now on even
   * if git ignores them.
   */
  async look(writers: readonly Writer[], aboutToWrite: readonly string[] = []): Promise<Change[]> {
    try {
      const foreign = await this.#attribute(writers, aboutToWrite);
      this.fault = undefined;
      this.#save();
      return foreign;
    } catch (error) {
      this.fault = messageOf(error);
      return [];
    }
  }

  /**
   * Notes where HEAD stands before a command, to learn afterwards what a checkout or a pull has
   * brought.
   */
  async notePosition(): Promise<void> {
    this.#position = this.tree.repository && (await positionOf(this.tree.repository));
  }

  /** Adds a file that the states have left out so far. Its earlier content is not known. */
  async addIfIgnored(file: string, agent: string): Promise<void> {
    for (const { path, after } of await this.look([], [file])) {
      const before = { mode: UNSEEN, id: after?.id ?? '' };
      if (join(this.tree.root, path) === file) this.#add({ path, before, after }, agent);
    }
  }

  /** Adds everything that differs from a commit. */
  async addAllSince(commit: string, agent: string): Promise<void> {
    const { repository } = this.tree;
    await this.look([]);
    if (!repository || !this.state) return;
    // The repository's own diff knows its filters, and whether a submodule has changed.
    const changed = await repository.read(
      'diff-index',
      '-z',
      '--name-only',
      '--no-renames',
      commit,
      '--',
    );
    const untracked = await repository.read('ls-files', '-z', '--others', '--exclude-standard');
    const differing = new Set(`${changed}${untracked}`.split('\0'));
    const base = await this.#withSubmodules(
      repository,
      (await repository.read('rev-parse', commit)).trim(),
    );
    for (const change of await this.states.changes(base, this.state)) {
      if (ancestors(change.path).some((each) => differing.has(each))) this.#add(change, agent);
    }
  }

  #add({ path, before, after }: Change, agent: string): void {
    this.files.set(path, { before, now: after, agents: [agent], isProven: true });
  }

  #save(): void {
    const saved: Saved = { state: this.state, beganAt: this.beganAt, files: [...this.files] };
    writeFileSync(join(this.store, 'edits.json'), JSON.stringify(saved));
  }

  async #attribute(writers: readonly Writer[], aboutToWrite: readonly string[]): Promise<Change[]> {
    const { root } = this.tree;
    const pathsOf = (files: readonly string[]): string[] =>
      files.flatMap((file) => (isInside(root, file) ? relativePath(root, file) : []));
    const last = this.state;
    const now = await this.states.take(pathsOf(aboutToWrite));
    const changes = last
      ? await this.states.changes(last, now)
      : await this.#changesSinceHead(now, writers);
    this.state = now;
    if (changes.length === 0) return [];

    const commands = writers.flatMap(({ agent, cwd, commands }) =>
      commands.map((call) => ({ agent, names: namedBy(call, cwd, root) })),
    );
    const arrival = commands.length > 0 ? await this.#arrival() : undefined;
    const foreign: Change[] = [];
    for (const change of changes) {
      const file = join(root, change.path);
      const editors = writers.filter(({ files }) => files.includes(file));
      const proven = editors.length > 0 ? editors : commands.filter(({ names }) => names(file));
      const suspects = proven.length > 0 || arrival?.isHalfway ? proven : commands;
      const agents = suspects.flatMap(({ agent }) => agent ?? []);
      const known = this.files.get(change.path);
      if (agents.length === 0) {
        foreign.push(change);
        if (!known) continue;
        // Formatting is a part of the edit. In the earlier content, what it breaks would look older.
        const isFormatting = wasFormatted(file, stampOfVersion(change.before));
        known.now = change.after;
        if (!isFormatting) await this.#addToEarlier(known, change);
        continue;
      }
      const edit = known ?? { before: change.before, agents: [], isProven: false };
      edit.now = change.after;
      edit.agents = [...new Set([...edit.agents, ...agents])];
      edit.isProven ||= proven.length > 0;
      this.files.set(change.path, edit);
      for (const brought of arrival?.changes.get(change.path) ?? [])
        await this.#addToEarlier(edit, brought);
    }
    return foreign;
  }

  /**
   * Applies someone else's change to the earlier content too, so that the agent isn't blamed for
   * it.
   */
  async #addToEarlier(edit: FileEdit, change: Change): Promise<void> {
    edit.before = await this.states.merge(edit.before, change);
    this.revision++;
  }

  /** What git itself has written since the position was noted. */
  async #arrival(): Promise<{ changes: Map<string, Change[]>; isHalfway: boolean }> {
    const { repository } = this.tree;
    const last = this.#position;
    const changes = new Map<string, Change[]>();
    if (!repository || !last?.sha) return { changes, isHalfway: false };
    const now = await positionOf(repository);
    this.#position = now;
    for (const { from, to } of now.sha === last.sha ? [] : await arrivalsSince(repository, last)) {
      for (const change of await this.states.changes(from, to)) {
        changes.set(change.path, [...(changes.get(change.path) ?? []), change]);
      }
    }
    // A merge that stops half-way, or is given up, writes files that match no commit.
    const isHalfway = now.isMerging
      ? !last.isMerging || now.sha !== last.sha
      : last.isMerging && now.sha === last.sha;
    return { changes, isHalfway };
  }

  /**
   * The changes in a tree that is first seen after the calls, such as a new worktree. The files
   * that the calls have written are taken to have been as in HEAD.
   */
  async #changesSinceHead(now: string, writers: readonly Writer[]): Promise<Change[]> {
    const { root, repository } = this.tree;
    const head = writers.length > 0 && repository && (await positionOf(repository)).sha;
    const unseen = (file: string): Change => ({
      path: relativePath(root, file),
      before: { mode: UNSEEN, id: now },
    });
    if (!head)
      return writers.flatMap(({ files }) =>
        files.filter((file) => isInside(root, file)).map(unseen),
      );
    return (await this.states.changes(head, now)).filter(({ path }) => {
      const file = join(root, path);
      // For a deleted file, the time is its folder's.
      const changedAt =
        lstatSync(ancestors(file).find(existsSync) ?? root).ctimeMs + CLOCK_SLACK_MS;
      return writers.some(
        (each) => each.files.includes(file) || (each.commands[0] && changedAt >= each.startedAt),
      );
    });
  }

  /** A commit's content with the files of its submodules in their places, as a state has them. */
  async #withSubmodules(repository: Repository, commit: string): Promise<string> {
    if (!existsSync(join(this.tree.root, '.gitmodules'))) return commit;
    const files: [string, Version | undefined][] = [];
    const entries = await repository.read('ls-tree', '-r', '-z', commit);
    for (const [, id = '', path = ''] of entries.matchAll(
      /(?:^|\0)160000 commit (\w+)\t([^\0]+)/g,
    )) {
      const submodule = await openRepository({
        cwd: join(this.tree.root, path),
        env: this.tree.env,
      });
      if (!submodule || submodule.root === repository.root) continue;
      appendFileSync(
        join(this.store, 'objects/info/alternates'),
        `${join(submodule.commonDir, 'objects')}\n`,
      );
      const inside = await submodule.read('ls-tree', '-r', '-z', id);
      for (const [, mode = '', blob = '', name] of inside.matchAll(/(\d+) blob (\w+)\t([^\0]+)/g)) {
        files.push([`${path}/${name}`, { mode, id: blob }]);
      }
    }
    return this.states.replace(commit, files);
  }
}
