// What a run has come to, from its exit code and from what the tools have seen of it.
import type { Limits, Replacements } from '../edits/copy.js';
import type { WorkingTree } from '../edits/states.js';
import { relativePath } from '../paths/index.js';
import { decodeText } from '../text/decode.js';
import { readText } from '../text/read.js';
import { type Described, describe, identityOf, toPath } from './failure.js';
import type { Checker, Failure, FoundCommand, Report, Tool } from './tool.js';

/** One run, as it is asked for. */
export interface RunRequest {
  checker: Checker;
  tree: WorkingTree;
  command: FoundCommand;
  /** A line that must succeed before the command starts. With one, both run in a copy. */
  build?: string;
  /** The edited files, for a command that takes them. */
  files: readonly string[];
  /** What the host puts before a command, as for a sandbox. */
  wrapper?: readonly string[];
  limits: Limits;
  /** With these, the command runs on other content and can write nothing of the user's. */
  replacements?: Replacements;
  /** Paths whose content may come from the edits, unless this run writes them anew. */
  mayBeStale?: readonly string[];
  /** When the turn began. A file outside the tree that was written since may come from the edits. */
  editedSince?: number;
}

export interface Outcome {
  /** `late` means that it was ended at its deadline. */
  end: 'passed' | 'failed' | 'late';
  ms: number;
  /** A run that failed has at least one that is no warning. */
  failures: Described[];
  /** The identities of the tests that are known to have passed. */
  passed: string[];
  /** How many tests passed. Absent unless the tools have counted them all. */
  passedCount?: number;
  skipped?: number;
  /** The test files that ran, where every runner says so. */
  files?: string[];
  /** The files that any test or finding was in. */
  reached: string[];
  /** The folders whose own command the run has started. */
  folders?: readonly string[];
  cutShort?: boolean;
  /** The tools that had a part in the run, each with its `memo`. */
  tools: Map<Tool, unknown>;
  /** A file that may come from the edits, and that the run has not written anew. */
  staleFile?: string;
  /** Its output speaks of a file that it was not allowed to write. */
  wasDenied?: boolean;
}

/** For a run of which nothing is known but how it ended. */
export const bareOutcome = (end: Outcome['end'], ms: number): Outcome => ({
  end,
  ms,
  failures: [],
  passed: [],
  reached: [],
  tools: new Map(),
});

/**
 * Several reports as one. It has `passed` if any report does, and `files` only if every report
 * with `passed` has them too.
 */
export function mergeReports(
  reports: readonly Report[],
): Omit<Report, 'memo'> & { failures: Failure[] } {
  const counting = reports.filter(({ passed }) => passed);
  const files = reports.flatMap((report) => report.files ?? []);
  return {
    passed: counting[0] && counting.flatMap(({ passed = [] }) => passed),
    hasUncounted: reports.some(({ hasUncounted }) => hasUncounted),
    skipped: reports.flatMap(({ skipped = [] }) => skipped),
    failures: reports.flatMap(({ failures = [] }) => failures),
    files: counting[0] && counting.every((report) => report.files) ? files : undefined,
    folders: reports.flatMap(({ folders = [] }) => folders),
    cutShort: reports.some(({ cutShort }) => cutShort),
  };
}

/** Describes failures with the lines that their files had in this run. */
export function describeAll(failures: readonly Failure[], request: RunRequest): Described[] {
  const { root } = request.tree;
  const known = new Map<string, string[]>();
  const linesIn = (file: string): string[] => {
    const replaced = request.replacements?.get(relativePath(root, file));
    const lines =
      known.get(file) ?? (replaced ? decodeText(replaced.bytes) : readText(file)).split('\n');
    known.set(file, lines);
    return lines;
  };
  return failures.map((failure) => describe(failure, { root, dir: request.command.dir, linesIn }));
}

export function outcomeOf(
  byTool: ReadonlyMap<Tool, Report>,
  hasFailed: boolean,
  ms: number,
  request: RunRequest,
): Outcome {
  const { dir } = request.command;
  const reports = [...byTool.values()];
  const merged = mergeReports(reports);
  const { passed = [], skipped = [], failures, files, folders, cutShort } = merged;

  // In a run that passed, every failure is a warning. In one that failed with nothing but warnings,
  // as under `--max-warnings 0`, they count as errors.
  const hasErrors = failures.some(({ isWarning }) => !isWarning);
  const graded = failures.map((failure) => ({
    ...failure,
    isWarning: !hasFailed || Boolean(hasErrors && failure.isWarning),
  }));
  const isInEditedFile = ({ file, line, test }: Failure): boolean =>
    Boolean(file && line && !test && request.files.includes(toPath(dir, file)));
  const kept = graded.filter(
    (failure) =>
      (!failure.isWarning || isInEditedFile(failure)) && !request.checker.ignores?.(failure),
  );
  const isAllIgnored = failures.length > 0 && !cutShort && kept.every(({ isWarning }) => isWarning);

  const named = [...passed, ...skipped, ...failures].flatMap(({ file }) => file ?? []);
  const reached = new Set([...reports.flatMap((report) => report.files ?? []), ...named]);
  return {
    end: hasFailed && !isAllIgnored ? 'failed' : 'passed',
    ms,
    failures: describeAll(kept, request),
    passed: passed.map((test) => identityOf(test, dir)),
    passedCount: merged.hasUncounted ? undefined : merged.passed?.length,
    skipped: skipped.length,
    files: files?.map((file) => toPath(dir, file)),
    reached: [...reached].map((file) => toPath(dir, file)),
    folders,
    cutShort: hasFailed && cutShort,
    tools: new Map([...byTool].map(([tool, { memo }]) => [tool, memo])),
  };
}
