import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Status } from '@prebrief/core';
import { stampOf } from '@prebrief/kit/paths';
import { within } from '../deadline.js';
import { type Located, locate } from '../discovery/locate.js';
import type { Installation } from '../discovery/places.js';
import { Crash, Fault, faultOf } from '../problems/fault.js';
import type { Entry } from '../settings/schema.js';
import { startOf } from '../text.js';
import { Activity } from './activity.js';
import { lookupKeyOf, type Named, type OpenProvider, type ProviderSource } from './contract.js';
import { GuardRuns } from './guard-runs.js';
import { placeFor } from './placement.js';
import { Runner } from './runner.js';

const LOAD_MS = 8000;
/** How long an event waits for a provider that has once been late to load. */
const RELOAD_PATIENCE_MS = 300;
const SWEEP_MS = 30_000;

interface Slot extends Located {
  name: string;
  stamp: string;
  runner?: Runner;
  opened?: Promise<OpenProvider>;
  failed?: boolean;
  /** Set once it has failed to load in time. No event then waits that long for it again. */
  late?: Fault;
  activity: Activity;
  /** Its runner was ended because it was idle. */
  isAsleep?: boolean;
}

const stampOfAll = ({ watch }: Located): string => watch.map(stampOf).join();

/** One session's providers. It loads them, restarts those that crash, and ends the idle ones. */
export class ProviderPool implements ProviderSource {
  readonly #slots = new Map<string, Slot>();
  /** The module that each name led to when it was last opened. */
  readonly #files = new Map<string, string>();
  readonly #strays: { provider: string; fault: Fault }[] = [];
  readonly #runners = new Set<Runner>();
  #sweeps: NodeJS.Timeout | undefined;
  #closed = false;

  constructor(
    private readonly installation: Installation,
    /** The session's environment, which its children get. */
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  async open(entry: Named, retry: boolean): Promise<OpenProvider> {
    const key = lookupKeyOf(entry);
    const last = this.#slots.get(this.#files.get(key) ?? '');
    if (last?.opened && last.runner?.alive) {
      // Every event opens all providers, and most of those need not be looked for again.
      if (!retry && last.stamp === stampOfAll(last)) return last.opened;
      // While Prebrief's own install is gone, the guards that are already loaded go on working.
      if (!existsSync(join(this.installation.cliDir, 'package.json'))) return last.opened;
    }

    const located = locate(entry.provider, entry.scope, this.installation, entry.from);
    this.#files.set(key, located.file);
    const stamp = stampOfAll(located);
    let slot = this.#slots.get(located.file);
    if (!slot || slot.stamp !== stamp || (slot.failed && retry)) {
      void slot?.runner?.close();
      const late = slot?.stamp === stamp ? slot.late : undefined;
      slot = { ...located, name: entry.provider, stamp, late, activity: new Activity() };
      this.#slots.set(located.file, slot);
    }
    // An idle provider is loaded again here, so that its start does not count against a deadline.
    if (slot.isAsleep && retry) {
      slot.isAsleep = false;
      slot.opened = undefined;
    }
    slot.opened ??= this.#loadPatiently(slot);
    return slot.opened;
  }

  retain(entries: readonly Entry[], statusOf: (entry: Entry) => Status | undefined): void {
    if (this.#closed) return;
    const isNeeded = ({ file, activity }: Slot): boolean => {
      const own = entries.filter((entry) => this.#files.get(lookupKeyOf(entry)) === file);
      return activity.isRunning || (own.length > 0 && !activity.isIdle(() => own.map(statusOf)));
    };
    const sweep = (): void => {
      for (const slot of this.#slots.values()) {
        if (!slot.runner || isNeeded(slot)) continue;
        void slot.runner.close();
        slot.runner = undefined;
        slot.isAsleep = !slot.failed;
      }
    };
    clearInterval(this.#sweeps);
    this.#sweeps = setInterval(sweep, SWEEP_MS).unref();
    sweep();
  }

  takeStrays(): { provider: string; fault: Fault }[] {
    return this.#strays.splice(0);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeps);
    await Promise.all([...this.#runners].map((each) => each.close()));
  }

  /** A provider that was late once is loaded in the background, and is used when that succeeds. */
  #loadPatiently(slot: Slot): Promise<OpenProvider> {
    const { late } = slot;
    const loading = this.#load(slot);
    if (!late) return loading;
    loading.then(
      () => Object.assign(slot, { opened: loading, late: undefined }),
      () => {},
    );
    return within(RELOAD_PATIENCE_MS, loading, () => {
      throw late;
    });
  }

  async #load(slot: Slot): Promise<OpenProvider> {
    const askOnce = async <T>(question: (runner: Runner) => Promise<T>): Promise<T> => {
      const runner = await this.#settledRunner(slot);
      return within(LOAD_MS, question(runner), () => {
        void runner.probe();
        throw faultOf('provider-load-late', { ms: LOAD_MS });
      });
    };
    // The child may have been killed from outside, so one crash must not turn off a guard.
    const ask: typeof askOnce = (question) =>
      askOnce(question).catch((error) =>
        error instanceof Crash ? askOnce(question) : Promise.reject(error),
      );
    try {
      const traits = await ask((runner) => runner.call('load'));
      const guardRuns = new GuardRuns(
        traits.sideEffects === true,
        () => this.#runnerFor(slot),
        () => this.#start({ ...slot, work: 'foreign' }),
      );
      return {
        traits,
        validate: (options) => ask((runner) => runner.call('validate', options)),
        optionsSchema: () => ask((runner) => runner.call('optionsSchema')),
        check: async (call) => (await this.#settledRunner(slot)).call('check', call),
        provide: (call, services, signal, isGuard) =>
          slot.activity.during({ traits, call, services, signal }, async (services) =>
            isGuard
              ? guardRuns.provide(call, services, signal)
              : (await this.#settledRunner(slot)).provide(call, services, signal),
          ),
      };
    } catch (error) {
      slot.failed = true;
      slot.late = error instanceof Fault && error.outcome === 'late' ? error : undefined;
      // One of ours that is late is left to the probe, which ends the process if it is stuck.
      if (!slot.late || slot.work === 'foreign') slot.runner?.end('could not be loaded.');
      throw error;
    }
  }

  /** Gives a working runner. If the present one may be stuck, this first waits to find out. */
  async #settledRunner(slot: Slot): Promise<Runner> {
    await slot.runner?.settled();
    return this.#runnerFor(slot);
  }

  #runnerFor(slot: Slot): Runner {
    slot.activity.touch();
    slot.isAsleep = false;
    if (!slot.runner?.alive) slot.runner = this.#start(slot);
    return slot.runner;
  }

  #start(slot: Slot): Runner {
    if (this.#closed)
      throw faultOf('provider-not-run', { why: 'was not run, because the session has ended.' });
    for (const each of this.#runners) if (!each.alive) this.#runners.delete(each);
    const runner = new Runner(placeFor(slot, this.installation, this.env), (message) => {
      const fault = faultOf('provider-stray-error', { cause: startOf(message, 500) });
      if (this.#strays.length < 10) this.#strays.push({ provider: slot.name, fault });
    });
    this.#runners.add(runner);
    return runner;
  }
}
