import type { Finding } from '@prebrief/core';
import { MAIN_AGENT } from '@prebrief/kit/edits';
import { stampOf } from '@prebrief/kit/paths';
import { type Judgement, joined, selectionFor } from './age.js';
import { type Described, keyOfTest, scopeOf } from './failure.js';
import type { Test } from './reports/report.js';
import type { Results } from './run.js';
import type { Selection } from './runners/runner.js';

export interface Failing extends Described, Judgement {
  /** What makes this test run again. */
  rerunWith: Selection;
  /** The agents that answer for it. */
  agents: Set<string>;
  /** Tells a relapse from a failure that has stood all along. */
  serial: number;
}

/** What became of the tests that were known to fail. */
export interface Turnover {
  recovered: Described[];
  /** Skipped or deleted, which is no fix. */
  silenced: (Described & { how: 'skipped' | 'deleted' })[];
}

/** What is known of a suite from turn to turn. */
export interface Memory {
  /** The tests that failed when they last ran, by identity. */
  red: Map<string, Described>;
  /** The runs at the end of a turn that have timed out. */
  tooSlow: Set<'all' | 'opaque'>;
}

/** A run that timed out, after `allowed` milliseconds. */
export interface Hang {
  selection: Selection;
  files: readonly string[];
  allowed: number;
}

/** How the last attempt ended. */
type State =
  | { is: 'judged' }
  | { is: 'unable'; why: Finding }
  /** Trying again is pointless while the edits have this `stamp`. `hang` is not yet compared with the earlier content. */
  | { is: 'timed-out'; why: Finding; stamp: string; hang?: Hang }
  /** The failure that stands is a hang, which is not waited out a second time. */
  | { is: 'hung' };

let serial = 0;

/** What is known of one suite's tests on the content as it is now. It lasts for a turn. */
export class Scoreboard {
  passed: Test[] = [];
  skipped: Test[] = [];
  failing: Failing[] = [];
  silenced: Turnover['silenced'] = [];
  /** The changed files that it answers for, each with its stamp when it was last tested. */
  readonly tested = new Map<string, string>();
  /** The test files that have run since the last change; `all` after a run of the whole suite. */
  current: ReadonlySet<string> | 'all' = new Set();
  /** The test files that have run in this turn. */
  readonly ran = new Set<string>();
  state: State = { is: 'judged' };
  /** Changed files whose other tests took too long. */
  unreached: readonly string[] = [];
  /** How many shell commands had run when the last run began. */
  commands = 0;
  lastSelection: Selection = [];
  /** Our form of the command gave no report in this turn. */
  isUntouched = false;
  /** The command names no tests. */
  exitCodeOnly = false;
  /** Tests that the edits skipped or removed, and the stamp of the edits that this was found for. */
  lost = { skipped: 0, removed: 0, stamp: '' };
  readonly #judged = new Map<string, Judgement>();

  constructor(readonly memory: Memory) {}

  /** Why the last attempt gave no verdict. */
  get unable(): Finding | undefined {
    return 'why' in this.state ? this.state.why : undefined;
  }

  /** A test that passed on the earlier content is new however it fails. Any other verdict holds for one way of failing. */
  known({ identity, fingerprint }: Described, siblings: readonly Described[]): Judgement | undefined {
    const isUnique = siblings.filter((each) => each.identity === identity).length === 1;
    return this.#judged.get(fingerprint) ?? (isUnique ? this.#judged.get(identity) : undefined);
  }

  /** What must run again with any change: the fix for a failure may be in a file that its test doesn't import. */
  unsettled(): Selection {
    return joined(
      this.failing.filter(({ age, listed }) => age !== 'older' || !listed.file).map(({ rerunWith }) => rerunWith),
    );
  }

  get seenOnce(): Failing[] {
    return this.failing.filter(({ isSeenOnce }) => isSeenOnce);
  }

  /** After the failures that were seen once have run again on the same content. */
  settle(flaky: readonly Failing[]): void {
    for (const failure of this.failing) failure.isSeenOnce = false;
    for (const failure of flaky) {
      failure.age = 'flaky';
      this.#judged.delete(failure.identity);
      this.#judged.set(failure.fingerprint, { age: 'flaky' });
      this.memory.red.delete(failure.identity);
    }
  }

  standing(agent: string): Failing[] {
    return this.failing.filter(({ age, agents }) => age === 'new' && agents.has(agent));
  }

  /** Gives one subagent's failures, or everyone's, to the main conversation as well. */
  handOver(agent?: string): void {
    for (const { agents } of this.failing) if (agent === undefined || agents.has(agent)) agents.add(MAIN_AGENT);
  }

  /** Replaces what was known of the tests that ran. With `byFile` unset, that is all of them. */
  record(
    run: Results,
    selection: Selection,
    byFile: boolean,
    judged: ReadonlyMap<Described, Judgement>,
    agents: ReadonlySet<string>,
  ): Turnover {
    const covered = new Set([...(selection === 'all' ? [] : selection), ...(run.files ?? [])]);
    const stays = ({ file }: Test): boolean =>
      byFile && selection !== 'all' && file !== undefined && !covered.has(file);
    const earlier = new Map(this.failing.map((each) => [each.fingerprint, each]));
    const now = run.failures.map((failure): Failing => {
      const { isSeenOnce, ...judgement }: Judgement = judged.get(failure) ??
        this.known(failure, run.failures) ?? { age: 'unknown' };
      if (judgement.age !== 'unknown') this.#judged.set(failure.fingerprint, judgement);
      if (judgement.age === 'new') this.#judged.set(failure.identity, judgement);
      const same = earlier.get(failure.fingerprint);
      return {
        // The first wording stays, so that other timings or line numbers don't make it news.
        ...(same ?? { ...failure, serial: serial++ }),
        ...judgement,
        isSeenOnce,
        rerunWith: selectionFor(failure, run, selection),
        agents: new Set([...(same?.agents ?? []), ...agents]),
      };
    });
    const turnover = this.#turnover(
      run,
      (test) => !stays(test) && (selection === 'all' || covered.has(test.file ?? '')),
    );
    this.passed = [...this.passed.filter(stays), ...run.passed];
    this.skipped = [...this.skipped.filter(stays), ...run.skipped];
    this.failing = [...this.failing.filter(({ listed }) => stays(listed)), ...now];
    const isBack = new Set([...run.passed, ...run.failures.map(({ listed }) => listed)].map(keyOfTest));
    this.silenced = [
      ...this.silenced.filter(({ listed }) => !isBack.has(keyOfTest(listed)) || (listed.file && !stampOf(listed.file))),
      ...turnover.silenced,
    ];
    this.state = { is: 'judged' };
    this.exitCodeOnly = run.exitCodeOnly ?? false;
    for (const file of run.files ?? []) this.ran.add(file);
    for (const failure of now) if (failure.age !== 'flaky') this.memory.red.set(failure.identity, failure);
    return turnover;
  }

  /** `wasAsked` says whether the run would have had a test if it were still there. */
  #turnover(run: Results, wasAsked: (test: Test) => boolean): Turnover {
    const [passed, skipped] = [new Set(run.passed.map(keyOfTest)), new Set(run.skipped.map(keyOfTest))];
    const failing = new Set(run.failures.map(({ identity }) => identity));
    const known = new Set([...this.passed, ...this.skipped].map(keyOfTest));
    const turnover: Turnover = { recovered: [], silenced: [] };
    for (const [identity, red] of this.memory.red) {
      if (failing.has(identity)) continue;
      const { listed, path } = red;
      const isDeleted = Boolean(listed.file && !stampOf(listed.file));
      const neighbours = (test: Test): boolean =>
        scopeOf(test) === scopeOf(listed) || (!listed.test && (!listed.file || listed.group === 'build' || !test.file));
      // After a crash, a test may be missing only because it was not reached.
      const isSound = !run.failures.some((each) => !each.listed.test || (each.listed.group && neighbours(each.listed)));
      const isCovered =
        wasAsked({ ...listed, file: path }) ||
        (!run.files && !listed.file) ||
        Boolean(listed.group && run.passed.some(neighbours));
      if (
        skipped.has(keyOfTest(listed)) ||
        (!run.passed.some(neighbours) && run.skipped.some(neighbours) && isCovered)
      ) {
        turnover.silenced.push({ ...red, how: 'skipped' });
      } else if (
        !isDeleted &&
        (listed.test && !listed.isPart ? passed.has(keyOfTest(listed)) : isSound && run.passed.some(neighbours))
      ) {
        turnover.recovered.push(red);
      } else if (!isSound || !isCovered) continue;
      else {
        // A test that was renamed or moved has a successor.
        const hasSuccessor =
          run.failures.some(({ way }) => way === red.way) ||
          (known.size > 0 && run.passed.some((test) => !known.has(keyOfTest(test))));
        if (!hasSuccessor && ((listed.test && !listed.isPart) || isDeleted))
          turnover.silenced.push({ ...red, how: 'deleted' });
      }
      this.memory.red.delete(identity);
    }
    return turnover;
  }
}
