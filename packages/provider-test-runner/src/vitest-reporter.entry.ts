// The reporter of a cold run. Vitest's own JSON has no expected and actual values, and no unhandled errors.
import { writeFileSync } from 'node:fs';
import { readVitestRun, type VitestFile } from './reports/vitest.js';

export default class Reporter {
  /** Until Vitest 3. */
  onFinished(files: readonly VitestFile[] = [], unhandled: readonly unknown[] = []): void {
    const path = process.env.PREBRIEF_REPORT;
    if (path) writeFileSync(path, JSON.stringify(readVitestRun(files, unhandled)));
  }

  onTestRunEnd(modules: readonly { task: VitestFile }[], unhandled: readonly unknown[]): void {
    this.onFinished(
      modules.map(({ task }) => task),
      unhandled,
    );
  }
}
