import type { Case } from './cases.js';
import { shellCommand } from './edits/change.js';
import type { Trial } from './product/trial.js';
import { type Disagreement, newFailures, type Score } from './score.js';

export interface Result extends Case, Score {
  project: string;
  trial: Trial;
}

const LEAST_AGREEMENT = 0.98;

const count = (results: readonly Result[], kind: Disagreement): number =>
  results.filter(({ disagreement }) => disagreement === kind).length;

function tally(results: readonly Result[]) {
  return {
    agreed: results.filter(({ disagreement }) => !disagreement).length,
    missed: count(results, 'passed, though the edit broke something'),
    heldForOlder: count(results, 'held for an older failure'),
    touched: results.filter(({ trial }) => trial.touched.length > 0).length,
  };
}

export function meetsTargets(results: readonly Result[]): boolean {
  const { agreed, missed, heldForOlder, touched } = tally(results);
  return agreed >= LEAST_AGREEMENT * results.length && missed + heldForOlder + touched === 0;
}

function row(name: string, results: readonly Result[]): string {
  const { agreed, missed, heldForOlder, touched } = tally(results);
  const cells = [
    name,
    results.length,
    results.filter(({ broke }) => broke).length,
    results.filter(({ before }) => before.length > 0).length,
    `${agreed} (${((100 * agreed) / results.length).toFixed(1)}%)`,
    missed,
    heldForOlder,
    touched,
  ];
  return `| ${cells.join(' | ')} |`;
}

export function table(results: readonly Result[]): string {
  const projects = [...new Set(results.map(({ project }) => project))];
  return [
    '| Project | Edits | Breaking | On a failing tree | Agreement | Passed a new failure | Held for an older one | Tree touched |',
    '|---|---|---|---|---|---|---|---|',
    ...projects.map((name) =>
      row(
        name,
        results.filter(({ project }) => project === name),
      ),
    ),
    row('**Total**', results),
    `| Target | | | | at least ${100 * LEAST_AGREEMENT}% | 0 | 0 | 0 |`,
  ].join('\n');
}

const some = (names: readonly string[]): string =>
  names.length === 0 ? 'none' : `${names.length} (${names.slice(0, 3).join('; ')}${names.length > 3 ? '; …' : ''})`;

/** What was done, what each side said, and the flags that rerun just this edit. */
export function account(result: Result, flags: string): string {
  const { project, edit, trial, disagreement } = result;
  const { earlier } = edit;
  const lines = [
    `edit: ${edit.kind}, by ${edit.via}: ${edit.changes.map(shellCommand).join(' && ')}`,
    `tree: ${earlier ? `${earlier.committed ? 'committed' : 'uncommitted'} ${shellCommand(earlier.change)}` : 'clean'}`,
    `oracle: failing before ${some(result.before)}, new ${some(newFailures(result))}`,
    `oracle's output: ${result.record}`,
    ...trial.verdicts.map(({ outcome, summary, failures = [] }) => {
      return `product: ${outcome}, "${summary}", failures ${some(failures.map(({ age, name }) => `${age}: ${name}`))}`;
    }),
    `turn: ${trial.held ? 'held' : 'not held'}, touched ${some(trial.touched)}`,
    `rerun: npm run bench:verdicts -- ${flags} --project ${project} --edit ${edit.id}`,
  ];
  return [`${project}, edit ${edit.id}: ${disagreement ?? 'agrees'}`, ...lines].join('\n  ');
}
