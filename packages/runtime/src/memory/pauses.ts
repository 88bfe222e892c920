import type { Entry } from '../settings/schema.js';

const FIRST_PAUSE_MS = 60_000;
const LONGEST_PAUSE_MS = 15 * 60_000;

/**
 * Pauses an entry that was late or crashed twice in a row, for longer each time. One that can deny is never paused.
 */
export class Pauses {
  readonly #records = new Map<string, { strikes: number; until: number; provider: unknown }>();
  readonly #exempt = new Set<string>();

  exempt(entry: Entry): void {
    this.#exempt.add(entry.key);
  }

  /** `provider` is whatever identifies the loaded code: an edited provider gets a fresh start. */
  isPaused(entry: Entry, provider?: unknown): boolean {
    const record = this.#records.get(entry.key);
    if (!record || this.#exempt.has(entry.key)) return false;
    return Date.now() < record.until && (provider === undefined || provider === record.provider);
  }

  record(entry: Entry, provider: unknown, hasFailed: boolean): void {
    const previous = this.#records.get(entry.key);
    this.#records.delete(entry.key);
    if (!hasFailed) return;
    const strikes = (previous && previous.provider === provider ? previous.strikes : 0) + 1;
    const pause = strikes < 2 ? 0 : Math.min(FIRST_PAUSE_MS * 2 ** (strikes - 2), LONGEST_PAUSE_MS);
    this.#records.set(entry.key, { strikes, until: Date.now() + pause, provider });
  }
}
