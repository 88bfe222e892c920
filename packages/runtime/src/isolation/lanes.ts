import { isRefusable } from '../pipeline/guards.js';
import { Crash, faultOf } from '../problems/fault.js';
import type { ProvideCall, Services } from './contract.js';
import type { ProviderProcess } from './provider-process.js';

/** How long a guard waits before it asks whether its process is held up, and then for the answer. */
const PATIENCE_MS = 400;

export interface GuardRun {
  /** The same for every run of one entry. */
  key: string;
  call: ProvideCall;
  services: Services;
  signal: AbortSignal;
}

interface Lane {
  process: ProviderProcess;
  runs: number;
  /** It held up this process too, so it stays here. */
  isSlow: boolean;
}

/** Calls back if `process` is too busy to answer. The returned function ends the watch. */
function watch(process: ProviderProcess, onHeldUp: () => void): () => void {
  let isAsked = false;
  const timer = setInterval(() => {
    if (isAsked) return onHeldUp();
    isAsked = true;
    const answered = (): void => {
      isAsked = false;
    };
    process.channel.call('ping').then(answered, answered);
  }, PATIENCE_MS);
  return () => clearInterval(timer);
}

/**
 * The entries of one provider share its process. When that is held up or dies, each guard among them moves to a
 * process of its own. One that behaves there comes back, so that only the culprit goes on costing memory.
 */
export class Lanes {
  readonly #lanes = new Map<string, Lane>();
  readonly #apart = new Set<string>();

  constructor(
    private readonly file: string,
    private readonly hasEffects: boolean,
    private readonly home: () => ProviderProcess,
    private readonly start: () => ProviderProcess,
  ) {}

  async provide(run: GuardRun): Promise<string> {
    if (this.#apart.has(run.key)) return this.#inLane(run);
    const { call, services, signal } = run;
    const process = this.home();
    let stop = (): void => {};
    const heldUp = new Promise<undefined>((resolve, reject) => {
      // One with effects can't run elsewhere. Where its time runs out in a stuck process, that is not its own lateness.
      stop = watch(process, () => {
        if (!this.hasEffects) resolve(undefined);
        else if (isRefusable(call.event.name) && call.deadline - Date.now() < 2 * PATIENCE_MS) {
          void process.probe();
          reject(faultOf('guard-lost', { why: 'the process of its provider was stuck' }));
        }
      });
    });
    const atHome = process.provide(this.file, call, services, signal);
    try {
      const answer = await Promise.race([atHome, heldUp]);
      if (answer !== undefined) return answer;
      void process.probe();
    } catch (error) {
      if (!(error instanceof Crash) || signal.aborted) throw error;
      this.#apart.add(run.key);
      if (!this.hasEffects) return this.#inLane(run);
      // It must not run twice, and nobody knows what it would have said.
      if (!isRefusable(call.event.name)) throw error;
      throw faultOf('guard-lost', { why: `the process of its provider ${error.problem.message.replace(/\.$/, '')}` });
    } finally {
      stop();
    }
    const inLane = this.#inLane(run);
    return Promise.race([inLane, atHome.catch(() => inLane)]);
  }

  close(): void {
    for (const { process } of this.#lanes.values()) void process.close();
  }

  async #inLane({ key, call, services, signal }: GuardRun, isRetry = false): Promise<string> {
    signal.throwIfAborted();
    const known = this.#lanes.get(key);
    const lane = known?.process.alive ? known : { process: this.start(), runs: 0, isSlow: false };
    this.#lanes.set(key, lane);
    this.#apart.add(key);
    lane.runs++;
    let stop = (): void => {};
    try {
      await lane.process.channel.call('load', this.file);
      signal.throwIfAborted();
      stop = watch(lane.process, () => {
        lane.isSlow = true;
      });
      return await lane.process.provide(this.file, call, services, signal);
    } catch (error) {
      if (!(error instanceof Crash) || this.hasEffects || isRetry) throw error;
      return this.#inLane({ key, call, services, signal }, true);
    } finally {
      stop();
      if (--lane.runs === 0 && !lane.isSlow && lane.process.alive) {
        this.#apart.delete(key);
        this.#lanes.delete(key);
        void lane.process.close();
      }
    }
  }
}
