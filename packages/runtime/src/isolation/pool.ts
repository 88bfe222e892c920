import type { ChildProcess } from 'node:child_process';
import { dirname } from 'node:path';
import { within } from '../deadline.js';
import { type Located, locate } from '../discovery/locate.js';
import type { Installation } from '../discovery/places.js';
import { Crash, Fault, faultOf } from '../problems/fault.js';
import type { Entry } from '../settings/schema.js';
import { stampOf } from '../stamp.js';
import { startOf } from '../text.js';
import type { OpenProvider, ProviderSource } from './contract.js';
import { Lanes } from './lanes.js';
import { ProviderProcess } from './provider-process.js';

const LOAD_MS = 8000;
/** How long an event waits for a provider that has once been late to load. */
const RELOAD_PATIENCE_MS = 300;
const SPARE_MS = 5000;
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
}

const stampOfAll = ({ watch }: Located): string => watch.map(stampOf).join();

/**
 * Gives each provider a process of its own. Those whose package says that they are safe to run again share one, and
 * when that one crashes or is stuck they each move to their own and run again.
 */
export class ProviderPool implements ProviderSource {
  readonly #slots = new Map<string, Slot>();
  readonly #strays: { provider: string; fault: Fault }[] = [];
  readonly #processes = new Set<ProviderProcess>();
  #shared: ProviderProcess | undefined;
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

  async open(
    { provider, scope, from }: Pick<Entry, 'provider' | 'scope' | 'from'>,
    retry: boolean,
  ): Promise<OpenProvider> {
    const located = locate(provider, scope, this.installation, from);
    const stamp = stampOfAll(located);
    let slot = this.#slots.get(located.file);
    if (!slot || slot.stamp !== stamp || (slot.failed && retry)) {
      // Node can't import a module afresh, so a changed one needs a process that hasn't seen it.
      const sharesProcess = located.sharesProcess && !slot;
      if (slot?.process && slot.process !== this.#shared) void slot.process.close();
      slot?.lanes?.close();
      slot = { ...located, sharesProcess, name: provider, stamp, late: slot?.stamp === stamp ? slot.late : undefined };
      this.#slots.set(located.file, slot);
    }
    slot.opened ??= this.#loadPatiently(slot);
    return slot.opened;
  }

  takeStrays(): { provider: string; fault: Fault }[] {
    return this.#strays.splice(0);
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#processes].map((each) => each.close()));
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
      const lanes = new Lanes(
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
          key !== undefined
            ? lanes.provide({ key, call, services, signal })
            : this.#use(slot, (process) => {
                signal.throwIfAborted();
                return process.provide(file, call, services, signal);
              }),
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
      const suspects = tenants.filter(({ file }) => stack.includes(dirname(file)));
      const provider = (suspects.length > 0 ? suspects : tenants).map(({ name }) => name).join(' or ');
      const fault = faultOf('provider-stray-error', { cause: startOf(message, 500) });
      if (this.#strays.length < 10) this.#strays.push({ provider, fault });
    });
    this.#processes.add(process);
    return process;
  }
}
