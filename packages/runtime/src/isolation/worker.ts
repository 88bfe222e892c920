import type { JsonObject, Permit } from '@prebrief/core';
import { keepHeapLean } from '../lean-heap.js';
import { messageOf } from '../problems/fault.js';
import { Channel } from './channel.js';
import type { CheckCall, ProvideCall, Services } from './contract.js';
import { inThisProcess, type LocalProvider } from './in-process.js';
import { restoringTexts } from './large-texts.js';
import { loadProvider } from './load.js';

export type SessionMethods = {
  readState(run: number): Promise<JsonObject>;
  increment(run: number, key: string, by: number): Promise<number>;
  holds(run: number, id: string): Promise<boolean>;
  push(outlet: string, json: string): Promise<void>;
  permit(outlet: string, command: string, cwd: string): Promise<Permit>;
  stray(message: string, stack: string): void;
};

export type WorkerMethods = ReturnType<typeof workerMethods>;

function workerMethods(servicesFor: (run: number, outlet: string) => Services) {
  const loaded = new Map<string, Promise<LocalProvider>>();
  const running = new Map<number, AbortController>();
  const provider = (file: string): Promise<LocalProvider> => {
    const loading = loaded.get(file) ?? loadProvider(file).then(inThisProcess);
    loaded.set(file, loading);
    return loading;
  };
  return {
    ping: () => true,
    load: async (file: string) => (await provider(file)).traits,
    validate: async (file: string, options: JsonObject) => (await provider(file)).validate(options),
    check: async (file: string, call: CheckCall) => (await provider(file)).check(call),
    optionsSchema: async (file: string) => (await provider(file)).optionsSchema(),
    async provide(file: string, run: number, outlet: string, call: ProvideCall) {
      const controller = new AbortController();
      running.set(run, controller);
      try {
        return await (await provider(file)).provide(call, servicesFor(run, outlet), controller.signal);
      } finally {
        running.delete(run);
      }
    },
    abort: (run: number) => running.get(run)?.abort(),
    /** Without `file`, it stops and releases all. */
    async release(file?: string) {
      if (file) return (await loaded.get(file))?.release();
      for (const controller of running.values()) controller.abort();
      await Promise.allSettled([...loaded.values()].map(async (each) => (await each).release()));
    },
  };
}

/** The main function of a provider process. */
export function serveProviders(): void {
  const send = process.send?.bind(process);
  if (!send) throw new Error('This file is started by Prebrief, not by hand.');
  // A process of its own is started with flags, and may have heavy work to do.
  if (process.execArgv.length === 0) keepHeapLean();
  // Providers and what they fork get neither our channel nor our V8 flags.
  process.send = undefined;
  process.execArgv = [];

  const channel: Channel<SessionMethods> = new Channel(
    (message) => send(message, undefined, undefined, () => {}),
    workerMethods((run, key) => ({
      readState: () => channel.call('readState', run),
      increment: (key, by) => channel.call('increment', run, key, by),
      holds: (id) => channel.call('holds', run, id),
      permit: (command, cwd) => channel.call('permit', key, command, cwd),
      outlet: { key, push: (json) => channel.call('push', key, json) },
    })),
  );
  const stray = (error: unknown): void =>
    void channel.call('stray', messageOf(error), error instanceof Error ? (error.stack ?? '') : '');
  process.on(
    'message',
    restoringTexts((message) => channel.receive(message)),
  );
  process.on('uncaughtException', stray).on('unhandledRejection', stray);
  process.on('disconnect', () => process.exit());
}
