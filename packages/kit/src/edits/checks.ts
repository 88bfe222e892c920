import type { ContextBlock, ProviderContext, ProviderResult, Status, Verdict } from '@prebrief/core';
import type { Activity } from './activity.js';
import type { Limits } from './copy.js';
import type { EditedTree } from './view.js';

/** Kept from the deadline, for a check to end its processes and say that it was late. */
const RESERVE_MS = 1500;

/** The turn at one moment. */
export interface Moment {
  /** Differs from turn to turn. */
  id: number;
  /** The trees that this event's agent answers for. The main conversation answers for its subagents too. */
  trees: readonly EditedTree[];
  /** Says that these edits were checked. Edits that were not, as after an interruption, go on into the next turn. */
  markChecked(): void;
}

/** One try at a check, on one content. Its `signal` aborts when a later edit outdates that content. */
export interface Attempt extends Omit<Moment, 'id'>, Limits {
  /** The `id` of the turn as it is by now, which may be a later one than the event's. */
  turnId: number;
  /** Rejects if the content has changed since the attempt began. Call it before you remember what a run found. */
  confirm(): Promise<void>;
  /** The time that the entry gives a run. A stop that had to wait has less of it left. */
  limitMs: number;
  /** At a stop: the blocks of the run that it had to wait for, which nobody was told. */
  untold: readonly ContextBlock[];
}

/** A check of the turn's edits that may take longer than an edit should wait. */
export interface Check {
  /** What runs, in the plural: `the tests`. */
  subject: string;
  /** How long an edit waits. A stop, and `prebrief check`, wait until the deadline. */
  waitMs: number;
  /** Whether this event asks for a run. */
  isDue: boolean;
  /** The edited files that it doesn't depend on, and whose edits therefore outdate no run. Default: none. */
  unrelated?(tree: EditedTree): readonly string[] | Promise<readonly string[]>;
  /** The feedback that stands, for an event that has no newer answer. */
  standing(): ProviderResult;
  /** Its `verdicts` make the status, and at the end of the turn the receipt. */
  run(attempt: Attempt): Promise<ProviderResult>;
}

export interface View extends Moment {
  /** Also the trees that other agents answer for. */
  all: readonly EditedTree[];
  /** Differs whenever a tool call may have written. */
  bookings: number;
}

/** An event, and the turn as it found it. */
export interface Occasion {
  context: ProviderContext;
  agent: string;
  heardAt: number;
  view: View;
  /** The turn as it is by now, with what the calls under way have written. */
  look(): Promise<View>;
}

interface Answer {
  result: ProviderResult;
  /** The edits count as checked only once an event has carried the result. */
  onCarried?(): void;
}

/** Attempts, one after another, until one ends on the content that it began on. */
interface Run {
  stamp: string;
  startedAt: number;
  attempt: AbortController;
  /** The attempt under way has ended. */
  settled?: Promise<unknown>;
  isEnded: boolean;
  waiters: Set<(answer: Promise<Answer> | undefined) => void>;
}

interface Entry {
  /** Differs whenever the edits that the check depends on, or the earlier content of any tree, do. */
  stampOf(view: View): Promise<string>;
  /** By agent. */
  runs: Map<string, Run>;
  /** By agent: the stamp of what was pushed, until an event carries a newer answer. */
  pushed: Map<string, string>;
  last?: { stamp: string; verdicts: readonly Verdict[] };
}

const isFailed = ({ outcome }: Verdict): boolean => outcome === 'failed';
const isStop = ({ event }: ProviderContext): boolean => 'continued' in event;
const waitsWhole = (context: ProviderContext): boolean => isStop(context) || context.event.base !== undefined;

/** The checks of one provider in one session. */
export class Checks {
  readonly #entries = new Map<string, Entry>();
  /** Attempts that were aborted. The next must not meet their processes or caches. */
  #ending: Promise<unknown> = Promise.resolve();

  constructor(private readonly activity: Activity) {}

  async answer(occasion: Occasion, check: Check): Promise<ProviderResult> {
    const { context, agent, view } = occasion;
    const key = JSON.stringify([context.declaredOn, context.options]);
    const entry: Entry = this.#entries.get(key) ?? { stampOf: stamper(check), runs: new Map(), pushed: new Map() };
    this.#entries.set(key, entry);
    for (const { runs, stampOf } of this.#entries.values()) {
      const now = runs.size > 0 && (await stampOf(view));
      for (const run of runs.values()) if (run.stamp !== now) this.#abort(run);
    }
    // An earlier call of the same reply may have written what nobody has seen yet.
    if (context.event.name === 'PreToolUse') return {};

    const stamp = await entry.stampOf(view);
    if (check.isDue && entry.runs.get(agent)?.stamp !== stamp) this.#end(entry, agent);
    const status = (): Status | null => statusOf(entry, stamp, check);
    const isPushOutdated = (entry.pushed.get(agent) ?? stamp) !== stamp;
    // A stop says for itself what is worth holding the turn for.
    if (isPushOutdated || (entry.pushed.has(agent) && isStop(context) && check.isDue)) await withdraw(context);
    const isOpen = check.isDue || isPushOutdated || entry.runs.has(agent);
    const standing = isOpen ? await alreadyHeld(check.standing(), context) : check.standing();
    if (!check.isDue) return { ...standing, status: status() };

    const answer = await this.#finish(entry, stamp, occasion, check);
    if (answer) {
      entry.pushed.delete(agent);
      answer.onCarried?.();
      const { verdicts, ...result } = answer.result;
      return { ...result, status: status(), ...(context.event.name === 'Stop' && { verdicts }) };
    }
    if (!waitsWhole(context) && !context.signal.aborted) {
      return { ...(standing.blocks?.length ? standing : { blocks: [runningBlock(check, view)] }), status: status() };
    }
    this.#end(entry, agent);
    // What an earlier run found on this content stands, though the stop's own run had no time to end.
    const failed = entry.last?.stamp === stamp && isStop(context) ? entry.last.verdicts.filter(isFailed) : [];
    const verdicts = context.event.name === 'Stop' ? [...failed, gaveUp(occasion, check)] : [];
    return { ...(failed.length > 0 && check.standing()), status: status(), verdicts };
  }

  async close(): Promise<void> {
    for (const entry of this.#entries.values()) for (const agent of entry.runs.keys()) this.#end(entry, agent);
    await this.#ending;
  }

  /** Nothing if the wait ends first. */
  async #finish(entry: Entry, stamp: string, occasion: Occasion, check: Check): Promise<Answer | undefined> {
    const { context, agent, view, heardAt } = occasion;
    const reserve = Math.min(RESERVE_MS, (context.deadline - heardAt) / 4);
    const wait = (run: Run): Promise<Answer | undefined> => {
      const patience = waitsWhole(context) ? Number.POSITIVE_INFINITY : run.startedAt + check.waitMs;
      return waitFor(run, Math.min(patience, context.deadline - reserve / 3), context.signal);
    };
    const running = entry.runs.get(agent);
    const earlier = running && (await wait(running));
    if (running && !(earlier && isStop(context))) return earlier;

    const run: Run = {
      ...{ stamp, startedAt: heardAt, attempt: new AbortController() },
      ...{ isEnded: false, waiters: new Set() },
    };
    entry.runs.set(agent, run);
    const waiting = wait(run);
    const isKnown = [entry.last?.stamp, entry.pushed.get(agent)].includes(stamp);
    if (view.trees.some(({ edits }) => edits.length > 0) && (!isKnown || isStop(context)))
      void withdraw(context, statusOf(entry, stamp, check));
    const answer = this.#attempts(run, entry, occasion, check, context.deadline - reserve, earlier?.result.blocks);
    void this.#deliver(answer, run, entry, occasion, check);
    const own = await waiting;
    const notes = [earlier, own].flatMap((each) => each?.result.notes ?? []);
    return own && { ...own, result: { ...own.result, notes } };
  }

  async #attempts(
    run: Run,
    entry: Entry,
    { context, agent, heardAt, look }: Occasion,
    check: Check,
    limit: number,
    untold: readonly ContextBlock[] = [],
  ): Promise<Answer> {
    let sawChange = false;
    for (let isFirst = true; ; isFirst = false) {
      await this.#ending;
      const view = await look();
      const stamp = await entry.stampOf(view);
      if (run.isEnded) return { result: {} };
      const attempt = new AbortController();
      Object.assign(run, { attempt, stamp }, !isFirst && { startedAt: Date.now() });
      let onCarried: Answer['onCarried'];
      const given: Attempt = {
        ...{ turnId: view.id, trees: view.trees, untold, env: context.env, signal: attempt.signal },
        limitMs: limit - heardAt,
        deadline: waitsWhole(context) ? limit : run.startedAt + limit - heardAt,
        markChecked: () => {
          onCarried = view.markChecked;
        },
        async confirm() {
          const now = await look();
          const latest = await entry.stampOf(now);
          attempt.signal.throwIfAborted();
          // A command that rewrites the files that it checks would otherwise be repeated for ever.
          if (latest !== stamp && (!sawChange || now.bookings !== view.bookings)) {
            sawChange = true;
            attempt.abort();
          }
          attempt.signal.throwIfAborted();
          run.stamp = latest;
        },
      };
      const running = this.activity.during(() => check.run(given));
      run.settled = running.catch(() => undefined);
      await run.settled;
      if (attempt.signal.aborted) continue;
      const result = await running;
      const { verdicts = [] } = result;
      // A subagent's verdict is about its own edits only.
      if (verdicts.length > 0 && (agent === '' || verdicts.some(isFailed))) entry.last = { stamp: run.stamp, verdicts };
      return { result, onCarried };
    }
  }

  /** Gives the answer to the events that wait for it, and pushes it if there are none. */
  async #deliver(answer: Promise<Answer>, run: Run, entry: Entry, occasion: Occasion, check: Check): Promise<void> {
    const { blocks, problems, userMessage, decision } = await answer.then(({ result }) => result, brokeOff(check));
    if (run.isEnded) return;
    entry.runs.delete(occasion.agent);
    if (run.waiters.size > 0) return void [...run.waiters].map((waiter) => waiter(answer));
    entry.pushed.set(occasion.agent, run.stamp);
    const status = statusOf(entry, run.stamp, check);
    await occasion.context.push({
      ...{ blocks, problems, userMessage, status },
      ...(decision === 'continue_with_feedback' && { decision }),
    });
  }

  #abort({ attempt, settled }: Run): void {
    attempt.abort();
    this.#ending = Promise.all([this.#ending, settled]).then(() => undefined);
  }

  #end({ runs }: Entry, agent: string): void {
    const run = runs.get(agent);
    if (!run) return;
    runs.delete(agent);
    run.isEnded = true;
    this.#abort(run);
    for (const waiter of [...run.waiters]) waiter(undefined);
  }
}

function stamper({ unrelated }: Check): Entry['stampOf'] {
  const stampOf = ({ earlierStamp, edits }: EditedTree, without: readonly string[] = []): string =>
    edits.length > 0
      ? earlierStamp + edits.flatMap(({ file, stamp }) => (without.includes(file) ? [] : `\n${file} ${stamp}`)).join('')
      : '';
  const related = async (tree: EditedTree): Promise<string> =>
    stampOf(tree, tree.edits.length > 0 ? await unrelated?.(tree) : []);
  let last: { whole: string; stamp: string } | undefined;
  return async ({ all }) => {
    const whole = all.map((tree) => stampOf(tree)).join('');
    if (last?.whole === whole) return last.stamp;
    const stamp = (await Promise.all(all.map(related))).join('');
    last = { whole, stamp };
    return stamp;
  };
}

function waitFor({ waiters }: Run, until: number, signal: AbortSignal): Promise<Answer | undefined> {
  return new Promise((resolve) => {
    const leave = (): void => waiter(undefined);
    const waiter = (answer: Promise<Answer> | undefined): void => {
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

/** Takes back news that still waits. The decision leaves the feedback that stands as it is. */
const withdraw = ({ push }: ProviderContext, status?: Status | null): Promise<void> =>
  push({ decision: 'continue_with_feedback', status });

/** Feedback on older content may go on standing, but must not be told to an agent that doesn't have it. */
async function alreadyHeld(
  { blocks = [], decision }: ProviderResult,
  context: ProviderContext,
): Promise<ProviderResult> {
  if (decision !== 'continue_with_feedback') return {};
  const isHeld = await Promise.all(blocks.map(({ id }) => id !== undefined && context.holds(id)));
  return isHeld.includes(true) ? { decision, blocks: blocks.filter((_, index) => isHeld[index]) } : {};
}

function statusOf({ runs, last }: Entry, stamp: string, { subject }: Check): Status | null {
  if (runs.size > 0) return { state: 'running', summary: `${subject} are running` };
  return last?.stamp === stamp ? summaryOf(last.verdicts) : null;
}

/** What was not checked in full neither passes nor fails. */
function summaryOf(verdicts: readonly Verdict[]): Status | null {
  const failed = verdicts.filter(isFailed);
  const summary = (failed.length > 0 ? failed : verdicts).map((each) => each.summary).join(', ');
  if (failed.length > 0) return { state: 'failing', summary };
  return verdicts.every(({ outcome }) => outcome === 'passed') ? { state: 'passing', summary } : null;
}

const runningBlock = ({ subject }: Check, { id }: View): ContextBlock => ({
  id: `running-${id}`,
  type: 'check_running',
  label: 'Still running',
  content: `For your edits, ${subject} go on in the background. You need not wait for them or run them yourself.`,
});

const gaveUp = ({ context, view, heardAt }: Occasion, { subject }: Check): Verdict => ({
  outcome: 'not-checked',
  summary: `${subject} were still running after ${Math.round((context.deadline - heardAt) / 1000)} s`,
  fix: `Raise the entry's "timeoutMs".`,
  files: view.trees.flatMap(({ edits }) => edits.map(({ file }) => file)),
});

const brokeOff =
  ({ subject }: Check) =>
  (error: unknown): ProviderResult => ({
    problems: [
      {
        code: 'check-broke-off',
        message: `In the background, ${subject} broke off: ${error instanceof Error ? error.message : error}`,
        fix: 'They are run again at the end of the turn.',
      },
    ],
  });
