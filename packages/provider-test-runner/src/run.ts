import type { ContextBlock, Finding, ProviderContext } from '@prebrief/core';
import { changedSince, openRepository, takeSnapshot } from '@prebrief/kit/git';
import { realPath } from '@prebrief/kit/paths';
import { count, listOf, noTestsBlock, olderBlock, recoveryBlock, timeoutBlock } from './blocks.js';
import { MAIN } from './changes.js';
import { isSettings, languageOf } from './detection.js';
import { describeFailure } from './failure.js';
import type { Options } from './options.js';
import { shownPath, stampOf } from './paths.js';
import { planRuns, planWholeRun, type Task } from './plan.js';
import type { Job } from './runners/runner.js';
import { isFirstTime, type Session } from './session.js';

/** Time to end the runner and say so before the provider itself is given up. */
const MARGIN_MS = 1000;
/** More paths than this may not fit on a command line. */
const MOST_FILES = 200;
const BASELINE_MS = 10 * 60_000;

type Context = ProviderContext<Options>;

/** What there is to say about a run, apart from the failures that stand. */
export interface News {
  blocks: ContextBlock[];
  findings: Finding[];
  notes: string[];
}

/** NODE_TEST_CONTEXT would make `node --test` report to a parent that isn't there. */
const testEnv = ({ env }: Context): Job['env'] => ({
  ...env,
  NO_COLOR: '1',
  FORCE_COLOR: undefined,
  NODE_TEST_CONTEXT: undefined,
});

/** Runs the tests related to `files`, suite by suite, and records their verdicts. */
export async function runRelated(
  files: readonly string[],
  agent: string,
  context: Context,
  session: Session,
  news: News,
): Promise<void> {
  session.changes.markTested(files);
  const { tasks, findings } = await planRuns(files, context);
  news.findings.push(...findings);
  const deadline = context.deadline - Math.min(MARGIN_MS, (context.deadline - Date.now()) / 4);
  for (const task of tasks) await runTask(task, agent, { ...context, deadline }, session, news);
}

async function runTask(planned: Task, agent: string, context: Context, session: Session, news: News): Promise<void> {
  const { scoreboard, bench } = session;
  const { suite } = planned;
  const cwd = realPath(context.cwd);
  const shown = (files: readonly string[]): string[] => files.map((file) => shownPath(cwd, file));
  // The fix for a standing failure may be in a file that its test doesn't import.
  const standing = scoreboard.standing(agent, suite).flatMap(({ rerunWith }) => rerunWith);
  const task = { ...planned, files: [...new Set([...planned.files, ...standing])] };
  const isAll = task.files.length > MOST_FILES || (!context.options.command && task.files.some(isSettings));
  const { deadline, signal } = context;
  const outcome = await suite.run({
    changed: isAll ? 'all' : task.files,
    env: testEnv(context),
    deadline,
    signal,
    pool: bench.pool,
  });
  if (outcome.kind === 'missing') return void news.findings.push(outcome.finding);
  if (outcome.kind === 'timed-out') return void news.blocks.push(timeoutBlock(suite.runner, shown(planned.files)));

  const { passed, files } = outcome.report;
  const failures = outcome.report.failures.map((failure) => describeFailure(failure, task, cwd, context.env));
  const { older, recovered } = scoreboard.record({ task, agent, failures, files });
  const untold = older.filter(({ fingerprint }) => isFirstTime(session, agent, fingerprint));
  if (untold.length > 0) news.blocks.push(olderBlock(untold));
  const failing = new Set(failures.map(({ path }) => path));
  const passing = recovered.filter(({ path }) => !failing.has(path));
  if (passed > 0 && passing.length > 0 && scoreboard.standing(agent, suite).length === 0) {
    news.blocks.push(recoveryBlock(passing));
  }
  const ranNone = passed + failures.length === 0;
  const untested = ranNone
    ? planned.files.filter((file) => languageOf(file) && stampOf(file) && isFirstTime(session, agent, file))
    : [];
  if (untested.length > 0) news.blocks.push(noTestsBlock(shown(untested)));
  const verdict = ranNone ? 'no related tests' : `${count(passed, 'test')} passed, ${failures.length} failed`;
  news.notes.push(
    `${suite.runner} for ${listOf(shown(planned.files))}: ${verdict}${outcome.note ? ` (${outcome.note})` : ''}`,
  );
}

/** Learns which tests already fail. A run during which anything changed proves nothing, and is dropped. */
export async function runBaseline(context: Context, { bench, scoreboard, backlog }: Session): Promise<void> {
  const cwd = realPath(context.cwd);
  const task = await planWholeRun(cwd, context);
  if (!task) return;
  bench.inBackground(async (signal) => {
    const repository = await openRepository({ ...context, signal });
    const before = repository && (await takeSnapshot(repository));
    const deadline = Date.now() + BASELINE_MS;
    const outcome = await task.suite.run({ changed: 'all', env: testEnv(context), deadline, signal, pool: bench.pool });
    const changed = repository && before ? (await changedSince(repository, before)).files : [];
    if (outcome.kind !== 'report' || signal.aborted || changed.some(languageOf)) {
      return void backlog.push('baseline: dropped, because it did not finish before the first change');
    }
    const failures = outcome.report.failures.map((failure) => describeFailure(failure, task, cwd, context.env));
    scoreboard.record({ task, agent: MAIN, failures, files: outcome.report.files });
    scoreboard.age();
    backlog.push(`baseline: ${count(failures.length, 'test')} already failed`);
  });
}
