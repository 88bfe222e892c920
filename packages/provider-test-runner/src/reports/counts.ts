// For runners whose ordinary output names the failures, and only counts the other tests.
import type { Failure, Report, Test } from '@prebrief/kit/edits';

/** A larger number is no count of tests, and a list that long would exhaust the memory. */
const MOST_TESTS = 1_000_000;

/** The sum of the numbers that a global pattern's first group finds. */
export const sumOf = (text: string, pattern: RegExp): number =>
  [...text.matchAll(pattern)].reduce((sum, [, number]) => sum + Number(number), 0);

/** The named tests, and as many without a name as make up the count. */
export const filledTo = (count: number, named: readonly Test[] = []): Test[] => [
  ...named,
  ...Array.from({ length: Math.min(count, MOST_TESTS) - named.length }, () => ({})),
];

/** A failure that was counted but not named could hide behind an older one, so such a run is taken as cut short. */
export const counted = (
  ran: number,
  failed: number,
  skipped: number,
  failures: Failure[],
  hasStopped: boolean,
): Report => ({
  passed: filledTo(ran - failed - skipped),
  skipped: filledTo(skipped),
  failures,
  cutShort: hasStopped || failed > failures.length,
});
