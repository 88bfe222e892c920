import { within } from '../deadline.js';
import { Crash, faultOf } from '../problems/fault.js';
import { Channel } from './channel.js';
import type { ProvideCall, Services } from './contract.js';
import type { Connect, Link } from './link.js';
import type { SessionMethods, WorkerMethods } from './worker.js';

const RELEASE_MS = 1000;

/** Runs one provider for one session, wherever its link leads. */
export class Runner {
  readonly channel: Channel<WorkerMethods>;
  readonly #link: Link;
  readonly #runs = new Map<number, Services>();
  /** The latest run of each entry and agent, by its outlet's key, for what a provider calls after the run. */
  readonly #latest = new Map<string, Services>();
  #nextRun = 0;
  #probe: Promise<void> | undefined;
  alive = true;

  constructor(connect: Connect, stray: SessionMethods['stray']) {
    const services = (run: number | string): Services => {
      const found = typeof run === 'number' ? this.#runs.get(run) : this.#latest.get(run);
      if (found) return found;
      throw faultOf('state-after-run', {});
    };
    const methods: SessionMethods = {
      readState: (run) => services(run).readState(),
      increment: (run, key, by) => services(run).increment(key, by),
      holds: (run, id) => services(run).holds(id),
      push: (key, json) => services(key).outlet.push(json),
      permit: (key, command, cwd) => services(key).permit(command, cwd),
      stray,
    };
    this.channel = new Channel((message) => this.#link.send(message), methods);
    this.#link = connect(
      // One at a time, so that a result has had its effect before the news that follows it.
      (message) => setImmediate(() => this.channel.receive(message)),
      (why) => this.end(why),
    );
  }

  async provide(call: ProvideCall, services: Services, signal: AbortSignal): Promise<string> {
    signal.throwIfAborted();
    const run = this.#nextRun++;
    const abort = (): void => {
      this.#runs.delete(run);
      this.channel.call('abort', run).catch(() => {});
      void this.probe();
    };
    this.#runs.set(run, services);
    this.#latest.set(services.outlet.key, services);
    signal.addEventListener('abort', abort);
    try {
      return await this.channel.call('provide', run, services.outlet.key, call);
    } finally {
      signal.removeEventListener('abort', abort);
      this.#runs.delete(run);
    }
  }

  /** Ends it unless it shows that it isn't stuck. */
  probe(): Promise<void> {
    const ping = (): Promise<unknown> => this.channel.call('ping').catch(() => {});
    const giveUp = (): void => this.end('was stuck, so its process was ended.', true);
    this.#probe ??= within(this.#link.patienceMs, ping(), giveUp).then(() => {
      this.#probe = undefined;
    });
    return this.#probe;
  }

  /** Resolves once a probe under way has decided. */
  async settled(): Promise<void> {
    await this.#probe;
  }

  async close(): Promise<void> {
    const released = this.channel.call('release').catch(() => {});
    await Promise.all([within(RELEASE_MS, released, () => {}), this.settled()]);
    this.end('was stopped, because it changed or the session ended.');
  }

  end(why: string, isStuck = false): void {
    if (!this.alive) return;
    this.alive = false;
    this.channel.close(new Crash(why));
    for (const { outlet } of this.#latest.values()) outlet.close?.();
    this.#link.end(isStuck);
  }
}
