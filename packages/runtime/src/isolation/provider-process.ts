import type { ChildProcess } from 'node:child_process';
import { endTree } from '@prebrief/kit/process';
import { within } from '../deadline.js';
import { Crash, faultOf } from '../problems/fault.js';
import { Channel, type Message } from './channel.js';
import type { ProvideCall, Services } from './contract.js';
import { sendingTextsOnce } from './large-texts.js';
import type { SessionMethods, WorkerMethods } from './worker.js';

const PING_MS = 1500;
const RELEASE_MS = 1000;

/** The session's end of one child process that runs providers. */
export class ProviderProcess {
  readonly channel: Channel<WorkerMethods>;
  readonly #runs = new Map<number, Services>();
  /** The latest run of each entry and agent, by its outlet's key, for what a provider calls after the run. */
  readonly #latest = new Map<string, Services>();
  #nextRun = 0;
  #stderr = '';
  #probe: Promise<void> | undefined;
  alive = true;

  constructor(
    private readonly child: ChildProcess,
    stray: SessionMethods['stray'],
  ) {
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
    this.channel = new Channel(
      sendingTextsOnce((parcel) => child.send(parcel, () => {})),
      methods,
    );
    // One at a time, so that a result has had its effect before the news that follows it.
    child.on('message', (message: Message) => setImmediate(() => this.channel.receive(message)));
    child.stderr?.on('data', (chunk: Buffer) => {
      this.#stderr = (this.#stderr + chunk.toString()).slice(-8000);
    });
    child.on('error', (error) => this.end(`could not be started: ${error.message}.`));
    child.on('exit', (code, signal) => setImmediate(() => this.end(this.#describeExit(code, signal))));
  }

  async provide(file: string, call: ProvideCall, services: Services, signal: AbortSignal): Promise<string> {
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
      return await this.channel.call('provide', file, run, services.outlet.key, call);
    } finally {
      signal.removeEventListener('abort', abort);
      this.#runs.delete(run);
    }
  }

  /** Ends the process unless it shows that it isn't stuck. */
  probe(): Promise<void> {
    const ping = (): Promise<unknown> => this.channel.call('ping').catch(() => {});
    this.#probe ??= within(PING_MS, ping(), () => this.end('was stuck, so its process was ended.')).then(() => {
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
    await within(RELEASE_MS, released, () => {});
    this.end('was stopped, because it changed or the session ended.');
  }

  end(why: string): void {
    if (!this.alive) return;
    this.alive = false;
    this.channel.close(new Crash(why));
    for (const { outlet } of this.#latest.values()) outlet.close?.();
    // The id of a process that has exited may be another's by now. Its tether ends what it left when the pipes close.
    const { pid, exitCode, signalCode } = this.child;
    if (pid && exitCode === null && signalCode === null) endTree(pid);
    for (const stream of this.child.stdio) stream?.destroy();
  }

  #describeExit(code: number | null, signal: string | null): string {
    if (/heap out of memory|Allocation failed|invalid size error/i.test(this.#stderr)) {
      return 'ran out of memory.';
    }
    return signal ? `was killed by ${signal}.` : `ended its process with exit code ${code}.`;
  }
}
