import type { AnyEvent, Status } from '@prebrief/core';
import type { Outlet } from '../isolation/contract.js';
import type { Agent } from '../memory/agents.js';
import { fingerprint } from '../memory/ledger.js';
import { blocksOf } from '../pipeline/collect.js';
import { type Redact, redactRun } from '../pipeline/redact.js';
import { isAmong } from '../pipeline/render-model.js';
import { pushedRun } from '../pipeline/run.js';
import type { Selected } from '../pipeline/select.js';
import { type Block, isForModel, type Run, type Trigger } from '../pipeline/types.js';
import { type Fault, faultOf, faultProblem } from '../problems/fault.js';
import type { KnownProblem } from '../problems/problem.js';
import type { Entry } from '../settings/schema.js';
import { oneLine } from '../text.js';
import { hasContent, Inbox } from './inbox.js';

const MAX_PUSHES_A_MINUTE = 30;
/** A woken agent may cause the next news, so without a limit the two could go on for ever. */
const MAX_WAKES_IN_A_ROW = 3;

interface Surroundings {
  main: Agent;
  /** The entries that are in the settings, and not paused. */
  active(): readonly Entry[];
  redact: Redact;
  report(entry: Entry, problems: readonly KnownProblem[]): void;
}

/** What providers say between events, and how their checks stand. */
export class SessionNews {
  readonly inbox: Inbox = new Inbox((entry) => this.#isActive(entry));
  /** By entry key, as are the times of recent pushes. */
  readonly #statuses = new Map<string, Status>();
  readonly #pushTimes = new Map<string, number[]>();
  /** The passing statuses that came with a receipt or another line for the user. */
  readonly #alreadySaid = new WeakSet<Status>();
  readonly #listeners = new Set<(pushed?: Run) => void>();
  readonly #wokenFor = new WeakSet<Run>();
  /**
   * The news that went with the latest prompt, which the user or another hook may yet take back.
   */
  #withPrompt: Run[] = [];
  #wakes = 0;
  #hasEnded = false;

  constructor(private readonly around: Surroundings) {}

  /** In settings order. */
  get statuses(): Status[] {
    // Most events find none, and then need not read the settings.
    if (this.#statuses.size === 0) return [];
    return this.around.active().flatMap(({ key }) => this.#statuses.get(key) ?? []);
  }

  /** The statuses to keep on the screen. Good news that the user has read isn't shown again. */
  get shownStatuses(): Status[] {
    return this.statuses.filter((status) => !this.#alreadySaid.has(status));
  }

  statusOf(entry: Entry): Status | undefined {
    return this.#isActive(entry) ? this.#statuses.get(entry.key) : undefined;
  }

  /** The listener hears of each push and each change of a status, until the result is called. */
  watch(listener: (pushed?: Run) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  outletFor(selected: Selected, agent: Agent): Outlet {
    const { entry, event } = selected;
    return {
      key: JSON.stringify([entry.key, event.agent?.id]),
      push: async (json) => {
        if (!this.#isActive(entry)) return this.drop(entry);
        const run = this.#withinRate(redactRun(pushedRun(selected, json), this.around.redact));
        this.around.report(entry, run.problems);
        this.#noteStatus(run);
        if (run.result.decision === undefined) agent.feedback.replace(entry.key, []);
        this.#withPrompt = this.#withPrompt.filter((old) => old.entry.key !== entry.key);
        this.inbox.put({ ...run, problems: [] }, selected.provider?.traits);
        this.#changed(run);
      },
      close: () => {
        const status = this.#statuses.get(entry.key);
        if (status?.state !== 'running') return;
        this.#statuses.delete(entry.key);
        if (this.#isActive(entry) && !this.#hasEnded)
          this.#report(entry, faultOf('news-work-lost', status));
        this.#changed();
      },
    };
  }

  /** Work that ends with the session is no loss to tell of. */
  end(): void {
    this.#hasEnded = true;
  }

  /** For an entry that is paused or gone, since it won't keep current what it last said. */
  drop(entry: Entry): void {
    this.#statuses.delete(entry.key);
    this.inbox.drop(entry);
  }

  /** Call it before an event's entries run. */
  hear({ event, held }: Trigger): void {
    if (event.agent) this.inbox.noteSubagent(event.agent.id, false);
    else if (held) this.restore(held);
    else if (!('details' in event)) this.#withPrompt = [];
    if (event.name !== 'UserPromptSubmit' || event.automated) return;
    this.#wakes = 0;
    for (const [key, { state }] of this.#statuses) {
      if (state !== 'passing') continue;
      this.#statuses.delete(key);
      this.#changed();
    }
  }

  /** Puts the latest prompt's news back if the conversation lacks it. It wakes nobody again. */
  restore(held: readonly string[]): void {
    for (const run of this.#withPrompt.splice(0)) {
      if (this.#unheard(run).every((block) => isAmong(block, held))) continue;
      this.#wokenFor.add(run);
      this.inbox.put(run);
    }
  }

  /** Call it as soon as a run ends, since its entry may push before the others have ended. */
  ran(run: Run): void {
    this.inbox.yieldTo(run);
    if (this.#noteStatus(run)) this.#changed();
  }

  /** News that an event didn't bring to the model, as at a refused prompt, waits for the next. */
  settle({ name }: AnyEvent, news: readonly Run[], offered: readonly Block[], agent: Agent): void {
    for (const run of news) {
      const passed = new Set(offered.map(fingerprint));
      const isThrough = this.#unheard(run, agent).every((block) => passed.has(fingerprint(block)));
      this.inbox.told(run, 'user');
      if (!isThrough) continue;
      if (name === 'UserPromptSubmit') this.#withPrompt.push({ ...run });
      this.inbox.told(run, 'both');
    }
  }

  /** For an idle agent: the providers whose news starts a turn now. A push does so only once. */
  takeWake(): string[] {
    const due = this.inbox.forMain.filter(
      (run) => run.entry.$wake && !this.#wokenFor.has(run) && this.#unheard(run).length > 0,
    );
    for (const run of due) this.#wokenFor.add(run);
    if (due.length === 0 || ++this.#wakes <= MAX_WAKES_IN_A_ROW)
      return due.map(({ entry }) => entry.provider);
    for (const { entry } of due)
      this.#report(entry, faultOf('news-wakes-spent', { limit: MAX_WAKES_IN_A_ROW }));
    return [];
  }

  #changed(pushed?: Run): void {
    for (const listener of [...this.#listeners]) listener(pushed);
  }

  #report(entry: Entry, fault: Fault): void {
    this.around.report(entry, [faultProblem(entry.provider, fault)]);
  }

  /** Says whether the screen has to be drawn again. */
  #noteStatus({ entry, result }: Run): boolean {
    if (!result.status) return result.status === null && this.#statuses.delete(entry.key);
    const { state } = result.status;
    const summary = oneLine(result.status.summary, 200);
    const before = this.#statuses.get(entry.key);
    const status =
      before?.state === state && before.summary === summary ? before : { state, summary };
    this.#statuses.set(entry.key, status);
    const isSaid = state === 'passing' && Boolean(result.verdicts?.length || result.userMessage);
    if (isSaid) this.#alreadySaid.add(status);
    return isSaid || status !== before;
  }

  /** The blocks of a push that would be new to the agent. */
  #unheard(run: Run, { ledger, feedback } = this.around.main): Block[] {
    const entryKeys = this.around.active().map(({ key }) => key);
    return blocksOf(run).filter(
      (block) => isForModel(block) && !ledger.holds(block) && !feedback.isEcho(block, entryKeys),
    );
  }

  #isActive({ key }: Entry): boolean {
    return this.around.active().some((entry) => entry.key === key);
  }

  /** A push over the limit loses its content, but still withdraws the one that it outdates. */
  #withinRate(run: Run): Run {
    if (!hasContent(run)) return run;
    const { entry } = run;
    const now = Date.now();
    const recent = (this.#pushTimes.get(entry.key) ?? []).filter((time) => now - time < 60_000);
    if (recent.length < MAX_PUSHES_A_MINUTE) {
      this.#pushTimes.set(entry.key, [...recent, now]);
      return run;
    }
    const fault = faultOf('news-too-frequent', { limit: MAX_PUSHES_A_MINUTE });
    const problems = [...run.problems, faultProblem(entry.provider, fault)];
    return { ...run, outcome: 'failed', result: { status: run.result.status }, problems };
  }
}
