import { type AnyEvent, HOOK_EVENTS } from '@prebrief/core';
import type { Account } from '../memory/history.js';
import { succeeded } from '../pipeline/run.js';
import type { Briefing, Run } from '../pipeline/types.js';
import { type CountName, IN_ALL, type StatsFile } from './file.js';

/** Whether a run says that something is broken, as `prebrief check` would take it. */
function objects({ result, event }: Run): boolean {
  const { decision, blocks, reason } = result;
  if (decision === 'deny') return HOOK_EVENTS[event.name].deny === 'feedback';
  return (
    decision === 'continue_with_feedback' && Boolean(blocks?.some(({ aside }) => !aside) || reason)
  );
}

/** Whether a run takes back its entry's objection, if there was one. */
function endsObjection(run: Run): boolean {
  const { status, decision } = run.result;
  if (!succeeded(run) || objects(run)) return false;
  if (status) return status.state === 'passing';
  // A push with a decision and no blocks only takes back news that was waiting.
  if (run.pushed && decision) return false;
  // On a companion event, an entry that leaves its status alone may only have taken notes.
  return status === null || run.event.name === run.entry.event;
}

/** Whether a run says that it could not check everything. */
function leavesDoubt({ result: { status, verdicts = [] }, problems }: Run): boolean {
  if (status?.state === 'passing') return false;
  return problems.length > 0 || verdicts.some(({ outcome }) => outcome !== 'passed');
}

const longestOf = (runs: readonly { ms: number }[]): number =>
  runs.reduce((longest, { ms }) => Math.max(longest, ms), 0);

/**
 * Turns a session's events into counts. A break is caught when the model is told that an entry
 * objects, and it is mended when that entry has checked again and objects no more. However many
 * tests fail meanwhile, that is one break.
 */
export class Tally {
  readonly #brokenEntries = new Set<string>();

  /** `canAsk` is the host's capability of that name. */
  constructor(
    readonly file: StatsFile,
    private readonly canAsk: boolean,
  ) {}

  /** Hears of each run and each push as soon as it comes. */
  noteRun(run: Run): void {
    const { name } = run.entry;
    const hasEnded = endsObjection(run) && this.#brokenEntries.delete(name);
    if (hasEnded && !leavesDoubt(run)) this.#countOne(name, 'breaksMended');
  }

  /** Hears of each event once it is answered. */
  noteEvent(event: AnyEvent, accounts: readonly Account[], briefing: Briefing): void {
    const { file } = this;
    const callCount = this.#countOfCall(event, briefing.decision);
    for (const { name, runs, decision, told } of accounts) {
      if (told.length > 0 && runs.some(objects) && !this.#brokenEntries.has(name)) {
        this.#brokenEntries.add(name);
        this.#countOne(name, 'breaksCaught');
      }
      if (callCount && decision === briefing.decision) file.add(name, callCount, 1);
      for (const { size } of told) file.add(name, 'charactersAdded', size);
      file.add(name, 'millisecondsWaited', longestOf(runs));
    }
    // Two guards may stop the same call, and entries run side by side, so these are not sums.
    const { decision, reason = '', model } = briefing;
    const isReasonTold = decision === 'deny' && event.name !== 'UserPromptSubmit';
    if (callCount) file.add(IN_ALL, callCount, 1);
    file.add(IN_ALL, 'charactersAdded', model.length + (isReasonTold ? reason.length : 0));
    file.add(IN_ALL, 'millisecondsWaited', longestOf(briefing.runs));
  }

  /**
   * A host doesn't tell its hooks what the user answered to its own question. Such a call may well
   * have run, so it counts as asked about and never as stopped.
   */
  #countOfCall({ name }: AnyEvent, decision: Briefing['decision']): CountName | undefined {
    if (HOOK_EVENTS[name].deny !== 'tool') return undefined;
    if (decision === 'deny') return 'callsStopped';
    // At a request for permission, the host is about to ask anyway.
    if (decision !== 'ask' || name === 'PermissionRequest') return undefined;
    return name === 'PreToolUse' && this.canAsk ? 'callsAsked' : 'callsStopped';
  }

  #countOne(name: string, count: CountName): void {
    this.file.add(name, count, 1);
    this.file.add(IN_ALL, count, 1);
  }
}
