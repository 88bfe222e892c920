import { relative } from 'node:path';
import type { Copy, EditedTree } from '@prebrief/kit/edits';
import { build, toBuild } from './builds.js';
import { findSuites } from './detection.js';
import { type Described, describeFailure } from './failure.js';
import { toPath } from './frames.js';
import { isGenerated } from './kinds.js';
import type { Options } from './options.js';
import { type Report, report as reportSchema, type Test } from './reports/report.js';
import { commandSuite } from './runners/command.js';
import { type Job, type Limits, NO_TESTS, type Outcome, type Selection, type Suite } from './runners/runner.js';
import type { Workspace } from './selection/workspace.js';

/** What the runs of one suite in one event share. */
export interface Setting extends Limits, Pick<Job, 'pool'> {
  suite: Suite;
  tree: EditedTree;
  workspace: Workspace;
  options: Options;
  /** The suite's tests import its own package by name, or its build output. */
  usesOwnBuild: boolean;
  /** A failure doesn't wait for a repeat of its tests that takes longer than this. */
  repeatWithinMs: number;
  /** Where the agent works. */
  cwd: string;
}

/** A report in the tree's own paths, wherever it was made. */
export interface Results extends Omit<Report, 'failures'> {
  kind: 'report';
  failures: Described[];
  note?: string;
  command?: string;
  isUnread?: boolean;
  ms: number;
  /** Ignored code that was generated during the turn, and so may hold the edits whatever content was run. */
  generated?: string;
}

export type Run = Results | Exclude<Outcome, { kind: 'report' }>;

/** `now` is the tree itself, unless the run would write into it. */
export type Content = 'now' | 'earlier' | 'copied';

export const runsInCopy = (setting: Setting): boolean =>
  Boolean(setting.suite.writes?.(setting.tree.edits.map(({ file }) => file))) || toBuild(setting, 'current').length > 0;

/** NODE_TEST_CONTEXT would make `node --test` report to a parent that isn't there. */
const testEnv = (env: Limits['env']): Limits['env'] => ({ ...env, NODE_TEST_CONTEXT: undefined });

export async function runSuite(setting: Setting, content: Content, selection: Selection): Promise<Run> {
  const { suite, tree, pool, signal, deadline, cwd } = setting;
  const job = { selection, isUntouched: suite.isUntouched, tree, pool, signal, deadline, env: testEnv(setting.env) };
  const started = performance.now();
  let generated: string | undefined;
  const outcome =
    content === 'now' && !runsInCopy(setting)
      ? await suite.run(job)
      : await tree
          .withCopy(content === 'earlier' ? 'earlier' : 'current', job, (copy) => {
            generated = copy.rewritten.find(
              (file) => isGenerated(relative(tree.root, file)) && !tree.edits.some((edit) => edit.file === file),
            );
            return runInCopy(setting, job, copy, content);
          })
          .catch((error: unknown) =>
            unable(`The tree could not be copied: ${error instanceof Error ? error.message : error}.`),
          );
  if (outcome.kind !== 'report') return outcome;
  const { report, ...rest } = outcome;
  const placed = (test: Test): Test => ({ ...test, file: test.file && toPath(suite.dir, test.file) });
  return {
    ...report,
    ...rest,
    generated: suite.builds === 'itself' ? undefined : generated,
    ms: performance.now() - started,
    passed: report.passed.map(placed),
    skipped: report.skipped.map(placed),
    files: report.files?.map((file) => toPath(suite.dir, file)),
    failures: report.failures.map((failure) => describeFailure(failure, suite.dir, tree.root, cwd)),
  };
}

const unable = (message: string): Outcome => ({
  kind: 'unable',
  finding: { message, fix: 'Run the tests yourself.' },
});

async function runInCopy(setting: Setting, given: Job, copy: Copy, content: Content): Promise<Outcome> {
  const { suite: real, tree, options } = setting;
  const dir = copy.pathOf(real.dir);
  // The script and the runner's settings may be among the edits.
  const suite = real.language
    ? findSuites(dir, copy.root, real.language).find((each) => each.dir === dir)
    : commandSuite(dir, options);
  if (!suite) return content === 'earlier' ? NO_TESTS : unable(`${real.dir} could not be copied.`);
  const moved = (paths?: string): string | undefined => paths?.replaceAll(tree.root, copy.root);
  const env = { ...given.env, PYTHONPATH: moved(given.env.PYTHONPATH), NODE_PATH: moved(given.env.NODE_PATH) };
  const selection = given.selection === 'all' ? 'all' : given.selection.map(copy.pathOf);
  const job = { ...given, env, copy, selection } satisfies Job;

  const failed = await build(toBuild(setting, content === 'earlier' ? content : 'current'), job, copy);
  const outcome = failed ?? (await suite.run(job));
  if (outcome.kind === 'unable')
    return { ...outcome, finding: { ...outcome.finding, message: copy.inTree(outcome.finding.message) } };
  if (outcome.kind !== 'report') return outcome;
  const inTree = JSON.stringify(outcome.report, (_, value: unknown) =>
    typeof value === 'string' ? copy.inTree(value) : value,
  );
  return { ...outcome, report: reportSchema.parse(JSON.parse(inTree)) };
}
