// The runs of one command in one attempt at a check. A result is remembered by the tree's state,
// so that nothing runs twice.
import type { OwnAttempt } from '../edits/attempt.js';
import type { Edit } from '../edits/view.js';
import { relativePath } from '../paths/index.js';
import { runCommand } from '../process/run.js';
import { GRACE_MS } from '../process/tree.js';
import { messageOf } from '../text/read.js';
import type { Remembered } from './history.js';
import { observe } from './observe.js';
import { type Outcome, outcomeOf, type RunRequest } from './outcome.js';
import type { Plan, Task } from './plans.js';
import { earlierContent } from './stale-files.js';
import { seconds } from './text.js';
import type { Edits, Report, Tool } from './tool.js';

/**
 * A first run gets this share of the time. If it hangs, the rest shows whether the edits did that.
 */
const FIRST_RUN_SHARE = 0.8;

export class Runs {
  constructor(
    readonly plan: Plan,
    readonly task: Task,
    private readonly attempt: OwnAttempt,
    /** What the host puts before a command, as for a sandbox. */
    private readonly wrapper: readonly string[],
  ) {}

  /** What the tools get to know. */
  get edits(): Edits {
    const { command, tree, files } = this.plan;
    const defaults = this.#defaults;
    return {
      command,
      root: tree.root,
      files,
      env: defaults.env,
      run: (program) => runCommand({ ...defaults, ...program }),
      ask: (key, request) => this.task.memory.warm.ask(key, request, this.attempt),
    };
  }

  /** The command as it runs. */
  get line(): string {
    const { build, command } = this.plan;
    return build ? `${build} && ${command.line}` : command.line;
  }

  /** Whether a run that takes `ms` fits into the time that is left. */
  hasTimeFor(ms: number): boolean {
    return Date.now() + 1.5 * ms < this.attempt.deadline;
  }

  /** The whole command on the present content, if that has run since the agent's last command. */
  known(): Remembered | undefined {
    const known = this.plan.history.get(this.plan.tree.state, this.plan);
    return known?.moment === this.task.tracker.moment && !known.isFromCopy ? known : undefined;
  }

  /** Runs the whole command on the present content. */
  async present(): Promise<Remembered> {
    const { plan, attempt } = this;
    const { history, tree } = plan;
    const share = history.wholeMs === undefined ? FIRST_RUN_SHARE : 1;
    const deadline = Date.now() + share * (attempt.deadline - Date.now());
    const outcome = await this.#observe('Ran', deadline);
    const { trees, foreign } = await attempt.settle();
    history.set(tree.state, plan, outcome);
    // Files that the run has left behind make another state, for which its result holds too.
    const isOutput = foreign.every(({ file, isNew }) => isNew || history.written.has(file));
    if (isOutput && !this.task.tracker.isWriting)
      history.set(trees.find(({ root }) => root === tree.root)?.state, plan, outcome);
    history.written = new Set(foreign.map(({ file }) => file));
    history.wholeMs = outcome.ms;
    // What the tools have seen of a run with a build may be the build's, and so is no guide.
    if (outcome.end !== 'late') history.last = plan.build ? undefined : outcome;
    const programs = this.#quickTools().flatMap(([tool, memo]) => tool.warm?.(memo) ?? []);
    this.task.memory.warm.keep(plan.command.id, programs, this.#defaults);
    return outcome;
  }

  /** The present content once more. */
  repeat(): Promise<Outcome> {
    return this.#observe('Ran again');
  }

  /** The tools' own quick passes. Nothing unless each of them gives an answer. */
  async quick(): Promise<Outcome | undefined> {
    const startedAt = Date.now();
    const reports = new Map<Tool, Report>();
    for (const [tool, memo] of this.#quickTools()) {
      const report = await tool.quick?.(this.edits, memo);
      this.attempt.signal.throwIfAborted();
      if (!report) return undefined;
      reports.set(tool, report);
    }
    if (reports.size === 0) return undefined;
    const hasFailed = [...reports.values()].some(({ failures }) => failures?.length);
    const outcome = outcomeOf(reports, hasFailed, Date.now() - startedAt, this.request());
    this.#note('Ran only what the edits can reach', outcome);
    return outcome;
  }

  /** The result without these edits, if an earlier run has given it. */
  async remembered(edits: readonly Edit[]): Promise<Remembered | undefined> {
    const known = this.plan.history.get(await this.plan.tree.stateWithout(edits), this.plan);
    return known?.end === 'late' && !known.isFromCopy ? undefined : known;
  }

  /** The result without these edits, from memory or else from a run. */
  async without(edits: readonly Edit[], deadline?: number): Promise<Remembered | string> {
    return (await this.remembered(edits)) ?? this.earlier(edits, deadline);
  }

  /** Runs the command with these edits undone. Gives the reason if it can't. */
  async earlier(edits: readonly Edit[], deadline?: number): Promise<Remembered | string> {
    const { history, tree, build } = this.plan;
    try {
      const spans = this.task.tracker.commandSpans;
      const content = await earlierContent(await tree.undo(edits), tree, spans, this.edits);
      // A build keeps its output up to date, even if it skips a file. So only files that it can't
      // have made stay in doubt: those outside the tree, and installed ones.
      if (build)
        content.mayBeStale = content.mayBeStale?.filter((path) => /^\.\.|node_modules/.test(path));
      const outcome = await this.#observe('Ran without the edits', deadline, content);
      outcome.isFromCopy = true;
      if (!(await this.remembered(edits)))
        history.set(await tree.stateWithout(edits), this.plan, outcome);
      return outcome;
    } catch (error) {
      this.attempt.signal.throwIfAborted();
      return messageOf(error);
    }
  }

  request(deadline = this.attempt.deadline): RunRequest {
    const { tree, command, files, build } = this.plan;
    const { env, signal } = this.attempt;
    return {
      checker: this.task.checker,
      tree: tree.source.tree,
      command,
      build,
      files,
      wrapper: this.wrapper,
      limits: { env, signal, deadline: Math.min(deadline, this.attempt.deadline) },
    };
  }

  /** How a program that a tool asks for is started. */
  get #defaults() {
    const { dir, env } = this.plan.command;
    const { limits, wrapper } = this.request();
    return { ...limits, cwd: dir, env: { ...limits.env, ...env }, wrapper, graceMs: GRACE_MS };
  }

  /** The tools that have offered a quick pass. None can stand in for a build. */
  #quickTools(): [Tool, unknown][] {
    const { history, build } = this.plan;
    return [...(history.last?.tools ?? [])].filter(([, memo]) => memo && !build);
  }

  async #observe(
    verb: string,
    deadline?: number,
    content?: Partial<RunRequest>,
  ): Promise<Remembered> {
    const outcome = await observe({ ...this.request(deadline), ...content });
    this.#note(verb, outcome);
    return { ...outcome, moment: this.task.tracker.moment };
  }

  #note(verb: string, { end, ms }: Outcome): void {
    const folder = relativePath(this.plan.tree.projectDir, this.plan.command.dir);
    const result = `${end === 'late' ? 'out of time' : end}, ${seconds(ms)}`;
    this.task.notes.push(`${verb}: ${this.line}${folder && ` in ${folder}`} (${result}).`);
  }
}
