// Vitest, Jest, Mocha, AVA, `node --test` and `bun test`, wherever a command starts them. They are
// read together, because one command may start many, and each of its failures must be accounted
// for.
import { relative } from 'node:path';
import {
  type Failure,
  type FinishedRun,
  mergeReports,
  type Report,
  type Tool,
} from '@prebrief/kit/edits';
import { readManifest } from '@prebrief/kit/packages';
import { ancestors } from '@prebrief/kit/paths';
import { noteLoadedFiles } from '../javascript/builds.js';
import {
  failedScriptsIn,
  installProbe,
  type RunnerRecord,
  runnersIn,
} from '../javascript/probe.js';
import { type Memo, memoOf, quick, warm } from '../javascript/quick-pass.js';
import { parseBun } from '../reports/bun.js';
import { parseTap } from '../reports/tap.js';
import { hasEnded } from './ending.js';

/** How Jest, Vitest, c8, nyc and Node say that coverage is too low. */
const LOW_COVERAGE =
  /(?:Jest: |ERROR: |Error: [\d.]+% ).{0,200}(?:coverage|uncovered).{0,300}threshold.*/gi;
/**
 * How turbo and Nx say that a task's output comes from their cache. No runner starts for such a
 * task.
 */
const REPLAYED =
  /cache hit, |^ *Cached: +[1-9]|\[(?:local|remote) cache\]|existing outputs match|from the cache instead/m;
const TASKS_LEFT_OUT = /Tasks not run because/;

/** AVA's record holds only what it has printed. */
function withResults(record: RunnerRecord): RunnerRecord {
  const report = parseTap(record.tap ?? '');
  return report ? { ...record, ...report, hasEnded: !report.cutShort } : record;
}

/** The tasks that turbo, Nx or `bun run --filter` lists as failed. */
function failedTasks(output: string): string[] {
  const listed = /^ *Failed: +(\S+#.*)|Failed tasks:\s+((?:- .*\s+)+)/m.exec(output);
  const tasks = (listed?.[1] ?? listed?.[2])?.match(/[^\s,]{2,}/g);
  return (
    tasks ??
    output.match(/^\S+ \S+(?=: (?:Exited with code [1-9]|Signaled))/gm) ??
    []
  ).toSorted();
}

/**
 * Gives a check of whether a folder is in a package that turbo lists as failed. At the first failure
 * turbo may end the other tasks, and it doesn't list those. Without such a list, every folder counts.
 */
function listedIn({ command, output }: FinishedRun): (place: { dir: string }) => boolean {
  const packages = failedTasks(output).flatMap((task) => /^(.+)#/.exec(task)?.[1] ?? []);
  return ({ dir }) =>
    packages.length === 0 ||
    dir === command.dir ||
    ancestors(dir, command.dir).some((each) => packages.includes(readManifest(each).name));
}

/** A runner that turbo has ended may report the death of its own tests as their failure. */
function withoutInterruptions(records: RunnerRecord[], run: FinishedRun): RunnerRecord[] {
  const isListed = listedIn(run);
  return records.map((record) => {
    const { hasFailed, hasLater, processes } = record;
    const turboMayEndIt = hasLater && processes.some(({ program }) => program === 'turbo');
    const wasEnded = hasFailed && turboMayEndIt && !isListed(record);
    return wasEnded ? { ...record, failures: [], hasEnded: false } : record;
  });
}

/**
 * The runners, scripts and tasks that have failed without naming a test. Each is a failure of its
 * own, or an older failing test in another package would hide it.
 */
function unexplained(
  run: FinishedRun,
  failedRunners: readonly RunnerRecord[],
  failedBunRuns: number,
): Failure[] {
  const { command, scratch, output } = run;
  const tasks = failedTasks(output);
  const isListed = listedIn(run);
  const failed = failedRunners.filter(
    (each) => isListed(each) || (each.hasEnded && each.failures.length > 0),
  );
  const folder = (dir: string): string => relative(command.dir, dir) || '.';
  const isCoverageLow = output.search(LOW_COVERAGE) >= 0;
  const silent = failed.filter(
    (each) => each.failures.length === 0 && !(each.hasEnded && isCoverageLow),
  );
  const scripts = failedScriptsIn(scratch)
    .filter(isListed)
    .filter(
      ({ pid }) =>
        !failedRunners.some(({ processes }) => processes.some((each) => each.pid === pid)),
    );
  const errors = [
    ...silent.map(({ runner, dir }) => `${runner} fails in ${folder(dir)}, and names no test.`),
    ...scripts.slice(failedBunRuns).map(({ line, dir }) => `\`${line}\` fails in ${folder(dir)}.`),
  ];
  if (errors.length === 0 && tasks.length > failed.length + failedBunRuns) {
    errors.push(`One of these tasks fails, and names no test: ${tasks.join(', ')}.`);
  }
  return errors.map((error) => ({ error }));
}

function read(run: FinishedRun): Report<Memo> | undefined {
  const { output, exitCode, scratch } = run;
  const records = withoutInterruptions(runnersIn(scratch).map(withResults), run);
  const ofBun = parseBun(output);
  const reports: Report[] = [...records, ...ofBun];
  if (reports.length === 0) return undefined;

  noteLoadedFiles(run.command.dir, ofBun.length > 0 ? [] : records);

  const failed = records.filter(({ hasFailed }) => hasFailed !== false);
  const failedOfBun = ofBun.filter(({ failures }) => failures?.length);
  const merged = mergeReports(reports);
  const coverage = (output.match(LOW_COVERAGE) ?? []).map((error) => ({
    test: 'the coverage threshold',
    error,
  }));
  const named = [...merged.failures, ...coverage];
  // Where nothing has a name, the engine shows the end of the output, which says more.
  const nameless =
    named.length > 0 && exitCode !== 0 ? unexplained(run, failed, failedOfBun.length) : [];
  const cutShort =
    // Low coverage fails a step whose runner has passed.
    (coverage[0] ? records : failed).some((record) => !record.hasEnded || record.hasLater) ||
    merged.cutShort ||
    // No probe sees what has started Bun.
    (failedOfBun.length > 0 && !hasEnded(run)) ||
    TASKS_LEFT_OUT.test(output);
  const failures = [...named, ...nameless];
  if (!REPLAYED.test(output))
    return { ...merged, failures, cutShort, memo: ofBun[0] ? undefined : memoOf(records, scratch) };
  // What the replayed tasks ran is not known.
  return { failures, cutShort, passed: merged.passed, hasUncounted: true };
}

export const javascript: Tool<Memo> = {
  name: 'the JavaScript runner',
  watch: ({ command, scratch, env }) => ({
    ...installProbe(scratch, command.dir, env),
    // A daemon would outlive the probe's files.
    NX_DAEMON: 'false',
    // pnpm would take a copy's links for a broken install, and redo it.
    pnpm_config_verify_deps_before_run: 'false',
  }),
  read,
  warm,
  quick,
};
