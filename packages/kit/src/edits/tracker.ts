import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { ProviderContext, ToolCall } from '@prebrief/core';
import { openRepository, type Repository } from '../git/repository.js';
import { isCheckout } from '../paths/checkouts.js';
import { ancestors, isInside, realPath } from '../paths/index.js';
import { writesAnything } from './commands.js';
import { keptPath } from './kept.js';
import { makeScratch, removeFolder } from './scratch.js';
import { TreeEdits, type Writer } from './tree-edits.js';
import { type TreeView, viewOf } from './view.js';

/** The id under which the main conversation stands beside its subagents. */
export const MAIN_AGENT = '';

/** The turn at one moment. */
export interface View {
  /** Differs from turn to turn. */
  id: number;
  trees: readonly TreeView[];
  /** Files that have changed since the last look, and during no call of an agent's. */
  foreign: readonly { file: string; isNew: boolean }[];
}

/** From when to when one of the agent's commands ran, in milliseconds since the epoch. */
export interface Span {
  from: number;
  to: number;
}

const filesOf = (calls: readonly ToolCall[]): string[] =>
  calls.flatMap(({ kind, files }) => (kind === 'read' ? [] : files.map(realPath)));

const stampOf = (trees: readonly TreeView[]): string =>
  trees.flatMap(({ edits }) => edits.map(({ file, stamp }) => `${file} ${stamp}`)).join('\n');

/**
 * The trackers of all sessions in this process. They tell each other which calls are under way, and
 * nothing else.
 */
const trackers = new Set<Tracker>();

/**
 * Follows a session's events, and knows which agent has changed what since the user's last prompt.
 */
export class Tracker {
  /** This turn's finished commands that may have written. */
  commandSpans: Span[] = [];
  /** Whether a call of this turn may have written, in a tree that can be followed or not. */
  hasWritten = false;
  readonly #trees = new Map<string, TreeEdits>();
  /** By agent: the calls that have begun, and whose end was not yet seen. */
  readonly #running = new Map<string, Writer>();
  /** Commands that go on after their call. */
  #background: Writer[] = [];
  /** The calls whose end was seen, since each entry of a provider hears the same event again. */
  readonly #finished = new Set<string>();
  readonly #outlasting = new Set<Promise<unknown>>();
  #sessionId?: string;
  #id = 0;
  #heardAt = Number.POSITIVE_INFINITY;
  #hasStopped = false;
  #checked = '';
  #queue: Promise<unknown> = Promise.resolve();

  /** With a `name`, edits that were not yet checked outlast a killed process. */
  constructor(private readonly name?: string) {
    trackers.add(this);
  }

  /**
   * Differs after each prompt and each command. Either may have changed ignored files, which no
   * state shows.
   */
  get moment(): string {
    return `${this.#id} ${this.commandSpans.length}`;
  }

  /** Whether any call that may write is under way. */
  get isWriting(): boolean {
    return this.#running.size > 0;
  }

  /** Whether a command that may write is under way. */
  get isBusy(): boolean {
    return [...this.#running.values()].some(({ commands }) => commands.length > 0);
  }

  /** Gives the turn after this event. Hearing an event twice changes nothing. */
  async hear(context: ProviderContext): Promise<View> {
    // Another session may be in the middle of a command. It must look now, while this session's
    // call is still known to be under way, or it would take these edits for its own.
    const busy = this.isWriting
      ? this.#others().filter((other) => other.isBusy || other.#background.length > 0)
      : [];
    await Promise.all(busy.map((other) => other.look()));
    return this.#inOrder(async () => {
      const { event } = context;
      this.#sessionId = event.sessionId;
      const agent = event.agent?.id ?? MAIN_AGENT;
      const calls =
        event.name === 'PostToolUse' ? event.tools : 'tool' in event ? [event.tool] : [];
      await this.#open([context.projectDir, context.cwd, ...filesOf(calls).map(dirname)], context);
      if (event.base) await this.#addAll(event.base);
      else if (event.name === 'UserPromptSubmit') await this.#onPrompt(event.automated);
      else if (event.name === 'PreToolUse') await this.#before(event.tool, agent, context);
      else if (event.name === 'PostToolUse') await this.#after(calls, agent, context);
      else if (event.name === 'SubagentStop') await this.#after([], agent, context);
      else if (event.name === 'Stop') await this.#onStop(context);
      this.#heardAt = Date.now();
      return this.#view();
    });
  }

  /**
   * The turn as it is by now. What changed during one of our own runs is not put down to a command
   * in the background.
   */
  look(isAfterRun = false): Promise<View> {
    return this.#inOrder(async () =>
      this.#view(await this.#look([], isAfterRun ? [] : this.#background)),
    );
  }

  /** Edits that were not checked, as after an interruption, go on into the next turn. */
  markChecked({ trees }: View): void {
    this.#checked = stampOf(trees);
  }

  /**
   * The turn has stopped, but one of its checks goes on. Until that ends, no other check can close
   * the turn.
   */
  keepOpen(until: Promise<unknown>): void {
    this.#hasStopped = false;
    this.#outlasting.add(until);
    void until.then(() => this.#outlasting.delete(until));
  }

  async close(): Promise<void> {
    trackers.delete(this);
    await this.#queue;
    if (this.name && this.#isOpen()) return;
    await Promise.all([...this.#trees.values()].map(({ store }) => removeFolder(store)));
  }

  #others(): Tracker[] {
    return [...trackers].filter(
      (other) => other !== this && other.name === this.name && other.#sessionId !== this.#sessionId,
    );
  }

  #inOrder<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  #view(foreign: View['foreign'] = []): View {
    return {
      id: this.#id,
      trees: [...this.#trees.values()].map((each) => viewOf(each, this.#id)),
      foreign,
    };
  }

  #isOpen(): boolean {
    const stamp = stampOf(this.#view().trees);
    return (
      this.#outlasting.size > 0 || (!this.#hasStopped && stamp !== '' && stamp !== this.#checked)
    );
  }

  async #look(
    aboutToWrite: readonly string[] = [],
    background = this.#background,
  ): Promise<View['foreign']> {
    const elsewhere = this.#others().flatMap((other) => [...other.#running.values()]);
    const writers = [
      ...this.#running.values(),
      ...background,
      ...elsewhere.map((each) => ({ ...each, agent: undefined })),
    ];
    const foreign = [];
    for (const [root, tree] of this.#trees) {
      if (!existsSync(root)) {
        this.#trees.delete(root);
        await removeFolder(tree.store);
        continue;
      }
      const own = aboutToWrite.filter((file) => this.#rootOf(file) === root);
      const changes = await tree.look(writers, own);
      foreign.push(
        ...changes.map(({ path, before }) => ({ file: join(root, path), isNew: !before })),
      );
    }
    return foreign;
  }

  async #onPrompt(isAutomated: boolean): Promise<void> {
    if (isAutomated) return;
    this.#running.clear();
    if (!this.#isOpen()) {
      this.#id++;
      this.#background = [];
      this.commandSpans = [];
      this.hasWritten = false;
      this.#finished.clear();
      for (const tree of this.#trees.values()) tree.beginTurn();
    }
    this.#hasStopped = false;
    await this.#look();
    for (const tree of this.#trees.values()) await tree.notePosition();
  }

  async #before(call: ToolCall, agent: string, context: ProviderContext): Promise<void> {
    const files = filesOf([call]);
    if (files.length === 0 && !writesAnything(call)) return;
    await this.#look(files);
    if (writesAnything(call) && !this.isBusy)
      for (const each of this.#trees.values()) await each.notePosition();
    this.#begin([call], agent, context, Date.now());
  }

  #begin(
    calls: readonly ToolCall[],
    agent: string,
    { cwd, event }: ProviderContext,
    startedAt: number,
  ): Writer {
    const known = this.#running.get(agent);
    const commands = event.planning ? [] : calls.filter(writesAnything);
    const writer = {
      agent,
      cwd,
      startedAt: known?.startedAt ?? startedAt,
      files: [...(known?.files ?? []), ...filesOf(calls)],
      commands: [...(known?.commands ?? []), ...commands],
    };
    this.#running.set(agent, writer);
    return writer;
  }

  async #after(all: readonly ToolCall[], agent: string, context: ProviderContext): Promise<void> {
    const keyOf = (call: ToolCall): string => JSON.stringify([call.id, call.input]);
    const isRepeat =
      !this.#running.has(agent) && all.every((call) => call.id && this.#finished.has(keyOf(call)));
    for (const call of all) this.#finished.add(keyOf(call));
    const announced = this.#running.get(agent)?.files ?? [];
    const writer = this.#begin(isRepeat ? [] : all, agent, context, this.#heardAt);
    const hasWritten = writer.files.length + writer.commands.length > 0;
    if (hasWritten || this.#background.length > 0) await this.#look();
    // An ignored file is followed only once an event has announced its edit. Without that event,
    // its earlier content is unknown.
    for (const file of writer.files.filter((each) => !announced.includes(each))) {
      await this.#trees.get(this.#rootOf(file) ?? '')?.addIfIgnored(file, agent);
    }
    this.#running.delete(agent);
    if (hasWritten) this.#hasStopped = false;
    this.hasWritten ||= hasWritten;
    if (writer.commands.length === 0) return;
    this.commandSpans.push({ from: writer.startedAt, to: Date.now() });
    const lasting = writer.commands.filter(({ input }) => input.run_in_background);
    if (lasting.length > 0) this.#background.push({ ...writer, files: [], commands: lasting });
  }

  async #onStop(context: ProviderContext): Promise<void> {
    for (const agent of [...this.#running.keys()]) await this.#after([], agent, context);
    await this.#look();
    this.#hasStopped = true;
  }

  async #addAll(base: string): Promise<void> {
    const [tree] = this.#trees.values();
    if (tree?.files.size === 0) await tree.addAllSince(base, MAIN_AGENT);
  }

  /** The innermost tree that holds a file. */
  #rootOf(file: string): string | undefined {
    return ancestors(dirname(file)).find((dir) => this.#trees.has(dir) || isCheckout(dir));
  }

  /**
   * Opens the trees of these folders: the project's, its worktrees, and repositories inside it. Any
   * other is left alone, because checking a folder runs code that nobody has trusted.
   */
  async #open(dirs: readonly string[], { env, event, ...context }: ProviderContext): Promise<void> {
    const projectDir = realPath(context.projectDir);
    const repositoryOf = (dir: string): Promise<Repository | undefined> =>
      openRepository({ cwd: ancestors(dir).find(existsSync) ?? dir, env });
    const own = await repositoryOf(projectDir);
    for (const dir of new Set(dirs.map(realPath))) {
      // A submodule is part of the tree around it.
      const isInProject = isInside(projectDir, dir);
      const top = isInProject ? (ancestors(dir, projectDir).find(isCheckout) ?? projectDir) : dir;
      const repository = await repositoryOf(top);
      const root = repository?.root ?? projectDir;
      const isSameRepository = own && repository?.commonDir === own.commonDir;
      const isTrusted = isSameRepository || (isInProject && isInside(projectDir, root));
      if (this.#trees.has(root) || !isTrusted) continue;
      const inTree = isSameRepository ? join(root, relative(own.root, projectDir)) : root;
      const store =
        this.name && !event.base ? keptPath(this.name, event.sessionId, root) : makeScratch();
      this.#trees.set(root, new TreeEdits({ root, repository, env }, inTree, store));
    }
  }
}
