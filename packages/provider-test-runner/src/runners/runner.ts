import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { CheckContext, Finding } from '@prebrief/core';
import { runCommand } from '@prebrief/kit/process';
import { decodeText } from '@prebrief/kit/text';
import { failureFromOutput } from '../reports/output.js';
import type { Report } from '../reports/report.js';
import type { WarmPool } from '../vitest/warm-pool.js';

/** Absolute paths, deleted files among them, or every test. */
export type Changed = readonly string[] | 'all';

export interface Job extends Pick<CheckContext, 'env' | 'deadline' | 'signal'> {
  changed: Changed;
  pool: WarmPool;
}

export type Outcome =
  { kind: 'report'; report: Report; note?: string } | { kind: 'timed-out' } | { kind: 'missing'; finding: Finding };

/** One package's tests, and the runner that runs them. */
export interface Suite {
  runner: string;
  dir: string;
  run(job: Job): Promise<Outcome>;
  /** Why it can't run, if it can't. */
  lacks(job: Omit<Job, 'changed' | 'pool'>): Promise<Finding | undefined>;
}

export const NO_TESTS: Outcome = { kind: 'report', report: { passed: 0, failures: [], files: [] } };

export interface Ran {
  timedOut: boolean;
  started: boolean;
  exitCode?: number;
  ending: string;
  stdout: string;
  stderr: string;
}

export async function execute(
  { env, deadline, signal }: Pick<Job, 'env' | 'deadline' | 'signal'>,
  cwd: string,
  [file = '', ...args]: readonly string[],
  moreEnv: Job['env'] = {},
): Promise<Ran> {
  const done = await runCommand({ file, args, cwd, env: { ...env, ...moreEnv }, deadline, signal });
  const ending = done.signal
    ? `The test run was killed by ${done.signal}.`
    : `The test run exited with code ${done.exitCode}.`;
  return {
    timedOut: done.end === 'timed-out',
    started: done.end !== 'not-started',
    exitCode: done.exitCode,
    ending: done.end === 'too-much-output' ? 'The test run was stopped after 32 MiB of output.' : ending,
    stdout: decodeText(done.stdout),
    stderr: decodeText(done.stderr),
  };
}

/** A run that failed never passes, whatever its report says. */
export function conclude(ran: Ran, report: Report = { passed: 0, failures: [], files: [] }): Outcome {
  if (ran.timedOut) return { kind: 'timed-out' };
  if (ran.exitCode === 0 || report.failures.length > 0) return { kind: 'report', report };
  const failures = [failureFromOutput(`${ran.stdout}\n${ran.stderr}`, ran.ending)];
  return { kind: 'report', report: { ...report, failures } };
}

/** Gives `use` a folder outside the project for a report. */
export async function withScratch<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = mkdtempSync(join(tmpdir(), 'prebrief-report-'));
  try {
    return await use(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
