import type { Failure, Report } from './report.js';

/** The parts of Vitest's tasks and errors that all its major versions share. */
interface VitestError {
  name?: string;
  message?: string;
  stack?: string;
  expected?: unknown;
  actual?: unknown;
  stacks?: readonly { file: string; line: number; column: number }[];
  VITEST_TEST_PATH?: unknown;
}

interface Task {
  name: string;
  tasks?: readonly Task[];
  result?: { state: string; errors?: readonly VitestError[] };
}

export type VitestFile = Task & { filepath: string };

export function readVitestRun(files: readonly VitestFile[], unhandled: readonly unknown[]): Report {
  const report: Report = { passed: [], skipped: [], failures: [], files: files.map(({ filepath }) => filepath) };
  const visit = (task: Task, file: string, names: readonly string[], isStopped = false): void => {
    const { state, errors: [error] = [] } = task.result ?? {};
    if (state === 'fail' && error)
      report.failures.push({ ...failureOf(error, file, names.join(' > ') || undefined), isPart: Boolean(task.tasks) });
    // The tests behind a failed hook count as skipped, but nobody skipped them.
    const isSkipped = state !== 'fail' && state !== 'pass' && !isStopped;
    if (!task.tasks && (state === 'pass' || isSkipped)) {
      report[isSkipped ? 'skipped' : 'passed'].push({ file, test: names.join(' > ') });
    }
    for (const child of task.tasks ?? []) visit(child, file, [...names, child.name], isStopped || Boolean(error));
  };
  for (const file of files) visit(file, file.filepath, []);
  for (const thrown of unhandled) {
    const error: VitestError = typeof thrown === 'object' && thrown ? thrown : { message: String(thrown) };
    const failure = failureOf(error, textOf(error.VITEST_TEST_PATH));
    report.failures.push({
      ...failure,
      test: 'outside any test',
      isPart: true,
      error: `Unhandled error: ${failure.error}`,
    });
  }
  return report;
}

const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);

function failureOf(error: VitestError, file?: string, test?: string): Failure {
  const frames = error.stacks?.map((frame) => `${frame.file}:${frame.line}:${frame.column}`).join('\n');
  const [expected, actual] = [textOf(error.expected), textOf(error.actual)];
  return {
    file,
    test,
    error: [error.name, error.message].filter(Boolean).join(': '),
    // Errors that compare nothing have both as the text `undefined`.
    ...(expected === 'undefined' && actual === 'undefined' ? {} : { expected, actual }),
    trace: `${frames || error.stack || ''}\n${error.message}`,
  };
}
