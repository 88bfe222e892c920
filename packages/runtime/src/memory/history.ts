// Each entry's share of an event, and what the session remembers of those for the pane.
import type { AnyEvent } from '@prebrief/core';
import { type Ruling, strictest } from '../pipeline/decide.js';
import { type Fate, omissionsIn } from '../pipeline/deliver.js';
import { succeeded } from '../pipeline/run.js';
import type { Decided, Omission, Run } from '../pipeline/types.js';
import type { KnownProblem } from '../problems/problem.js';
import { startOf, textOf } from '../text.js';

const MAX_PROBLEMS = 20;
const MAX_TEXT = 10_000;

/** A block that reached the model, or the reason for a deny or a question. */
export interface Told {
  label: string;
  summary?: string;
  text: string;
  /** The characters that the model got, with the markup. */
  size: number;
}

/** One entry's share of an event. The pane and the statistics are both made from these. */
export interface Account {
  name: string;
  /** A patch of several files makes several runs, and so does waiting news. */
  runs: Run[];
  decision: Decided['decision'];
  fates: Fate[];
  told: Told[];
}

export function accountsOf(
  event: AnyEvent,
  allRuns: readonly Run[],
  rulings: readonly Ruling[],
  allFates: readonly Fate[],
): Account[] {
  const unpaused = allRuns.filter(({ outcome }) => outcome !== 'paused');
  return [...new Set(unpaused.map(({ entry }) => entry.name))].map((name) => {
    const runs = unpaused.filter(({ entry }) => entry.name === name);
    const fates = allFates.filter(({ block }) =>
      runs.some(({ entry }) => entry.key === block.entryKey),
    );
    const told = fates.flatMap(({ block, sent = block, text }): Told | [] => {
      const { label, summary, content } = sent;
      if (!text) return [];
      return { label, summary, text: startOf(textOf(content), MAX_TEXT), size: text.length };
    });
    const { decision, reason = '' } = strictest(rulings.filter(({ entry }) => entry.name === name));
    // Only the user reads why a prompt was refused.
    if (decision === 'deny' && event.name !== 'UserPromptSubmit')
      told.unshift({ label: 'Denied', text: startOf(reason, MAX_TEXT), size: reason.length });
    if (decision === 'ask') told.unshift({ label: 'Asked you', text: reason, size: 0 });
    return { name, runs, decision, fates, told };
  });
}

/** What an entry last did. */
export interface EntryHistory {
  /** In milliseconds. Absent before its first run. */
  time?: { last: number; slowest: number };
  /** The last thing that reached a model. */
  told?: { at: number; toSubagent: boolean; blocks: Told[] };
  /** Those of its latest blocks that were not sent whole. */
  omissions: Omission[];
  problems: KnownProblem[];
}

/** What the overview shows of each entry. The event log can't serve, since it forgets the start. */
export class History {
  readonly #byName = new Map<string, EntryHistory>();

  of(name: string): EntryHistory {
    const history = this.#byName.get(name) ?? { omissions: [], problems: [] };
    this.#byName.set(name, history);
    return history;
  }

  noteProblems(name: string, problems: readonly KnownProblem[]): void {
    if (problems.length > 0) this.of(name).problems = problems.slice(0, MAX_PROBLEMS);
  }

  note(event: AnyEvent, { name, runs, fates, told }: Account): void {
    const history = this.of(name);
    for (const run of runs.filter(({ pushed }) => !pushed)) {
      // A run on a companion event often only takes notes, which doesn't show a problem to be over.
      if (succeeded(run) && run.event.name === run.entry.event) history.problems = [];
      this.noteProblems(name, run.problems);
      history.time = { last: run.ms, slowest: Math.max(run.ms, history.time?.slowest ?? 0) };
    }
    if (fates.length > 0) history.omissions = omissionsIn(fates);
    const toSubagent = event.name === 'SubagentStart' || event.agent !== undefined;
    if (told.length > 0) history.told = { at: Date.now(), toSubagent, blocks: told };
  }
}
