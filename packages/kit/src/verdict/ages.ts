// Compares the failures of the present content with a run on the earlier content.
import type { Failure } from '@prebrief/core';
import { type Described, identityOf } from './failure.js';
import type { Outcome } from './outcome.js';

export interface Aged extends Described {
  age: Failure['age'];
  /** For an unknown age: why. */
  why?: string;
  /**
   * For an unknown age: no run without the agent's edits has shown this test or finding to fail.
   */
  mayBeNew?: boolean;
  /** For an unknown age: it was there before, but may keep later steps from running. */
  mayStopRun?: boolean;
  /**
   * It comes from files that changed during a command which did not name them, so it may be the
   * user's doing.
   */
  isUnproven?: boolean;
}

/** A failure that the agent has caused, and must mend. */
export const isBreak = ({ age, isWarning, isUnproven }: Aged): boolean =>
  age === 'new' && !isWarning && !isUnproven;

export const ofUnknownAge = (failure: Described, why: string, mayBeNew?: boolean): Aged => ({
  ...failure,
  age: 'unknown',
  why,
  mayBeNew,
});

/** Ways to recognise an earlier failure, the surest first. */
const LIKENESSES: ((each: Described) => unknown[] | false)[] = [
  ({ identity, way }) => [identity, way],
  // It has moved to another file.
  ({ test, source, way }) => Boolean(test ?? source) && [test, source, way],
  // A finding's line was edited, or a type that its message prints was.
  ({ scope, file, way }) => scope === 'finding' && [file, way],
  ({ scope, file, source, rule }) => scope === 'finding' && Boolean(rule) && [file, source, rule],
];

/**
 * The failures of `now` that have no counterpart in `before`, and the other way round. Each earlier
 * failure accounts for at most one.
 */
export function unmatched(
  now: readonly Described[],
  before: readonly Described[],
): [Set<Described>, Set<Described>] {
  const fresh = new Set(now);
  const gone = new Set(before);
  for (const likeness of LIKENESSES) {
    const waiting = new Map<string, Described[]>();
    for (const each of gone) {
      const key = JSON.stringify(likeness(each));
      if (!waiting.get(key)?.push(each)) waiting.set(key, [each]);
    }
    waiting.delete('false');
    for (const each of fresh) {
      const counterpart = waiting.get(JSON.stringify(likeness(each)))?.pop();
      if (counterpart && gone.delete(counterpart)) fresh.delete(each);
    }
  }
  return [fresh, gone];
}

/** Why a failure of the run without the edits may still come from them, or from how it was run. */
function doubtAbout(earlier: Outcome, present: Outcome): string | undefined {
  if (earlier.staleFile)
    return `${earlier.staleFile} may come from the edits, and the run without them did not write it anew`;
  const isKeptOut = earlier.wasDenied && !present.wasDenied;
  return isKeptOut ? 'the run without the edits may not write outside the project' : undefined;
}

/**
 * "Older" and "new" both need proof. `earlier` is the reason if there is no run to compare with.
 */
export function agesOf(present: Outcome, earlier: Outcome | string): Aged[] {
  if (typeof earlier === 'string')
    return present.failures.map((failure) => ofUnknownAge(failure, earlier, true));
  if (earlier.end === 'late')
    return agesOf(present, 'the run without the edits did not end in time');

  const [fresh, gone] = unmatched(present.failures, earlier.failures);
  const passed = new Set(earlier.passed);
  const failed = new Set(earlier.failures.map(({ identity }) => identity));
  const unloadedFiles = earlier.failures.flatMap(({ scope, file }) =>
    scope === 'file' ? file : [],
  );
  const wereFindingsHidden =
    earlier.failures.some(({ scope }) => scope === 'run') ||
    [...gone].some(({ hidesOthers }) => hidesOthers);
  const { cutShort } = earlier;
  const doubt = doubtAbout(earlier, present);

  function ageOfRepeated(failure: Described): Aged {
    if (doubt) return ofUnknownAge(failure, doubt, true);
    if (failure.scope === 'run')
      return ofUnknownAge(
        failure,
        'the command fails without the edits too, and does not say where',
      );
    if (!present.cutShort && !failure.hidesOthers) return { ...failure, age: 'older' };
    const why = 'it fails without the edits too, and later steps may not run until it is mended';
    return { ...ofUnknownAge(failure, why), mayStopRun: true };
  }

  /** TAP gives the file of a test only when it fails. A name counts unless it still passes. */
  function passedEarlier({ identity, test }: Described): boolean {
    const name = test && identityOf({ test }, '');
    return passed.has(identity) || (!!name && passed.has(name) && !present.passed.includes(name));
  }

  function ageOfFresh(failure: Described): Aged {
    const { scope, identity, file } = failure;
    const isFinding = scope === 'finding';
    if (!isFinding && failed.has(identity))
      return ofUnknownAge(failure, 'it fails without the edits too, in another way');
    const mayBeUnreached = isFinding
      ? wereFindingsHidden
      : cutShort || unloadedFiles.includes(file);
    return mayBeUnreached && !passedEarlier(failure)
      ? ofUnknownAge(
          failure,
          'the run without the edits fails too, and may have stopped before this',
          true,
        )
      : { ...failure, age: 'new' };
  }

  return present.failures.map((each) => (fresh.has(each) ? ageOfFresh(each) : ageOfRepeated(each)));
}
