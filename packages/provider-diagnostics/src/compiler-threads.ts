import { MessageChannel, Worker } from 'node:worker_threads';
import type { Request } from './compiler.entry.js';
import { type Diagnostic, type Limits, TimedOut } from './job.js';

/** One thread for each copy of TypeScript, so that a long check blocks no other event and no deadline. */
export class CompilerThreads {
  readonly #workers = new Map<string, Worker>();

  /** After a time-out the thread goes on, so that a project too large for one deadline is warm at the next edit. */
  check(typescript: string, request: Request, { deadline }: Limits): Promise<Diagnostic[]> {
    const worker = this.#workers.get(typescript) ?? this.#start(typescript);
    const { port1: answers, port2: reply } = new MessageChannel();
    return new Promise((resolve, reject) => {
      const settle = (outcome: Diagnostic[] | Error): void => {
        clearTimeout(timer);
        worker.off('error', crash);
        answers.close();
        if (outcome instanceof Error) reject(outcome);
        else resolve(outcome);
      };
      const crash = (error: Error): void =>
        settle(new Error(`tsc crashed: ${error.message}. Run it in ${request.root} to see why.`));
      const timer = setTimeout(() => settle(new TimedOut('tsc')), deadline - Date.now());
      answers.once('message', settle);
      worker.once('error', crash).postMessage({ ...request, reply }, [reply]);
    });
  }

  async close(): Promise<void> {
    await Promise.all([...this.#workers.values()].map((worker) => worker.terminate()));
  }

  #start(typescript: string): Worker {
    const worker = new Worker(new URL('../dist/compiler.entry.js', import.meta.url), {
      workerData: typescript,
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: 4096 },
    });
    worker.on('error', () => this.#workers.delete(typescript)).unref();
    this.#workers.set(typescript, worker);
    return worker;
  }
}
