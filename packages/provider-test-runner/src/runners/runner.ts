import type { CheckContext, Finding } from '@prebrief/core';
import type { Copy, EditedTree } from '@prebrief/kit/edits';
import type { Language } from '../kinds.js';
import type { Report } from '../reports/report.js';
import type { WarmPool } from '../vitest/warm-pool.js';

export type Limits = Pick<CheckContext, 'env' | 'deadline' | 'signal'>;

/** Absolute paths of what the edits can reach, from which a runner picks its tests; or every test. */
export type Selection = readonly string[] | 'all';

export interface Job extends Limits {
  selection: Selection;
  pool: WarmPool;
  tree: Pick<EditedTree, 'root' | 'mainRoot'> & { edits: readonly { file: string }[] };
  /** Where it runs, if not in the tree. The suite's folder and the selection are then the copy's. */
  copy?: Copy;
  /** Run the project's command as it is written, and whole. Default: `false`. */
  isUntouched?: boolean;
}

export type Outcome = { command?: string } & (
  | {
      kind: 'report';
      report: Report;
      note?: string;
      /** The runner told of no test, which may be the doing of a flag that we added. Default: `false`. */
      isUnread?: boolean;
    }
  | { kind: 'timed-out' }
  | { kind: 'unable'; finding: Finding }
);

/** One package's tests, and the project's own command for them. */
export interface Suite {
  runner: string;
  dir: string;
  /** Absent for the user's own `command`. */
  language?: Language;
  /** Its reports name each test's file, so a later run need only replace the files that it ran. Default: `false`. */
  byFile?: boolean;
  /** Whose script builds or generates code before the tests. Default: nobody's. */
  builds?: 'itself' | 'workspace';
  /** Whether a run would write into the tree, and so must be made in a copy. Default: never. */
  writes?(edited: readonly string[]): boolean;
  /** Whether a change that reaches these files can break any of its tests. Default: never. */
  needsAll?(reached: ReadonlySet<string>): boolean;
  /** Our form of its command gave no report, so it runs as it is written. Default: `false`. */
  isUntouched?: boolean;
  run(job: Job): Promise<Outcome>;
  /** Why it can't run, if it can't. */
  lacks(limits: Limits): Promise<Finding | undefined>;
}

/** With none of our flags a runner may write snapshots or coverage, so it gets a copy. */
export const untouched = (suite: Suite): Suite => ({ ...suite, isUntouched: true, byFile: false, writes: () => true });

export const NO_TESTS = {
  kind: 'report',
  report: { passed: [], skipped: [], failures: [], files: [] },
} satisfies Outcome;
