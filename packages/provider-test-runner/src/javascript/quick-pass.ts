// Runs only the tests that Vitest or Jest finds related to the edits. Each is started as the whole
// command has started it.
import {
  type Edits,
  mergeReports,
  type Report,
  type WarmProgram,
  withScratch,
} from '@prebrief/kit/edits';
import {
  installProbe,
  type Launch,
  probeIn,
  type RunnerRecord,
  runnersIn,
  withoutProbe,
} from './probe.js';

const MOST_RUNNERS = 4;
/**
 * The whole command still runs when the turn ends, so a quick pass pays only for few test files.
 */
const LARGEST_SHARE = 1 / 4;
/** Jest starts cold, which takes a second or more. */
const SHORTEST_JEST_MS = 8000;

type Runner = Launch & { dir: string };

export interface Memo {
  runners: Runner[];
  /** The most test files that a quick pass runs. */
  most: number;
}

/**
 * A runner is started by itself only where the command has no other step. One that came first may
 * have prepared a database or generated code, and one that follows may clean up.
 */
function canRunAlone(record: RunnerRecord): unknown {
  const { canSelect, hasEnded, isAlone, launch, ms = 0 } = record;
  const isWorthIt = launch.vitest || ms >= SHORTEST_JEST_MS;
  return canSelect && hasEnded && isAlone && isWorthIt;
}

export function memoOf(records: readonly RunnerRecord[], scratch: string): Memo | undefined {
  const most = Math.floor(records.flatMap(({ files = [] }) => files).length * LARGEST_SHARE);
  if (most === 0 || records.length > MOST_RUNNERS || !records.every(canRunAlone)) return undefined;
  const runners = records.map(({ dir, launch }) => ({
    ...launch,
    dir,
    env: withoutProbe(launch.env, dir, scratch),
  }));
  return { runners, most };
}

/** Yarn has a new temporary folder for each run. */
const keyOf = (runner: Runner): string =>
  JSON.stringify(runner).replace(/\/(?:xfs-|yarn--)[\w.-]+/g, '');

/** The other side is probe/warm-vitest.cjs. */
export const warm = ({ runners }: Memo): WarmProgram[] =>
  runners.flatMap((runner): WarmProgram | [] => {
    const { node, dir, env, vitest } = runner;
    if (!vitest) return [];
    return {
      key: keyOf(runner),
      start: (scratch) => ({
        file: node,
        args: [...vitest.flags, `${probeIn(scratch)}/warm-vitest.cjs`, vitest.home, ...vitest.args],
        cwd: dir,
        env: installProbe(scratch, dir, env),
      }),
      // It compiles what the tests import, and runs none.
      warmUp: { files: [], most: 0 },
    };
  });

export async function quick(edits: Edits, { runners, most }: Memo): Promise<Report | undefined> {
  const selection = { files: edits.files, most };
  const runJest = ({ node, args, dir, env }: Runner): Promise<Report | undefined> =>
    withScratch(async (scratch) => {
      await edits.run({
        file: node,
        args,
        cwd: dir,
        env: installProbe(scratch, dir, env, selection),
      });
      return runnersIn(scratch).find(({ hasEnded }) => hasEnded);
    });
  const reports: Report[] = [];
  for (const runner of runners) {
    const report = await (runner.vitest
      ? edits.ask<Report>(keyOf(runner), selection)
      : runJest(runner));
    if (!report) return undefined;
    reports.push(report);
  }
  const merged = mergeReports(reports);
  // No test imports the edited files, but any test may read them.
  return merged.files?.length ? merged : undefined;
}
