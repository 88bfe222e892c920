import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { runCommand, shellWord } from '@prebrief/kit/process';
import { failureFromOutput } from '../reports/output.js';
import { emptyReport, type Report } from '../reports/report.js';
import { Transcript } from '../reports/transcript.js';
import { type Limits, NO_TESTS, type Outcome } from './runner.js';

/** The shell's codes for a program that it can't execute or find. */
const NOT_RUNNABLE = [126, 127];

export interface Ran {
  /** As the user would type it. */
  command: string;
  timedOut: boolean;
  started: boolean;
  exitCode?: number;
  ending: string;
  stdout: string;
  stderr: string;
}

export async function execute(
  { env, deadline, signal }: Limits,
  cwd: string,
  [file = '', ...args]: readonly string[],
  moreEnv: Limits['env'] = {},
): Promise<Ran> {
  const output = { stdout: new Transcript(), stderr: new Transcript() };
  const done = await runCommand({
    file,
    args,
    cwd,
    env: { ...env, PWD: cwd, ...moreEnv },
    deadline,
    signal,
    onOutput: (chunk, stream) => output[stream].add(chunk),
  });
  return {
    command: [file, ...args].map(shellWord).join(' '),
    timedOut: done.end === 'timed-out',
    started: done.end !== 'not-started',
    exitCode: done.exitCode,
    ending: done.signal
      ? `The test run was killed by ${done.signal}.`
      : `The test run exited with code ${done.exitCode}.`,
    stdout: output.stdout.text(),
    stderr: output.stderr.text(),
  };
}

/** What the shell said of a program that it could not start. */
export function notRunnable({ started, exitCode = 0, stdout, stderr }: Ran): string | undefined {
  if (started && !NOT_RUNNABLE.includes(exitCode)) return undefined;
  return (stderr.trim() || stdout.trim()).split('\n').at(-1)?.slice(0, 300) || 'no shell was found';
}

/** A run that failed never passes, whatever its report says. */
export function conclude(ran: Ran, given?: Report): Outcome {
  const { command } = ran;
  if (ran.timedOut) return { kind: 'timed-out', command };
  const report: Report = given ?? NO_TESTS.report;
  const isExplained = report.failures.length > 0 && !report.cutShort && ran.exitCode !== undefined;
  if (ran.exitCode === 0 || isExplained || report.excused) return { kind: 'report', report, command, isUnread: !given };
  const failures = [...report.failures, failureFromOutput(`${ran.stdout}\n${ran.stderr}`, ran.ending)];
  const isUnread = !report.exitCodeOnly && report.passed.length + report.failures.length === 0;
  return { kind: 'report', report: { ...report, failures }, command, isUnread };
}

/** For a command without our additions, whose exit code and output are all that is known. */
export const concludeUntouched = (ran: Ran): Outcome =>
  conclude(ran, ran.exitCode === 0 ? { ...emptyReport(), passed: [{}], exitCodeOnly: true } : undefined);

/** Gives `use` a folder outside the project for a report. */
export async function withScratch<T>(use: (dir: string) => Promise<T>): Promise<T> {
  const dir = realpathSync(mkdtempSync(join(tmpdir(), 'prebrief-report-')));
  try {
    return await use(dir);
  } finally {
    rmSync(dir, { recursive: true, force: true });
  }
}
