import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import { cacheFolder, digest } from '../cache.js';
import { applyDirectly, type Change, type LineChange } from '../edits/change.js';
import { type Checkout, checkOut } from '../projects/checkout.js';
import { prepare } from '../projects/prepare.js';
import { COMMANDS, type Project } from '../projects/project.js';
import { readFailures, WHOLE } from './failures.js';
import { type Run, runLimited } from './run.js';

const FAILING_TREES = 3;

const runSchema = z.object({ succeeded: z.boolean(), output: z.string() });

/** The project's own whole command, in a copy that the product never sees. */
export class Oracle {
  readonly #project: Project;
  #checkout: Checkout | undefined;

  constructor(project: Project) {
    this.#project = project;
  }

  /** Where the run after these changes is kept. It holds the output, so that a better reader needs no new runs. */
  fileFor(changes: readonly Change[]): string {
    return join(cacheFolder('oracle', basename(prepare(this.#project))), `${digest(changes)}.json`);
  }

  async failures(changes: readonly Change[]): Promise<string[]> {
    const file = this.fileFor(changes);
    if (!existsSync(file)) {
      const run = await this.#run(changes);
      if (changes.length === 0 && !run.succeeded) {
        throw new Error(`${this.#project.name} fails as shipped. Are its tools on PATH?\n${run.output.slice(-3000)}`);
      }
      writeFileSync(`${file}.${process.pid}`, JSON.stringify(run));
      renameSync(`${file}.${process.pid}`, file);
    }
    const { output, succeeded } = runSchema.parse(JSON.parse(readFileSync(file, 'utf8')));
    return readFailures(this.#project.runner, output, succeeded);
  }

  /** The first candidates that fail single tests. A crash would hide whatever a later edit breaks. */
  async firstFailing(candidates: readonly LineChange[]): Promise<LineChange[]> {
    // Throws unless the project passes as shipped.
    await this.failures([]);
    const found: LineChange[] = [];
    for (const candidate of candidates) {
      const failures = await this.failures([candidate]);
      if (failures.length > 0 && !failures.some((name) => name.endsWith(WHOLE))) found.push(candidate);
      if (found.length === FAILING_TREES) break;
    }
    return found;
  }

  close(): void {
    this.#checkout?.remove();
  }

  #run(changes: readonly Change[]): Promise<Run> {
    this.#checkout ??= checkOut(this.#project);
    const { dir, env, reset } = this.#checkout;
    reset();
    for (const change of changes) applyDirectly(dir, change);
    const { runner } = this.#project;
    // Otherwise a bare `vitest` goes on watching.
    return runLimited(COMMANDS[runner], dir, runner === 'vitest' ? { ...env, CI: 'true' } : env);
  }
}
