// The reporter of a cold run. Vitest's own JSON has no expected and actual values, and no unhandled errors.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { worktreesBelow } from '@prebrief/kit/git';
import { relativePath, slashed } from '@prebrief/kit/paths';
import type { Vitest } from 'vitest/node';
import { readVitestRun, type VitestFile } from './reports/vitest.js';
import { keepFromWriting } from './vitest/read-only.js';

const scratch = process.env.PREBRIEF_SCRATCH ?? '';

/** Until Vitest 2, a pair of a project and a file. */
type Specification = { moduleId?: string; 1?: string };

function writeReport(files: readonly VitestFile[], unhandled: readonly unknown[]): void {
  writeFileSync(join(scratch, `vitest-${process.pid}.json`), JSON.stringify(readVitestRun(files, unhandled)));
}

function select(vitest: Vitest, files: string[]): void {
  vitest.config.related = files;
  // Vitest gives up on its import graph at any file that doesn't parse, related or not. The files themselves then decide.
  const owner: object = Reflect.get(vitest, 'specifications') ?? vitest;
  const filter: ((all: Specification[]) => Promise<Specification[]>) | undefined = Reflect.get(
    owner,
    'filterTestsBySource',
  );
  if (!filter) return;
  Reflect.set(owner, 'filterTestsBySource', async (all: Specification[]) => {
    const chosen = await filter
      .call(owner, all)
      .catch(() => all.filter((each) => files.includes(each.moduleId ?? each[1] ?? '')));
    // With nothing to run, early versions exit without a word to their reporters.
    if (chosen.length === 0) writeReport([], []);
    return chosen;
  });
}

export default class Reporter {
  #ignoresUnhandled = false;

  /** Choosing here, and not by `vitest related`, leaves the project's own filters in force. */
  onInit(vitest: Vitest): void {
    keepFromWriting(vitest);
    this.#ignoresUnhandled = vitest.config.dangerouslyIgnoreUnhandledErrors;
    for (const { config } of vitest.projects) {
      const base = config.dir || config.root;
      config.exclude = [...config.exclude, ...worktreesBelow(base).map((dir) => `${relativePath(base, dir)}/**`)];
    }
    const selection = join(scratch, 'selection.json');
    if (existsSync(selection)) select(vitest, JSON.parse(readFileSync(selection, 'utf8')).map(slashed));
  }

  /** Until Vitest 3. */
  onFinished(files: readonly VitestFile[] = [], unhandled: readonly unknown[] = []): void {
    writeReport(files, this.#ignoresUnhandled ? [] : unhandled);
  }

  onTestRunEnd(modules: readonly { task: VitestFile }[], unhandled: readonly unknown[]): void {
    this.onFinished(
      modules.map(({ task }) => task),
      unhandled,
    );
  }
}
