import { basename } from 'node:path';
import type { Failure } from '@prebrief/core';
import { stampOf } from '@prebrief/kit/paths';
import { type Described, headlineOf, keyOfTest, scopeOf } from './failure.js';
import { isLockfile } from './kinds.js';
import { type Results, type Run, runSuite, runsInCopy, type Setting } from './run.js';
import type { Selection } from './runners/runner.js';

/** A run as quick as this is repeated twice before a failure counts as steady, and any other once. */
const QUICK_MS = 1000;

export interface Judgement {
  age: Failure['age'];
  /** Why its age is unknown. */
  why?: string;
  /** More time may settle it. Default: `false`. */
  isLate?: boolean;
  /** It is new, but was not run again to rule out flakiness. Default: `false`. */
  isSeenOnce?: boolean;
}

const UNLIKE: Judgement = { age: 'unknown', why: 'it behaves differently in a copy of the tree' };

type Judged = Map<Described, Judgement>;

/** The least that makes a failing test run again: its file if the runner says that it ran, else what was run. */
export const selectionFor = (
  { path, runsWith = path }: Described,
  { files }: Results,
  selection: Selection,
): Selection => (runsWith && files?.includes(runsWith) ? [runsWith] : selection);

export const joined = (selections: readonly Selection[]): Selection =>
  selections.includes('all') ? 'all' : [...new Set(selections.flat())];

/** Pairs failures with those of another run that fail in the same way, and then with those of the same test. */
function paired(failures: readonly Described[], others: readonly Described[]): Map<Described, Described> {
  const pairs = new Map<Described, Described>();
  const left = new Set(others);
  // By `way` alone, a test is found again in a file that was renamed.
  const isMoved = (other: Described): boolean => Boolean(other.path && !stampOf(other.path));
  for (const key of ['fingerprint', 'identity', 'way'] as const) {
    for (const failure of failures.filter((each) => !pairs.has(each))) {
      const other = [...left].find((each) => each[key] === failure[key] && (key !== 'way' || isMoved(each)));
      if (other && left.delete(other)) pairs.set(failure, other);
    }
  }
  return pairs;
}

const unknownAfter = (run: Exclude<Run, Results>): Judgement =>
  run.kind === 'timed-out'
    ? { age: 'unknown', why: 'the run on the earlier content timed out', isLate: true }
    : { age: 'unknown', why: run.finding.message.replace(/\.$/, '') };

/**
 * Finds out which of a run's failures the edits caused. `wanted` are those not yet judged; `wasRed` says whether one
 * was seen before this turn.
 */
export async function judge(
  setting: Setting,
  now: Results,
  selection: Selection,
  wanted: readonly Described[],
  wasRed: (failure: Described) => boolean,
): Promise<Judged> {
  const narrow = joined(wanted.map((failure) => selectionFor(failure, now, selection)));
  const before = await runEarlier(setting, narrow);
  const judged = await compare(setting, now, before, narrow, wanted, wasRed);
  // A file that doesn't load or compile does so every time.
  const fresh = wanted.filter((each) => judged.get(each)?.age === 'new' && (each.listed.test || !scopeOf(each.listed)));
  const isSame =
    narrow === 'all' ||
    (selection !== 'all' && [selection, now.files].some((files) => files?.every((file) => narrow.includes(file))));
  const ms = !isSame && before.kind === 'report' ? Math.min(now.ms, before.ms) : now.ms;
  // Without the repeat of a narrower run, an older failure that needs other tests' company would pass for new.
  const isPutOff = (isSame && ms > Math.max(QUICK_MS, setting.repeatWithinMs)) || !fits(setting, ms);
  if (isPutOff) for (const failure of fresh) judged.set(failure, { age: 'new', isSeenOnce: true });
  const unsteady = isPutOff ? [] : await passingAgain(setting, { ...now, ms }, narrow, fresh);
  const unlike = isSame ? [] : wanted.filter((failure) => judged.get(failure) === UNLIKE);
  const flaky = isSame ? unsteady : await passingAgain(setting, now, selection, [...unsteady, ...unlike]);
  for (const failure of flaky) judged.set(failure, { age: 'flaky' });
  // These pass, or fail in another way, without the other tests, so they are compared in that company.
  const dependent = [...unsteady, ...unlike].filter((failure) => !flaky.includes(failure));
  if (dependent.length > 0) {
    const together = await runEarlier(setting, selection);
    for (const entry of await compare(setting, now, together, selection, dependent, wasRed)) judged.set(...entry);
  }

  const sharesPackages = setting.suite.language !== 'Go' && setting.suite.language !== 'Rust';
  if (sharesPackages && setting.tree.edits.some(({ file }) => isLockfile(file))) {
    const why = 'the installed packages have changed too';
    for (const [failure, { age }] of judged)
      if (age === 'older' && !wasRed(failure)) judged.set(failure, { age: 'unknown', why });
  }
  return judged;
}

function runEarlier(setting: Setting, selection: Selection): Promise<Run> {
  const deleted = setting.tree.edits.map(({ file }) => file).filter((file) => !stampOf(file));
  return runSuite(setting, 'earlier', joined([selection, deleted]));
}

const fits = ({ deadline }: Setting, ms: number): boolean => Date.now() + ms * 1.5 <= deadline;

/** Those of the failures that a run on the same content did not have. */
export function passingIn<T extends Described>(again: Results, all: readonly Described[], failures: readonly T[]): T[] {
  const [pairs, passed] = [paired(all, again.failures), new Set(again.passed.map(keyOfTest))];
  return failures.filter(
    (each) => !pairs.has(each) && (again.failures.length === 0 || passed.has(keyOfTest(each.listed))),
  );
}

async function compare(
  setting: Setting,
  now: Results,
  before: Run,
  selection: Selection,
  wanted: readonly Described[],
  wasRed: (failure: Described) => boolean,
): Promise<Judged> {
  if (before.kind !== 'report') return new Map(wanted.map((failure) => [failure, unknownAfter(before)]));

  const pairs = paired(now.failures, before.failures);
  const [passed, skipped] = [new Set(before.passed.map(keyOfTest)), new Set(before.skipped.map(keyOfTest))];
  const breakdowns = before.failures.filter(({ listed }) => !listed.test);
  const judged: Judged = new Map();
  /** These rest on a copy that behaved otherwise than the tree, which the edits need not be the reason for. */
  const doubtful: Described[] = [];
  for (const failure of wanted) {
    const [earlier, key] = [pairs.get(failure), keyOfTest(failure.listed)];
    const wasUnloadable = breakdowns.some(
      ({ listed }) =>
        listed.group !== 'build' &&
        (listed.file ? listed.file === failure.path : listed.group && listed.group === failure.listed.group),
    );
    const wasUnreached = breakdowns.some(({ listed }) => listed.group === 'build' || (!listed.file && !listed.group));
    const hadRun = Boolean(failure.listed.test) && passed.has(key);
    // A script that stops at a later step has run the tests before it.
    const gotFurther = !failure.listed.test && before.passed.length > now.passed.length && !now.exitCodeOnly;
    if (earlier || (wasUnloadable && !hadRun)) judged.set(failure, { age: 'older' });
    else if (wasUnreached && !hadRun && !gotFurther)
      judged.set(failure, { age: 'unknown', why: 'the earlier content fails too, in another way' });
    else judged.set(failure, { age: 'new' });
    if (before.generated && judged.get(failure)?.age === 'older' && !wasRed(failure)) {
      judged.set(failure, { age: 'unknown', why: `${basename(before.generated)} was generated anew` });
    }
    if (judged.get(failure)?.age === 'older' ? earlier?.way !== failure.way : skipped.has(key)) doubtful.push(failure);
  }
  if (doubtful.length === 0 || runsInCopy(setting)) return judged;

  const control = await runSuite(setting, 'copied', selection);
  const likeness = control.kind === 'report' ? paired(now.failures, control.failures) : undefined;
  const unknown = control.kind === 'report' ? UNLIKE : unknownAfter(control);
  for (const failure of doubtful)
    if (headlineOf(likeness?.get(failure)) !== headlineOf(failure)) judged.set(failure, unknown);
  return judged;
}

/** Those of the failures that pass when they are run again on the same content, as far as time allows. */
async function passingAgain(
  setting: Setting,
  now: Results,
  selection: Selection,
  failures: readonly Described[],
): Promise<Described[]> {
  let steady = failures;
  for (let [round, ms] = [0, now.ms]; steady.length > 0 && round < (ms < QUICK_MS ? 2 : 1); round++) {
    if (!fits(setting, ms)) break;
    const again = await runSuite(setting, 'now', selection);
    if (again.kind !== 'report') break;
    const passing = passingIn(again, now.failures, steady);
    steady = steady.filter((each) => !passing.includes(each));
    ms = again.ms;
  }
  return failures.filter((failure) => !steady.includes(failure));
}
