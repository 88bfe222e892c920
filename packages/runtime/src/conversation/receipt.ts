// A receipt is the line that tells the user what was checked in a turn.
import type { AnyEvent, Verdict } from '@prebrief/core';
import type { Prepared } from '../pipeline/prepare.js';
import { succeeded } from '../pipeline/run.js';
import type { Outcome, Run } from '../pipeline/types.js';
import { listWithin, oneLine } from '../text.js';

const WHY_UNCHECKED: Partial<Record<Outcome, string>> = {
  late: 'did not answer in time',
  paused: 'is paused',
  misconfigured: 'is misconfigured',
};

/** Such as `Checked 3 files: 41 tests pass. Not checked: mypy is not installed`. */
export function receiptOf(verdicts: readonly Verdict[]): string {
  const having = (outcome: Verdict['outcome']): Verdict[] =>
    verdicts.filter((verdict) => verdict.outcome === outcome);
  // Failures go first, so that they are never among those that a long list only counts.
  const checked = [...having('failed'), ...having('passed')];
  const unchecked = having('not-checked');
  const list = (some: readonly Verdict[], room: number, separator: string): string => {
    const summaries = some.map(({ summary }) => oneLine(summary, 200).replace(/\.$/, ''));
    return listWithin(summaries, room, separator);
  };
  const { size } = new Set(checked.flatMap(({ files }) => files));
  const sentences = [
    checked.length > 0 &&
      `Checked ${size} ${size === 1 ? 'file' : 'files'}: ${list(checked, 200, ', ')}`,
    unchecked.length > 0 && `Not checked: ${list(unchecked, 400, '; ')}`,
  ];
  return sentences.filter(Boolean).join('. ');
}

/** An entry that should have checked the edits and could not must not go unmentioned. */
function missingVerdict({ entry, provider, fault }: Prepared, runs: readonly Run[]): Verdict[] {
  const run = runs.find((each) => each.entry === entry);
  const hasFailed = run && !succeeded(run) && !run.result.verdicts?.length;
  const outcome = fault?.outcome ?? (hasFailed ? run.outcome : undefined);
  if (!provider?.traits.tracksEdits || !outcome) return [];
  const summary = `${provider.traits.name} ${WHY_UNCHECKED[outcome] ?? 'failed'}`;
  return [{ outcome: 'not-checked', summary, files: [] }];
}

export class Receipts {
  #turn = { receipt: '', hasWritten: false };

  hear(event: AnyEvent): void {
    if (event.name === 'UserPromptSubmit' && !event.automated)
      this.#turn = { receipt: '', hasWritten: false };
    if (event.name === 'PostToolUse')
      this.#turn.hasWritten ||= event.tools.some(({ kind }) => kind === 'write');
  }

  /** For the stop that ends a turn. Empty if there is nothing new to say. */
  issue(prepared: readonly Prepared[], runs: readonly Run[]): string {
    const verdicts = runs.flatMap(({ result }) => result.verdicts ?? []);
    if (verdicts.length === 0 && !this.#turn.hasWritten) return '';
    const missing = prepared.flatMap((each) => missingVerdict(each, runs));
    const receipt = receiptOf([...missing, ...verdicts]);
    if (receipt === this.#turn.receipt) return '';
    this.#turn.receipt = receipt;
    return receipt;
  }
}
