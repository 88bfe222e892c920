// The reporter of a cold run. Vitest's own JSON has no expected and actual values, and no unhandled errors.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { portable, slashed } from '@prebrief/kit/paths';
import type { Vitest } from 'vitest/node';
import { readVitestRun, type VitestFile } from './reports/vitest.js';
import { keepFromWriting } from './vitest/read-only.js';
import { worktreesBelow } from './worktrees.js';

const scratch = process.env.PREBRIEF_SCRATCH ?? '';

export default class Reporter {
  #ignoresUnhandled = false;

  /** Choosing here, and not by `vitest related`, leaves the project's own filters in force. */
  onInit(vitest: Vitest): void {
    keepFromWriting(vitest);
    this.#ignoresUnhandled = vitest.config.dangerouslyIgnoreUnhandledErrors;
    for (const { config } of vitest.projects) {
      const base = config.dir || config.root;
      config.exclude = [...config.exclude, ...worktreesBelow(base).map((dir) => `${portable(base, dir)}/**`)];
    }
    const selection = join(scratch, 'selection.json');
    if (existsSync(selection)) vitest.config.related = JSON.parse(readFileSync(selection, 'utf8')).map(slashed);
  }

  /** Until Vitest 3. */
  onFinished(files: readonly VitestFile[] = [], unhandled: readonly unknown[] = []): void {
    const report = readVitestRun(files, this.#ignoresUnhandled ? [] : unhandled);
    writeFileSync(join(scratch, `vitest-${process.pid}.json`), JSON.stringify(report));
  }

  onTestRunEnd(modules: readonly { task: VitestFile }[], unhandled: readonly unknown[]): void {
    this.onFinished(
      modules.map(({ task }) => task),
      unhandled,
    );
  }
}
