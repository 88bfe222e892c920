// When a check runs, who waits for it, and what becomes of a result that nobody waited for.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProviderContext, ProviderResult, Status, Verdict } from '@prebrief/core';
import { relativePath } from '../paths/index.js';
import type { Check, OwnAttempt } from './attempt.js';
import { brokeOff, onlyAlreadyTold, runningBlock, withdraw } from './interim.js';
import { lockCheckout } from './kept.js';
import { MAIN_AGENT, type Tracker, type View } from './tracker.js';

/**
 * A check ends this long before the event's deadline, to stop its processes and say that it was
 * late.
 */
const RESERVE_MS = 1500;
/** If a timer comes this late, the machine has slept or the process was stopped. */
const SUSPENDED_MS = 15_000;
const POLL_MS = 20;

/** An event, and the turn as it found it. */
interface Request {
  context: ProviderContext;
  view: View;
  heardAt: number;
}

interface Answer {
  result: ProviderResult;
  /**
   * The turn as it was checked. Its edits count as checked only once an event has carried the
   * result.
   */
  checked?: View;
}

/** One agent's attempts, one after another, until one ends on the content that it began on. */
interface Job {
  /** The content of the attempt under way. */
  stamp: string;
  startedAt: number;
  attempt: AbortController;
  isCancelled: boolean;
  outlastsTurn: boolean;
  /** Resolves when its answer has been delivered, or it has been cancelled. */
  ended?: Promise<void>;
  waiters: Set<(answer?: Promise<Answer>) => void>;
}

/** The jobs of one entry in the settings. */
interface Entry {
  /** Differs whenever the edits that the check depends on, or their earlier content, do. */
  stampOf(view: View): Promise<string>;
  /** By agent. */
  jobs: Map<string, Job>;
  /**
   * By agent: the stamp of the content whose result was pushed, until an event has a newer answer.
   */
  pushed: Map<string, string>;
  last?: { stamp: string; verdicts: readonly Verdict[] };
}

const isFailed = ({ outcome }: Verdict): boolean => outcome === 'failed';
const isStop = ({ event }: ProviderContext): boolean => 'continued' in event;
const agentOf = ({ event }: ProviderContext): string => event.agent?.id ?? MAIN_AGENT;

/** The checks of one provider in one session. */
export class Checks {
  readonly #entries = new Map<string, Entry>();
  /** The attempts that have not ended yet. */
  readonly #attempts = new Map<AbortController, Promise<unknown>>();
  /** The files of which the user has heard that a run rewrites them. */
  readonly #toldRewritten = new Set<string>();
  #pauses = 0;

  constructor(private readonly tracker: Tracker) {}

  async answer(request: Request, check: Check<OwnAttempt>): Promise<ProviderResult> {
    const { context, view } = request;
    const agent = agentOf(context);
    const key = JSON.stringify([context.declaredOn, context.options]);
    const entry: Entry = this.#entries.get(key) ?? {
      stampOf: stamper(check),
      jobs: new Map(),
      pushed: new Map(),
    };
    this.#entries.set(key, entry);
    for (const { jobs, stampOf } of this.#entries.values()) {
      for (const job of jobs.values()) if (job.stamp !== (await stampOf(view))) job.attempt.abort();
    }
    // Nothing is said before a call: an earlier call of the same reply may have made edits that no
    // event has told of yet.
    if (context.event.name === 'PreToolUse') return {};

    const stamp = await entry.stampOf(view);
    const job = entry.jobs.get(agent);
    const isJobOutdated = job && (job.stamp !== stamp || job.attempt.signal.aborted);
    if (check.isDue && isJobOutdated) this.#cancel(entry, agent);
    const status = (): Status | null => statusOf(entry, stamp, check);
    const isPushOutdated = (entry.pushed.get(agent) ?? stamp) !== stamp;
    // At a stop, any pushed news would hold the turn. The stop's own check speaks in its place.
    const isPushReplaced = entry.pushed.has(agent) && isStop(context) && check.isDue;
    if (isPushOutdated || isPushReplaced) await withdraw(context);
    const mayBeOutdated = check.isDue || isPushOutdated || entry.jobs.has(agent);
    const standing = mayBeOutdated
      ? await onlyAlreadyTold(check.standing(), context)
      : check.standing();
    if (!check.isDue) return { ...standing, status: status() };

    const atEnd = context.event.name === 'Stop';
    const unchecked = (summary: string, fix?: string): Verdict => {
      const files = view.trees.flatMap(({ edits }) => edits.map(({ file }) => file));
      return { outcome: 'not-checked', summary, fix, files };
    };
    if (atEnd && check.outlastsTurn) {
      // If each short turn began the same run anew, its result might never come.
      const running = entry.jobs.get(agent);
      if (!running?.outlastsTurn) this.#cancel(entry, agent);
      const lasting = running?.outlastsTurn
        ? running
        : this.#start(entry, stamp, request, check, true);
      this.tracker.keepOpen(Promise.resolve(lasting.ended));
      const verdicts = [
        unchecked(`${check.subject} go on in the background, and their result will follow`),
      ];
      return { ...standing, status: status(), verdicts };
    }

    const answer = await this.#waitForAnswer(entry, stamp, request, check);
    if (answer) {
      entry.pushed.delete(agent);
      if (answer.checked) this.tracker.markChecked(answer.checked);
      const { verdicts, ...result } = answer.result;
      return { ...result, status: status(), ...(atEnd && { verdicts }) };
    }
    if (!waitsToDeadline(context) && !context.signal.aborted) {
      return {
        ...(standing.blocks?.length ? standing : { blocks: [runningBlock(check, view)] }),
        status: status(),
      };
    }
    this.#cancel(entry, agent);
    // The stop's job had no time to end. A failure that an earlier job found on the same content is
    // still told.
    const failed =
      entry.last?.stamp === stamp && isStop(context) ? entry.last.verdicts.filter(isFailed) : [];
    const seconds = Math.round((context.deadline - request.heardAt) / 1000);
    const late = unchecked(
      `${check.subject} were still running after ${seconds} s`,
      `Raise the entry's "timeoutMs".`,
    );
    return {
      ...(failed.length > 0 && check.standing()),
      status: status(),
      verdicts: atEnd ? [...failed, late] : [],
    };
  }

  /**
   * Ends the attempts under way, and starts none until `work` is done. Their jobs then try again.
   */
  async pause<T>(work: () => Promise<T>): Promise<T> {
    this.#pauses++;
    try {
      for (const attempt of this.#attempts.keys()) attempt.abort();
      await Promise.all(this.#attempts.values());
      return await work();
    } finally {
      this.#pauses--;
    }
  }

  async close(): Promise<void> {
    for (const entry of this.#entries.values())
      for (const agent of entry.jobs.keys()) this.#cancel(entry, agent);
    await Promise.all(this.#attempts.values());
  }

  /** Waits for the agent's job, and starts one if needed. Nothing if the wait ends first. */
  async #waitForAnswer(
    entry: Entry,
    stamp: string,
    request: Request,
    check: Check<OwnAttempt>,
  ): Promise<Answer | undefined> {
    const { context } = request;
    const wait = (job: Job): Promise<Answer | undefined> => {
      // No check can run during another agent's command. A subagent's stop doesn't wait for that,
      // because the end of the turn checks its edits too.
      const isPatient = waitsToDeadline(context) && !this.tracker.isBusy;
      const patience = isPatient ? Number.POSITIVE_INFINITY : job.startedAt + check.waitMs;
      return waitFor(
        job,
        Math.min(patience, context.deadline - reserveOf(request) / 3),
        context.signal,
      );
    };
    const running = entry.jobs.get(agentOf(context));
    const earlier = running && (await wait(running));
    // An edit's job may have run only the related tests, so a stop needs a job of its own.
    const needsOwnJob = !running || (earlier && isStop(context));
    if (!needsOwnJob) return earlier;
    const own = await wait(this.#start(entry, stamp, request, check, false));
    const notes = [earlier, own].flatMap((each) => each?.result.notes ?? []);
    return own && { ...own, result: { ...own.result, notes } };
  }

  #start(
    entry: Entry,
    stamp: string,
    request: Request,
    check: Check<OwnAttempt>,
    outlastsTurn: boolean,
  ): Job {
    const { context, view, heardAt } = request;
    const attempt = new AbortController();
    const job: Job = {
      stamp,
      startedAt: heardAt,
      attempt,
      isCancelled: false,
      outlastsTurn,
      waiters: new Set(),
    };
    entry.jobs.set(agentOf(context), job);
    const isKnown = [entry.last?.stamp, entry.pushed.get(agentOf(context))].includes(stamp);
    if (view.trees.some(({ edits }) => edits.length > 0) && (!isKnown || isStop(context))) {
      void withdraw(context, statusOf(entry, stamp, check));
    }
    job.ended = this.#deliver(this.#work(job, entry, request, check), job, entry, context, check);
    return job;
  }

  async #work(job: Job, entry: Entry, request: Request, check: Check<OwnAttempt>): Promise<Answer> {
    const rewritten = new Set<string>();
    while (!job.isCancelled) {
      if (this.#pauses > 0 || this.tracker.isBusy) {
        await sleep(POLL_MS, undefined, { ref: false });
        continue;
      }
      const attempt = new AbortController();
      job.attempt = attempt;
      const answering = this.#attempt(job, entry, request, check, rewritten);
      const ended = answering.catch(() => undefined);
      this.#attempts.set(attempt, ended);
      await ended;
      this.#attempts.delete(attempt);
      if (!attempt.signal.aborted) return answering;
    }
    return { result: {} };
  }

  /** `rewritten` gathers the files that were there before, and that changed while this job ran. */
  async #attempt(
    job: Job,
    entry: Entry,
    request: Request,
    check: Check<OwnAttempt>,
    rewritten: Set<string>,
  ): Promise<Answer> {
    const { context, heardAt } = request;
    const { attempt } = job;
    const root = request.view.trees[0]?.root ?? context.projectDir;
    const unlock = await lockCheckout(context.projectDir, attempt.signal);
    let lastBeat = Date.now();
    const heartbeat = setInterval(() => {
      // The run's time limits have passed through no fault of its own, so its result would mean
      // nothing.
      if (Date.now() - lastBeat > SUSPENDED_MS) attempt.abort();
      lastBeat = Date.now();
    }, 1000);
    const settle = async (): Promise<View> => {
      const now = await this.tracker.look(true);
      const changed = now.foreign.filter(({ file, isNew }) => !isNew && !rewritten.has(file));
      const isRunsOutput = now.foreign.length > 0 && changed.length === 0;
      const latest = await entry.stampOf(now);
      for (const { file } of changed) rewritten.add(file);
      // A file that changes in two attempts is taken for the run's own output. A command that
      // rewrites the edited files would otherwise be repeated for ever.
      if (latest !== job.stamp && !isRunsOutput) attempt.abort();
      attempt.signal.throwIfAborted();
      job.stamp = latest;
      return now;
    };
    try {
      const view = await this.tracker.look();
      job.stamp = await entry.stampOf(view);
      attempt.signal.throwIfAborted();
      const limit = context.deadline - reserveOf(request);
      const deadline =
        waitsToDeadline(context) && !job.outlastsTurn ? limit : Date.now() + limit - heardAt;
      let checked: View | undefined;
      const markChecked = (): void => {
        checked = view;
      };
      const result = await check.run({
        turnId: view.id,
        trees: view.trees,
        env: context.env,
        signal: attempt.signal,
        deadline,
        settle,
        confirm: async () => void (await settle()),
        markChecked,
      });
      const { verdicts = [] } = result;
      // A subagent's verdict is about its own edits only.
      if (verdicts.length > 0 && (agentOf(context) === MAIN_AGENT || verdicts.some(isFailed))) {
        entry.last = { stamp: job.stamp, verdicts };
      }
      const untold = [...rewritten].filter((file) => !this.#toldRewritten.has(file));
      if (untold.length === 0) return { result, checked };
      for (const file of untold) this.#toldRewritten.add(file);
      const names = untold.slice(0, 5).map((file) => relativePath(root, file));
      const notice = `While ${check.subject} ran, ${names.join(', ')} changed. If that was not you or another session, it was their doing.`;
      return { result: { ...result, userMessage: result.userMessage ?? notice }, checked };
    } finally {
      clearInterval(heartbeat);
      // What an interrupted run has left must not count as the next command's doing.
      if (attempt.signal.aborted) await this.tracker.look(true);
      unlock();
    }
  }

  /** Gives the answer to the events that wait for it, and pushes it if there are none. */
  async #deliver(
    answering: Promise<Answer>,
    job: Job,
    entry: Entry,
    context: ProviderContext,
    check: Check<OwnAttempt>,
  ): Promise<void> {
    const { result, checked } = await answering.catch(
      (error): Answer => ({ result: brokeOff(check, error) }),
    );
    if (job.isCancelled) return;
    entry.jobs.delete(agentOf(context));
    if (job.waiters.size > 0) {
      for (const waiter of [...job.waiters]) waiter(answering);
      return;
    }
    const { blocks, problems, decision, verdicts = [] } = result;
    let { userMessage } = result;
    if (job.outlastsTurn) {
      if (checked) this.tracker.markChecked(checked);
      const summaries = verdicts.map(
        ({ outcome, summary }) => (outcome === 'not-checked' ? 'not checked: ' : '') + summary,
      );
      userMessage = `After the last turn: ${summaries.join(', ')}. ${userMessage ?? ''}`.trim();
    } else {
      entry.pushed.set(agentOf(context), job.stamp);
    }
    const status = statusOf(entry, job.stamp, check);
    const holds = decision === 'continue_with_feedback' ? decision : undefined;
    await context.push({ blocks, problems, userMessage, status, decision: holds });
  }

  #cancel({ jobs }: Entry, agent: string): void {
    const job = jobs.get(agent);
    if (!job) return;
    jobs.delete(agent);
    job.isCancelled = true;
    job.attempt.abort();
    for (const waiter of [...job.waiters]) waiter();
  }
}

const waitsToDeadline = (context: ProviderContext): boolean =>
  isStop(context) || context.event.base !== undefined;

const reserveOf = ({ context, heardAt }: Request): number =>
  Math.min(RESERVE_MS, (context.deadline - heardAt) / 4);

function stamper({ unrelated }: Check<OwnAttempt>): Entry['stampOf'] {
  return async ({ trees }) => {
    let stamp = '';
    for (const tree of trees.filter(({ edits }) => edits.length > 0)) {
      const left = new Set(await unrelated?.(tree));
      const related = tree.edits.filter(({ file }) => !left.has(file));
      stamp += tree.earlierStamp + related.map((edit) => `\n${edit.file} ${edit.stamp}`).join('');
    }
    return stamp;
  };
}

function waitFor(
  { waiters }: Job,
  until: number,
  signal: AbortSignal,
): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    const leave = (): void => waiter();
    const waiter = (answer?: Promise<Answer>): void => {
      clearTimeout(timer);
      signal.removeEventListener('abort', leave);
      waiters.delete(waiter);
      resolve(answer);
    };
    const timer = setTimeout(leave, signal.aborted ? 0 : Math.max(0, until - Date.now()));
    signal.addEventListener('abort', leave);
    waiters.add(waiter);
  });
}

/** Content that was not checked in full is never shown as passing. */
function statusOf({ jobs, last }: Entry, stamp: string, check: Check<OwnAttempt>): Status | null {
  if (jobs.size > 0) return { state: 'running', summary: `${check.subject} are running` };
  const verdicts = last?.stamp === stamp ? last.verdicts : [];
  const failed = verdicts.filter(isFailed);
  const summary = (failed[0] ? failed : verdicts).map((each) => each.summary).join(', ');
  if (failed[0]) return { state: 'failing', summary };
  const hasPassed = verdicts[0] && verdicts.every(({ outcome }) => outcome === 'passed');
  return hasPassed ? { state: 'passing', summary } : (check.standing().status ?? null);
}
