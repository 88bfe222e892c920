import type { ChildProcess } from 'node:child_process';
import { dirname } from 'node:path';
import type { Status } from '@prebrief/core';
import { stampOf } from '@prebrief/kit/paths';
import { within } from '../deadline.js';
import { type Located, locate } from '../discovery/locate.js';
import type { Installation } from '../discovery/places.js';
import { Crash, Fault, faultOf } from '../problems/fault.js';
import type { Entry } from '../settings/schema.js';
import { startOf } from '../text.js';
import { Activity } from './activity.js';
import { isBundle, nameInStacks } from './code-cache.js';
import { lookupKeyOf, type Named, type OpenProvider, type ProviderSource } from './contract.js';
import { Lanes } from './lanes.js';
import { ProviderProcess } from './provider-process.js';

const LOAD_MS = 8000;
/** How long an event waits for a provider that has once been late to load. */
const RELOAD_PATIENCE_MS = 300;
const SPARE_MS = 5000;
const SWEEP_MS = 30_000;
/** How long a provider may keep a shared process busy before the others move out. */
const SHARED_PATIENCE_MS = 1000;

interface Slot extends Located {
  name: string;
  stamp: string;
  process?: ProviderProcess;
  opened?: Promise<OpenProvider>;
  failed?: boolean;
  /** It did not load in time, so no event waits that long for it again. */
  late?: Fault;
  lanes?: Lanes;
  activity: Activity;
  /** Its process was ended for want of use. */
  isAsleep?: boolean;
}

const stampOfAll = ({ watch }: Located): string => watch.map(stampOf).join();

/**
 * Gives each provider a process of its own. Those whose package says that they are safe to run again share one, and
 * when that one crashes or is stuck they each move to their own and run again.
 */
export class ProviderPool implements ProviderSource {
  readonly #slots = new Map<string, Slot>();
  /** The module that each name led to when it was last opened. */
  readonly #files = new Map<string, string>();
  readonly #strays: { provider: string; fault: Fault }[] = [];
  readonly #processes = new Set<ProviderProcess>();
  #shared: ProviderProcess | undefined;
  #sweeps: NodeJS.Timeout | undefined;
  #sweep = (): void => {};
  #closed = false;

  constructor(
    private readonly installation: Installation,
    private readonly spawn: (isShared: boolean) => ChildProcess,
    /** A shared process that is already starting. */
    spare?: ChildProcess,
  ) {
    if (!spare) return;
    const shared = this.#adopt(spare);
    this.#shared = shared;
    const isUsed = (): boolean => [...this.#slots.values()].some((slot) => slot.process === shared);
    setTimeout(() => isUsed() || shared.end('was not needed.'), SPARE_MS).unref();
  }

  async open({ provider, scope, from }: Named, retry: boolean): Promise<OpenProvider> {
    const located = locate(provider, scope, this.installation, from);
    this.#files.set(lookupKeyOf({ provider, scope, from }), located.file);
    const stamp = stampOfAll(located);
    let slot = this.#slots.get(located.file);
    if (!slot || slot.stamp !== stamp || (slot.failed && retry)) {
      // Node can't import a module afresh, so a changed one needs a process that hasn't seen it.
      const sharesProcess = located.sharesProcess && !slot;
      if (slot?.process && slot.process !== this.#shared) void slot.process.close();
      slot?.lanes?.close();
      const late = slot?.stamp === stamp ? slot.late : undefined;
      slot = { ...located, sharesProcess, name: provider, stamp, late, activity: new Activity() };
      this.#slots.set(located.file, slot);
    }
    // On its own event it is woken here, so that its start takes nothing from an entry's deadline.
    if (slot.isAsleep && retry) Object.assign(slot, { isAsleep: false, opened: undefined });
    slot.opened ??= this.#loadPatiently(slot);
    return slot.opened;
  }

  retain(entries: readonly Entry[], statusOf: (entry: Entry) => Status | undefined): void {
    this.#sweep = () => {
      const isNeeded = ({ file, activity }: Slot): boolean => {
        const own = entries.filter((entry) => this.#files.get(lookupKeyOf(entry)) === file);
        return activity.isRunning || (own.length > 0 && !activity.isIdle(() => own.map(statusOf)));
      };
      for (const slot of this.#slots.values()) if (slot.process && !isNeeded(slot)) this.#putToSleep(slot);
    };
    this.#sweeps ??= setInterval(() => this.#sweep(), SWEEP_MS).unref();
    this.#sweep();
  }

  takeStrays(): { provider: string; fault: Fault }[] {
    return this.#strays.splice(0);
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearInterval(this.#sweeps);
    await Promise.all([...this.#processes].map((each) => each.close()));
  }

  #putToSleep(slot: Slot): void {
    const { process, file } = slot;
    Object.assign(slot, { process: undefined, isAsleep: !slot.failed });
    slot.lanes?.close();
    if ([...this.#slots.values()].some((other) => other.process === process)) {
      process?.channel.call('release', file).catch(() => {});
      return;
    }
    if (process === this.#shared) this.#shared = undefined;
    void process?.close();
  }

  /** After one long wait, a further attempt goes on in the background, and counts once it has succeeded. */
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
    const { file } = slot;
    // A process that was killed from outside says nothing of the provider, which may be a guard.
    const soon = <T>(work: (process: ProviderProcess) => Promise<T>): Promise<T> =>
      once(work).catch((error) => (error instanceof Crash ? once(work) : Promise.reject(error)));
    const once = <T>(work: (process: ProviderProcess) => Promise<T>): Promise<T> =>
      this.#use(slot, (process) =>
        within(LOAD_MS, work(process), () => {
          void process.probe();
          throw faultOf('provider-load-late', { ms: LOAD_MS });
        }),
      );
    try {
      const traits = await soon(({ channel }) => channel.call('load', file));
      const lanes =
        slot.lanes ??
        new Lanes(
          file,
          traits.sideEffects === true,
          () => this.#processFor(slot),
          () => this.#start(false),
        );
      slot.lanes = lanes;
      return {
        traits,
        validate: (options) => soon(({ channel }) => channel.call('validate', file, options)),
        optionsSchema: () => soon(({ channel }) => channel.call('optionsSchema', file)),
        check: (call) => this.#use(slot, ({ channel }) => channel.call('check', file, call)),
        provide: (call, services, signal, key) =>
          slot.activity.during({ traits, call, services, signal }, (services) =>
            key !== undefined
              ? lanes.provide({ key, call, services, signal })
              : this.#use(slot, (process) => {
                  signal.throwIfAborted();
                  return process.provide(file, call, services, signal);
                }),
          ),
      };
    } catch (error) {
      slot.failed = true;
      slot.late = error instanceof Fault && error.outcome === 'late' ? error : undefined;
      if (slot.process !== this.#shared) slot.process?.end('could not be loaded.');
      throw error;
    }
  }

  async #use<T>(slot: Slot, work: (process: ProviderProcess) => Promise<T>): Promise<T> {
    await slot.process?.settled();
    const process = this.#processFor(slot);
    if (!slot.sharesProcess) return work(process);
    const watch = setInterval(() => process.probe(), SHARED_PATIENCE_MS);
    try {
      return await work(process);
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      slot.sharesProcess = false;
    } finally {
      clearInterval(watch);
    }
    return this.#use(slot, work);
  }

  #processFor(slot: Slot): ProviderProcess {
    slot.activity.touch();
    slot.isAsleep = false;
    if (slot.process?.alive) return slot.process;
    if (slot.sharesProcess && !this.#shared?.alive) this.#shared = this.#start(true);
    slot.process = (slot.sharesProcess && this.#shared) || this.#start(false);
    return slot.process;
  }

  #start(isShared: boolean): ProviderProcess {
    if (this.#closed) throw faultOf('provider-not-run', { why: 'was not run, because the session has ended.' });
    for (const each of this.#processes) if (!each.alive) this.#processes.delete(each);
    return this.#adopt(this.spawn(isShared));
  }

  #adopt(child: ChildProcess): ProviderProcess {
    const process = new ProviderProcess(child, (message, stack) => {
      const tenants = [...this.#slots.values()].filter((slot) => slot.process === process);
      const suspects = tenants.filter(({ file }) =>
        stack.includes(isBundle(file) ? nameInStacks(file) : dirname(file)),
      );
      const provider = (suspects.length > 0 ? suspects : tenants).map(({ name }) => name).join(' or ');
      const fault = faultOf('provider-stray-error', { cause: startOf(message, 500) });
      if (this.#strays.length < 10) this.#strays.push({ provider, fault });
    });
    this.#processes.add(process);
    return process;
  }
}
