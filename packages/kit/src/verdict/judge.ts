// Answers for one command: what did these edits break?
import { type Aged, agesOf, ofUnknownAge, unmatched } from './ages.js';
import type { Described } from './failure.js';
import type { Remembered } from './history.js';
import { countLostTests, filesLeftOut, type Gap, mayLoseTests } from './left-out.js';
import { describeAll, type Outcome } from './outcome.js';
import type { Plan } from './plans.js';
import type { Runs } from './runs.js';
import { seconds } from './text.js';

/** The edits have caused a hang if the run takes this many times as long as without them. */
const HANG_FACTOR = 4;

export interface Judgement extends Plan {
  /** Absent if nothing ran to its end. */
  outcome?: Outcome;
  /** Only what the edits can reach was checked. */
  isQuick?: boolean;
  failures: Aged[];
  /** How many fewer tests run than without the edits. */
  lostTests?: number;
  gap?: Gap;
}

/** `told` are the failures of this command that the agent last heard of. */
export async function judge(runs: Runs, told: readonly Aged[]): Promise<Judgement> {
  const { plan, task } = runs;
  const mayRemoveTests = plan.command.kind === 'test' && (await mayLoseTests(plan.edits));
  const known = runs.known();
  const quick = task.isStop || mayRemoveTests || known ? undefined : await runs.quick();
  if (quick) {
    // A failure in a file that the quick pass did not run still stands.
    const unreached = told.filter(({ file = '' }) => quick.files && !quick.reached.includes(file));
    const failures = [...(await ageFailures(runs, quick)), ...unreached];
    return { ...plan, outcome: quick, isQuick: true, failures };
  }

  const outcome = known ?? (await runs.present());
  if (outcome.end === 'late') return judgeLateRun(runs, outcome);
  const aged = await lookAgain(runs, outcome, await ageFailures(runs, outcome));
  const isOlder = ({ age }: Aged): boolean => age === 'older';
  const lostTests = mayRemoveTests || aged.some(isOlder) ? await countLostTests(runs, outcome) : 0;
  // An older failure explains the exit code, and so would hide a program that crashed in silence.
  const mayHideCrash = lostTests > 0 && !mayRemoveTests;
  const why = 'it fails without the edits too, but fewer tests ran than without them';
  const failures = aged.map((each) =>
    mayHideCrash && isOlder(each) ? ofUnknownAge(each, why, true) : each,
  );
  return { ...plan, outcome, failures, lostTests, gap: await filesLeftOut(runs, outcome) };
}

/** Whether the agent has left this failure in an earlier turn. A subagent has no earlier turns. */
const wasBroken = ({ task, plan }: Runs, failure: Described): boolean =>
  task.isMain && task.memory.breaks.wasBroken(plan.command, failure);

async function ageFailures(runs: Runs, outcome: Outcome): Promise<Aged[]> {
  const { edits, command } = runs.plan;
  if (outcome.failures.every((failure) => wasBroken(runs, failure)))
    return outcome.failures.map((failure) => ({ ...failure, age: 'new' }));
  const failures = agesOf(outcome, await runs.without(edits));

  // What still fails without the proven edits comes from the others, which may be the user's.
  const proven = edits.filter(({ isProven }) => isProven);
  const isInQuestion = proven.length < edits.length && failures.some(({ age }) => age === 'new');
  const withoutProven = isInQuestion && proven.length > 0 ? await runs.without(proven) : outcome;
  const byProven = isInQuestion && agesOf(outcome, withoutProven);

  return failures.map((failure, index): Aged => {
    if (wasBroken(runs, failure)) return { ...failure, age: 'new' };
    // The earlier content has the last turn's edits in it, so it can't clear them.
    if (failure.age === 'older' && runs.task.memory.breaks.wasInDoubt(command, failure))
      return ofUnknownAge(failure, 'the edits of an earlier turn may have caused it', true);
    return { ...failure, isUnproven: byProven && byProven[index]?.age !== 'new' };
  });
}

/** A flaky test must not hold a turn, and neither must a service that has stopped meanwhile. */
async function lookAgain(runs: Runs, outcome: Remembered, given: Aged[]): Promise<Aged[]> {
  const { isStop, waitMs, confirmed } = runs.task;
  const { edits } = runs.plan;
  const isUnconfirmed = (failure: Aged): boolean =>
    failure.age === 'new' &&
    failure.scope !== 'finding' &&
    !confirmed.has(failure.identity) &&
    !wasBroken(runs, failure);

  // After an edit, a second run is made only if it is too short to keep the agent waiting.
  const isAffordable = (isStop || outcome.ms < waitMs / 5) && runs.hasTimeFor(outcome.ms);
  if (isAffordable && given.some(isUnconfirmed)) outcome.repeat ??= await runs.repeat();
  const { repeat } = outcome;
  const hasPassedSince = ({ identity }: Aged): boolean =>
    repeat !== undefined &&
    repeat.end !== 'late' &&
    !repeat.cutShort &&
    !repeat.failures.some((each) => each.identity === identity && !each.isWarning);
  const failures = given.map(
    (each): Aged =>
      each.age === 'new' && !each.isWarning && hasPassedSince(each)
        ? { ...each, age: 'flaky' }
        : each,
  );
  if (!isStop || !failures.some(isUnconfirmed)) return failures;

  // So far the failures were compared with the last turn's run. A service that the tests need may
  // have stopped since then, so the earlier content runs once more.
  const needsFreshRun = !(await runs.remembered(edits))?.isFromCopy && runs.hasTimeFor(outcome.ms);
  const earlier = needsFreshRun && (await runs.earlier(edits));
  const [fresh] = unmatched(failures, typeof earlier === 'object' ? earlier.failures : []);
  // It may still be new, since that run may have read what the edits led to outside the project.
  const why = 'it passed in the last turn, but now fails without the edits too';
  const aged = failures.map((each) =>
    isUnconfirmed(each) && !fresh.has(each) ? ofUnknownAge(each, why, true) : each,
  );
  for (const { identity } of aged.filter(isUnconfirmed)) confirmed.add(identity);
  return aged;
}

async function judgeLateRun(runs: Runs, outcome: Outcome): Promise<Judgement> {
  const { plan } = runs;
  const allowedMs = outcome.ms / HANG_FACTOR;
  const earlier = await runs.without(plan.edits, Date.now() + allowedMs);
  const message = `\`${runs.line}\` did not end within ${seconds(outcome.ms)}`;
  if (typeof earlier === 'string' || earlier.end === 'late' || earlier.ms > allowedMs) {
    const fix = `Raise the entry's "timeoutMs", or give it a quicker "command".`;
    return { ...plan, failures: [], gap: { code: 'check-late', message, fix } };
  }
  const error = `${message}, and takes ${seconds(earlier.ms)} without the edits. Something hangs.`;
  const hangs = describeAll([{ error }], runs.request());
  return { ...plan, outcome, failures: hangs.map((hang) => ({ ...hang, age: 'new' })) };
}
