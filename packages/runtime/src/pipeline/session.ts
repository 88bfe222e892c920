import { type AnyEvent, type JsonObject, mergeBlocks } from '@prebrief/core';
import { SessionNews } from '../conversation/news.js';
import { Questions } from '../conversation/questions.js';
import { Receipts } from '../conversation/receipt.js';
import { lookupKeyOf, type OpenProvider, type ProviderSource } from '../isolation/contract.js';
import { type Agent, Agents } from '../memory/agents.js';
import { accountsOf, History } from '../memory/history.js';
import type { Marks } from '../memory/marks.js';
import { Notices } from '../memory/notices.js';
import { Pauses } from '../memory/pauses.js';
import { State } from '../memory/state.js';
import { asFault, faultProblem } from '../problems/fault.js';
import type { KnownProblem } from '../problems/problem.js';
import { envFilesIn } from '../secrets/env-files.js';
import { withLoadedFiles } from '../settings/loaded-files.js';
import type { Settings } from '../settings/merge.js';
import type { Entry } from '../settings/schema.js';
import type { SettingsSource } from '../settings/store.js';
import type { Tally } from '../stats/tally.js';
import { blocksOf, collectBlocks, deliverable, isSeenByUser } from './collect.js';
import { compose } from './compose.js';
import { rulingOf, strictest } from './decide.js';
import { deliver } from './deliver.js';
import { faultProblems, type Prepared, prepare } from './prepare.js';
import { type Redact, redactor, redactRun, redactTexts } from './redact.js';
import { type RunSetting, runEntry, succeeded } from './run.js';
import { select } from './select.js';
import { type Briefing, type Image, NO_FORMAT, type Run, type Trigger } from './types.js';

export interface SessionSetup extends Pick<RunSetting, 'outputFormat'> {
  projectDir: string;
  settings: SettingsSource;
  providers: ProviderSource;
  /** What the user calls the model. */
  agentName: string;
  /** Default: no later process takes up its standing feedback. */
  marks?: Marks;
  /** Default: nothing is counted for `prebrief stats`. */
  tally?: Tally;
}

/** One host session: its state, and the path of each event from settings to both audiences. */
export class Session {
  readonly agents: Agents;
  readonly news: SessionNews;
  readonly history = new History();
  readonly notices = new Notices();
  readonly pauses = new Pauses();
  readonly #state = new State();
  readonly #questions = new Questions();
  readonly #receipts = new Receipts();
  readonly #reported: KnownProblem[] = [];
  /** Knows the secrets of the latest event, and also serves for what comes between events. */
  #redact: Redact = (text) => text;
  #latest: { settings: Settings; prepared: Promise<Prepared[]> } | undefined;

  constructor(readonly setup: SessionSetup) {
    this.agents = new Agents(setup.marks);
    this.news = new SessionNews({
      main: this.agents.main,
      active: () => this.#enabled().filter((entry) => !this.pauses.pauseOf(entry)),
      redact: (text) => this.#redact(text),
      report: (entry, problems) => {
        this.notices.add(problems);
        this.history.noteProblems(entry.name, problems);
      },
    });
    this.news.watch((pushed) => pushed && setup.tally?.noteRun(pushed));
  }

  get state(): JsonObject {
    return this.#state.value;
  }

  /** Rejects only when `trigger.signal` aborts, and then records nothing as delivered. */
  async handle(trigger: Trigger, entries?: readonly Prepared[]): Promise<Briefing> {
    const { event, held, signal } = trigger;
    const { projectDir, settings, agentName, tally, outputFormat = NO_FORMAT } = this.setup;
    const agent = this.agents.audienceOf(trigger);
    this.#receipts.hear(event);
    this.news.hear(trigger);
    const envFiles = envFilesIn(projectDir, trigger.cwd);
    const redact = redactor(trigger.env, trigger.declaredEnv ?? {}, ...envFiles);
    this.#redact = redact;
    const budget = Math.min(settings.read().budget, trigger.capacity ?? Infinity);
    const prepared = entries ?? (await this.prepare(event.name));
    if (held) agent.feedback.inherit(prepared, held);

    // Run the entries. From here on, all that they said is redacted.
    const ownRuns = await this.#run(prepared, trigger, agent, budget, redact);
    signal?.throwIfAborted();
    this.#updateState(ownRuns);
    this.#noteProblems(prepared, ownRuns, redact);

    // Decide, with the user's answers to any questions.
    const rulings = ownRuns.map(rulingOf);
    const isDenied = (): boolean => strictest(rulings).decision === 'deny';
    const answers = await this.#questions.settle(isDenied() ? [] : ownRuns, trigger);
    signal?.throwIfAborted();
    rulings.push(...answers.rulings);
    const isHalted = ownRuns.some(({ result }) => result.halts);
    const isStopped = isHalted || isDenied() || answers.deferred !== undefined;

    // Gather the blocks, with the news that was waiting and what the conversation has lost.
    const news = this.news.inbox.dueAt(trigger);
    rulings.push(...news.map(rulingOf));
    // The inbox empties its own runs once they are told, so the briefing needs copies.
    const runs = [...ownRuns, ...news.map((run) => ({ ...run }))];
    const outputs = runs.map(({ result }) => result.hostOutput ?? {});
    const hostOutput = outputs.reduce((all, each) => outputFormat.merge(all, each), {});
    const place = (image: Image) =>
      trigger.placeImage && redactTexts(trigger.placeImage(image, hostOutput), redact);
    const blocksByRun = new Map(runs.map((run) => [run, blocksOf(run, place)]));
    const blocks = [
      ...answers.blocks,
      ...collectBlocks(prepared, blocksByRun, trigger, agent.feedback),
    ];
    if (held && event.name !== 'SessionStart' && !('continued' in event))
      blocks.push(...agent.ledger.lostOpening(blocks));

    // Deliver them.
    const waiting = this.notices.blocksForModel(budget);
    const merged = mergeBlocks([deliverable(blocks, event, isStopped, waiting)]);
    const delivery = deliver(merged, budget, agent.ledger, trigger);
    agent.ledger.noteOpening(event, merged);
    this.news.settle(event, news, merged, agent);

    // At a stop, anything that the model is told makes its turn go on.
    const goesOn = !isHalted && (isStopped || delivery.parts.length > 0);
    if (event.name === 'SubagentStop' && event.agent)
      this.news.inbox.noteSubagent(event.agent.id, !goesOn);
    const endsTurn = event.name === 'Stop' && !event.agent && !goesOn;
    const receipt = endsTurn ? this.#receipts.issue(prepared, ownRuns) : '';
    const problems = isSeenByUser(event) ? this.notices.takeForUser() : [];
    const steps = { event, runs, rulings, delivery, problems, receipt, hostOutput };
    const briefing = compose(steps, agentName, redact);

    const accounts = accountsOf(event, runs, rulings, delivery.fates);
    for (const account of accounts) this.history.note(event, account);
    tally?.noteEvent(event, accounts, briefing);
    return { ...briefing, prepend: answers.prepend, deferred: answers.deferred };
  }

  /**
   * Takes the waiting news that is for the user alone, with the event that each push came after.
   */
  announce(): { event: AnyEvent; briefing: Briefing }[] {
    return this.news.inbox.takeForUser().map((run) => {
      const { event } = run;
      const delivery = deliver(blocksOf(run), 0, this.agents.main.ledger, { event });
      const steps = { event, runs: [run], rulings: [rulingOf(run)], delivery };
      return { event, briefing: compose(steps, this.setup.agentName, this.#redact) };
    });
  }

  /**
   * Loads the provider of every enabled entry, whatever its event, because any of them may ask for
   * companion events, and so that all mistakes are told at once. A provider that failed to load is
   * tried again only on its own event.
   */
  prepare(eventName?: Entry['event']): Promise<Prepared[]> {
    const { providers } = this.setup;
    const settings = this.setup.settings.read();
    const entries = this.#enabled(settings);
    const due = entries.filter((entry) => entry.event === eventName && !this.pauses.pauseOf(entry));
    const opening = new Map<string, Promise<OpenProvider>>();
    const open = (entry: Entry): Promise<OpenProvider> => {
      const key = lookupKeyOf(entry);
      const retry = due.some(({ provider }) => provider === entry.provider);
      const provider = opening.get(key) ?? providers.open(entry, retry);
      opening.set(key, provider);
      return provider;
    };
    const prepared = Promise.all(entries.map((entry) => prepare(entry, () => open(entry))));
    providers.retain?.(entries, (entry) => this.news.statusOf(entry));
    this.#latest = { settings, prepared };
    return prepared;
  }

  /** The entries as the latest event had them, unless the settings have changed since. */
  lastPrepared(): Promise<Prepared[]> {
    return this.#latest?.settings === this.setup.settings.read()
      ? this.#latest.prepared
      : this.prepare();
  }

  /** What every run gets that has this folder, environment and budget. */
  settingFor(
    { cwd, env, hostInstructions }: Pick<Trigger, 'cwd' | 'env' | 'hostInstructions'>,
    budget: number,
  ): Pick<RunSetting, 'shared' | 'outputFormat' | 'expand'> {
    const { projectDir, settings, outputFormat } = this.setup;
    return {
      shared: { cwd, env, userEnv: settings.userEnv(env), budget, projectDir, hostInstructions },
      outputFormat,
      expand: (options) => withLoadedFiles(options, settings.read(), projectDir),
    };
  }

  /** Tells both audiences of a transport's own problem with the next event, once. */
  report(problem: KnownProblem): void {
    this.#reported.push(problem);
  }

  /** For a briefing that never arrived: the main conversation's facts will be sent again. */
  forgetDelivered(): void {
    this.agents.main.ledger.clear();
    this.news.restore([]);
  }

  async close(): Promise<void> {
    this.news.end();
    await Promise.all([this.setup.providers.close(), this.setup.tally?.file.save()]);
  }

  #enabled({ entries } = this.setup.settings.read()): Entry[] {
    return entries.filter(({ enabled }) => enabled !== false);
  }

  async #run(
    prepared: readonly Prepared[],
    trigger: Trigger,
    agent: Agent,
    budget: number,
    redact: Redact,
  ): Promise<Run[]> {
    const { outputFormat, tally } = this.setup;
    const setting = this.settingFor(trigger, budget);
    const running = select(prepared, trigger).map(async (selected) => {
      const { entry } = selected;
      const returned = await runEntry(selected, {
        ...setting,
        signal: trigger.signal,
        pauses: this.pauses,
        services: {
          readState: async () => structuredClone(this.state),
          increment: async (key, by) => this.#state.increment(key, by),
          holds: async (id) => agent.ledger.has(entry.provider, id),
          permit: async (command, dir) => trigger.permit?.(command, dir, entry) ?? { wrapper: [] },
          outlet: this.news.outletFor(selected, agent),
        },
      });
      const run = redactRun(returned, redact, outputFormat);
      this.news.ran(run);
      tally?.noteRun(run);
      return { run, returned };
    });
    const ended = await Promise.all(running);
    trigger.onResults?.(ended.map(({ returned }) => returned.result));
    return ended.map(({ run }) => run);
  }

  #updateState(runs: readonly Run[]): void {
    for (const run of runs.filter(succeeded)) {
      try {
        if (run.result.stateUpdate) this.#state.update(run.result.stateUpdate);
      } catch (error) {
        run.outcome = 'failed';
        run.problems.push(faultProblem(run.entry.provider, asFault(error)));
      }
    }
  }

  #noteProblems(prepared: readonly Prepared[], runs: readonly Run[], redact: Redact): void {
    const strays = this.setup.providers.takeStrays();
    const others = [
      ...this.#reported.splice(0),
      ...this.setup.settings.read().problems,
      ...faultProblems(prepared),
      ...strays.map(({ provider, fault }) => faultProblem(provider, fault)),
    ];
    this.notices.add(redactTexts(others, redact));
    for (const { entry, faulted, problems } of runs) {
      // What is wrong with a broken or missing file is among the problems of the settings.
      if (entry.brokenFile) continue;
      const isPlainHook = entry.adopted && !faulted;
      if (!isPlainHook) this.notices.add(problems);
      else for (const problem of problems) if (problem.outcome) this.notices.addForUser(problem);
    }
  }
}
