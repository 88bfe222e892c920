import type { Case } from './cases.js';
import type { Trial } from './product/trial.js';

export type Disagreement =
  | 'passed, though the edit broke something'
  | 'held for an older failure'
  | 'blamed on a passing tree'
  | 'no verdict'
  | 'not checked'
  | 'unknown age'
  | 'failed, though nothing new broke'
  | 'not held'
  | 'called an older failure new';

export interface Score {
  /** The oracle found a failure after the edit that it did not find before. */
  broke: boolean;
  /** Default: the product agrees. */
  disagreement?: Disagreement;
}

type Failures = Pick<Case, 'before' | 'after'>;

export const newFailures = ({ before, after }: Failures): string[] => after.filter((name) => !before.includes(name));

/** The two sides put files and suites before a test's title in their own ways. */
function hasTitleOf(name: string, oracleName: string): boolean {
  const title = oracleName.split(/ > |::| › /).at(-1) ?? oracleName;
  return name === title || [' > ', '::', ' › '].some((separator) => name.endsWith(separator + title));
}

function disagreementOf(
  oracle: Failures,
  { verdicts, held }: Pick<Trial, 'verdicts' | 'held'>,
): Disagreement | undefined {
  const fresh = newFailures(oracle);
  const older = oracle.after.filter((name) => oracle.before.includes(name));
  const failures = verdicts.flatMap((verdict) => verdict.failures ?? []);
  const outcomes = new Set(verdicts.map(({ outcome }) => outcome));

  if (fresh.length === 0 && held) return older.length > 0 ? 'held for an older failure' : 'blamed on a passing tree';
  if (outcomes.size === 0) return 'no verdict';
  if (outcomes.has('not-checked')) return 'not checked';
  if (fresh.length > 0 && !outcomes.has('failed')) return 'passed, though the edit broke something';
  if (failures.some(({ age }) => age === 'unknown')) return 'unknown age';
  if (fresh.length === 0) return outcomes.has('failed') ? 'failed, though nothing new broke' : undefined;
  if (!held) return 'not held';
  const isOlder = (name: string): boolean =>
    older.some((each) => hasTitleOf(name, each)) && !fresh.some((each) => hasTitleOf(name, each));
  return failures.some(({ name, age }) => age === 'new' && isOlder(name)) ? 'called an older failure new' : undefined;
}

export const score = (oracle: Failures, trial: Pick<Trial, 'verdicts' | 'held'>): Score => ({
  broke: newFailures(oracle).length > 0,
  disagreement: disagreementOf(oracle, trial),
});
