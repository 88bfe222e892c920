import { createHash } from 'node:crypto';
import { mkdtempSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAlive } from '../process/tree.js';
import { PREFIX } from './copy.js';

const KEPT_RUNS = 20;

/** In milliseconds, by the clock of file times. A run that is under way ends at infinity. */
export interface Span {
  from: number;
  to: number;
}

/**
 * When checks ran in a project. Each provider has a process of its own, and what the tests write must not be an edit to
 * the linter either. So a run leaves two empty files in the temporary folder, one at its start and one at its end.
 */
export class Activity {
  readonly #infix: string;
  #dir?: string;
  #runs = 0;

  constructor(projectDir: string) {
    this.#infix = `-runs-${createHash('sha256').update(projectDir).digest('hex').slice(0, 12)}-`;
  }

  async during<T>(work: () => Promise<T>): Promise<T> {
    const run = this.#runs++;
    this.#mark(run, 'from');
    try {
      return await work();
    } finally {
      this.#mark(run, 'to');
    }
  }

  /** The latest runs of every provider. */
  spans(): Span[] {
    return (orNothing(() => readdirSync(tmpdir())) ?? [])
      .filter((name) => name.includes(this.#infix) && isAlive(Number.parseInt(name.slice(PREFIX.length), 10)))
      .flatMap((name) => orNothing(() => spansIn(join(tmpdir(), name))) ?? []);
  }

  close(): void {
    if (this.#dir) rmSync(this.#dir, { recursive: true, force: true });
  }

  #mark(run: number, end: keyof Span): void {
    orNothing(() => {
      // Named like the copies of a tree, it is removed with them if this process is killed.
      this.#dir ??= mkdtempSync(join(tmpdir(), `${PREFIX}${process.pid}${this.#infix}`));
      writeFileSync(join(this.#dir, `${run}.${end}`), '');
      rmSync(join(this.#dir, `${run - KEPT_RUNS}.${end}`), { force: true });
    });
  }
}

function spansIn(dir: string): Span[] {
  const timeOf = (name: string): number =>
    statSync(join(dir, name), { throwIfNoEntry: false })?.mtimeMs ?? Number.POSITIVE_INFINITY;
  return readdirSync(dir)
    .filter((name) => name.endsWith('.from'))
    .map((name) => ({ from: timeOf(name), to: timeOf(name.replace('.from', '.to')) }));
}

/** A temporary folder that is full, or another user's, must not cost a check. */
function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
