import type { ProviderContext } from '@prebrief/core';
import { Changes } from './changes.js';
import type { Options } from './options.js';
import { Scoreboard } from './scoreboard.js';
import { WarmPool } from './vitest/warm-pool.js';

/** Shared by all entries: two runs at once would fight over ports, databases and the warm process. */
class Bench {
  readonly pool = new WarmPool();
  private background = new AbortController();
  private last: Promise<unknown> = Promise.resolve();

  /** Runs `work` after the work before it. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.last.then(work);
    this.last = result.catch(() => {});
    return result;
  }

  /** Starts work that nobody waits for, and that `interrupt` aborts. */
  inBackground(work: (signal: AbortSignal) => Promise<void>): void {
    const { signal } = this.background;
    void this.inTurn(() => work(signal));
  }

  interrupt(): void {
    this.background.abort();
    this.background = new AbortController();
  }

  async close(): Promise<void> {
    this.interrupt();
    await this.inTurn(() => this.pool.close());
  }
}

export interface Session {
  bench: Bench;
  changes: Changes;
  scoreboard: Scoreboard;
  /** What was said or done once and is not repeated. */
  once: Set<string>;
  /** Notes from background work, for the next event to carry. */
  backlog: string[];
}

/** Entries with the same options share their memory, so that one on each of two events runs nothing twice. */
export async function openSession({ keep, options }: ProviderContext<Options>): Promise<Session> {
  const bench = await keep(
    'bench',
    () => new Bench(),
    (kept) => kept.close(),
  );
  return keep(JSON.stringify(options), () => ({
    bench,
    changes: new Changes(),
    scoreboard: new Scoreboard(),
    once: new Set<string>(),
    backlog: [],
  }));
}

export const isFirstTime = ({ once }: Session, ...key: string[]): boolean => once.size < once.add(key.join('\0')).size;
