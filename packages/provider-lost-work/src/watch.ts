import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openRepository, type Place } from '@prebrief/kit/git';
import { ancestors, relativePath, statsOf } from '@prebrief/kit/paths';
import { type Blame, type Call, keepVanished, type Report } from './keep.js';
import { LARGEST_IN_STATE } from './large.js';
import { type Reading, type Snapshot, Tree } from './tree.js';

/** The states hold every version that they have seen, so they start anew after this many bytes. */
const MOST_STORED_BYTES = 512 * 1024 * 1024;

/** Follows one working tree through a session's calls. Each method gives the losses it found. */
export class Watch {
  #tree?: Tree;
  #storedBytes = 0;
  #queue: Promise<unknown> = Promise.resolve();
  /** The commands that have begun and not ended, by the id of their call. */
  readonly #calls = new Map<string, Call>();
  /** The files that the agent made and that nobody else has changed, with what made them. */
  readonly #made = new Map<string, 'tool' | 'command'>();
  /** The files that an edit tool has written since the latest snapshot. */
  readonly #written = new Set<string>();
  #lastCommandEnd = 0;
  /** The id of the latest call, if that is a command. */
  #lastCall?: string;
  /** The latest command that was left running in the background. */
  #background?: string;

  constructor(
    private readonly root: string,
    private readonly env: Place['env'],
  ) {}

  beforeWrite(files: readonly string[]): Report[] {
    this.#lastCall = undefined;
    for (const file of files) {
      const path = relativePath(this.root, file);
      this.#written.add(path);
      if (!existsSync(file)) this.#made.set(path, 'tool');
    }
    return [];
  }

  /** A command in the background may wipe the new text before the next command begins. */
  afterWrite(): Promise<Report[]> {
    return this.#inTurn(async () => (this.#background ? this.#look() : []));
  }

  beforeCommand(id: string, command: string, isBackground: boolean): Promise<Report[]> {
    return this.#inTurn(async () => {
      const reports = await this.#look();
      const snapshot = this.#tree?.latest;
      if (snapshot) this.#calls.set(id, { command, snapshot });
      this.#lastCall = id;
      if (isBackground) this.#background = command;
      return reports;
    });
  }

  afterCommand(id: string): Promise<Report[]> {
    // File times have fractions of a millisecond.
    this.#lastCommandEnd = Date.now() + 1;
    return this.#inTurn(async () => {
      // Where a host gives calls no id, it is made from the input, which a hook may have rewritten.
      const key = this.#calls.has(id) ? id : [...this.#calls.keys()].at(-1);
      return this.#end(key ?? id, 'certain');
    });
  }

  /**
   * Ends the calls whose end was never told: they were refused, interrupted, or deleted the hooks.
   */
  settle(): Promise<Report[]> {
    return this.#inTurn(async () => {
      const reports: Report[] = [];
      // If other calls have followed, what vanished may be their doing.
      for (const id of this.#calls.keys()) {
        reports.push(...(await this.#end(id, id === this.#lastCall ? 'possible' : 'none')));
      }
      return [...reports, ...(await this.#keepSinceLatest())];
    });
  }

  async close(): Promise<void> {
    await this.settle().finally(() => this.#forget());
  }

  #end(id: string, blame: Blame): Promise<Report[]> {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    return this.#keep(call, blame);
  }

  /** Keeps what has vanished since the latest snapshot, and takes a new one. */
  async #look(): Promise<Report[]> {
    const earlier = this.#tree?.latest;
    const reports = await this.#keepSinceLatest();
    const latest = this.#tree?.latest;
    if (!latest || latest === earlier) await this.#takeSnapshot();
    return reports;
  }

  /**
   * Between commands, a process that one of them left behind may wipe work, and so may the user.
   * It is always kept, and told only if a command is known to have gone on in the background.
   */
  async #keepSinceLatest(): Promise<Report[]> {
    const latest = this.#tree?.latest;
    // While the latest command runs, its own end accounts for what vanishes.
    if (!latest || this.#calls.has(this.#lastCall ?? '')) return [];
    const unwritten = [...latest.uncommitted].filter(([path]) => !this.#written.has(path));
    const snapshot = { ...latest, uncommitted: new Map(unwritten) };
    const command = this.#background ?? '(between commands)';
    return this.#keep({ command, snapshot }, this.#background ? 'possible' : 'none');
  }

  /** If anything was touched, it also takes a new snapshot, so that nothing is kept twice. */
  async #keep(call: Call | undefined, blame: Blame): Promise<Report[]> {
    const tree = this.#tree;
    if (!tree || !call || !existsSync(tree.folder)) return [];
    const hasLostHistory = await tree.hasLostHistory(call.snapshot);
    // Most commands write to no uncommitted file. Seeing that takes no git process.
    const isUntouched = [...call.snapshot.uncommitted.values()].every(({ path, stats }) => {
      // A file that changed while the snapshot was taken may already differ from its state.
      if (!stats || stats.ctimeMs >= call.snapshot.readAt) return false;
      const now = statsOf(join(this.root, path));
      return now?.ctimeMs === stats.ctimeMs && now.ino === stats.ino;
    });
    if (isUntouched && !hasLostHistory) return [];

    // A folder is the agent's own only if it made every file in it.
    const needsOwners = blame !== 'none' && this.#made.size > 0;
    const paths = needsOwners ? await tree.states.paths(call.snapshot.state) : [];
    const ofOthers = paths.filter((path) => !this.#made.has(path));
    const isOwn = (folder: string): boolean =>
      !ofOthers.some((path) => folder === '.' || `${path}/`.startsWith(`${folder}/`));
    const words = call.command.split(/[^\p{L}\p{N}_.@+-]+/u);
    /** Whether it is a command's ignored output, or the agent's own and deleted by name. */
    const isScratch = (path: string): boolean => {
      const maker = this.#made.get(path);
      if (!maker) return false;
      if (maker === 'command' && tree.ignored.has(path)) return true;
      return ancestors(path).some((each) => words.includes(basename(each)) && isOwn(each));
    };
    const reading = await tree.read();
    const report = await keepVanished(tree, call, reading.state, hasLostHistory, blame, isScratch);
    if (hasLostHistory) this.#forget();
    // A failure here must not cost the report. It comes up again before the next command.
    await this.#takeSnapshot(reading).catch(() => undefined);
    return [report];
  }

  async #takeSnapshot(reading?: Reading): Promise<void> {
    if (!existsSync(this.root)) return this.#forget();
    const place = { cwd: this.root, env: this.env };
    const repository = await openRepository(place);
    const isFull = this.#storedBytes > MOST_STORED_BYTES && this.#calls.size === 0;
    const isOutdated =
      repository?.gitDir !== this.#tree?.repository?.gitDir ||
      !existsSync(this.#tree?.folder ?? '');
    if (isFull || isOutdated) this.#forget();
    this.#tree ??= new Tree(place, repository);
    const previous = this.#tree.latest;
    // A tree that has just started anew doesn't have the earlier one's states.
    const usable = previous && reading;
    const snapshot = await this.#tree.snapshot(this.#calls.size === 0, usable).catch((error) => {
      this.#forget();
      throw error;
    });
    if (previous) this.#learnAuthors(previous, snapshot);
    this.#written.clear();
  }

  #learnAuthors(previous: Snapshot, { uncommitted }: Snapshot): void {
    for (const { path, before, after, stats } of uncommitted.values()) {
      const earlier = previous.uncommitted.get(path);
      if (!stats || earlier?.after?.id === after?.id) continue;
      if (stats.size <= LARGEST_IN_STATE) this.#storedBytes += stats.size;
      if (this.#written.has(path)) continue;
      // A file that a command only moved keeps its older time of writing, and so its author.
      const isByCommand = stats.mtimeMs >= previous.time && stats.ctimeMs <= this.#lastCommandEnd;
      if (!isByCommand) this.#made.delete(path);
      else if (!earlier && !before) this.#made.set(path, 'command');
    }
  }

  /** Runs one task at a time, as the states require. */
  #inTurn<T>(task: () => Promise<T>): Promise<T> {
    const result = this.#queue.then(task);
    this.#queue = result.catch(() => undefined);
    return result;
  }

  #forget(): void {
    this.#tree?.remove();
    this.#tree = undefined;
    this.#storedBytes = 0;
    this.#calls.clear();
  }
}
