import { dirname } from 'node:path';
import { MessageChannel, Worker } from 'node:worker_threads';
import type { Request } from '../compiler.entry.js';
import { type Limits, NotChecked, timedOut } from '../job.js';
import type { Compiled, Listing, Overlay, Setup } from './compiler.js';

/** It is always the built one, whether this file is bundled or not. */
const ENTRY = new URL('dist/compiler.entry.js', import.meta.url.replace(/(?:dist|src\/typescript)\/[^/]*$/, ''));

/** One thread for each copy of TypeScript, so that a long check blocks no other event and no deadline. */
export class CompilerThreads {
  readonly #workers = new Map<string, Worker>();

  describe(typescript: string, setup: Setup, vue: boolean, limits: Limits): Promise<Listing> {
    return this.#ask(typescript, { setup, vue }, limits);
  }

  check(typescript: string, setup: Setup, overlay: Overlay, limits: Limits): Promise<Compiled> {
    return this.#ask(typescript, { setup, overlay }, limits);
  }

  /** After a time-out the thread goes on, so that a project too large for one deadline is warm at the next edit. */
  #ask<Answer>(typescript: string, request: Request, { deadline, signal }: Limits): Promise<Answer> {
    const worker = this.#workers.get(typescript) ?? this.#start(typescript);
    const { port1: answers, port2: reply } = new MessageChannel();
    return new Promise((resolve, reject) => {
      const settle = (outcome: Answer | Error): void => {
        clearTimeout(timer);
        signal.removeEventListener('abort', giveUp);
        worker.off('error', crash);
        answers.close();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const crash = (error: Error): void =>
        settle(
          new NotChecked(`tsc crashed: ${error.message}`, `Run it in ${dirname(request.setup.config)} to see why.`),
        );
      const giveUp = (): void => settle(timedOut('tsc'));
      const timer = setTimeout(giveUp, signal.aborted ? 0 : deadline - Date.now());
      signal.addEventListener('abort', giveUp);
      answers.once('message', settle);
      worker.once('error', crash).postMessage({ ...request, reply }, [reply]);
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers.values()].map((worker) => worker.terminate()));
  }

  #start(typescript: string): Worker {
    const worker = new Worker(ENTRY, {
      workerData: typescript,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: 4096 },
    });
    worker.on('error', () => this.#workers.delete(typescript)).unref();
    this.#workers.set(typescript, worker);
    return worker;
  }
}
