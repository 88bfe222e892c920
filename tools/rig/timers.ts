// Lets a test go on without waiting for a provider's real pauses and deadlines.
import { onTestFinished, vi } from 'vitest';

/** The runtime counts an event's time in steps of this length, which must keep their pace. */
const DEADLINE_STEP_MS = 500;
const LONGEST_PAUSE_MS = 60_000;
const SHORT_PAUSE_MS = 30;

/** For the rest of this test, the pauses between background polls are over almost at once. */
export function shortenPauses(): void {
  const original = globalThis.setTimeout;
  const spy = vi.spyOn(globalThis, 'setTimeout').mockImplementation((callback, ms = 0, ...args) => {
    const isPause = ms > DEADLINE_STEP_MS && ms <= LONGEST_PAUSE_MS;
    return original(callback, isPause ? SHORT_PAUSE_MS : ms, ...args);
  });
  onTestFinished(() => spy.mockRestore());
}

/** Runs `work`, and lets the deadlines of its requests pass as soon as `isStuck` says so. */
export async function timingOut<T>(work: () => Promise<T>, isStuck: () => boolean): Promise<T> {
  const deadline = new AbortController();
  const spy = vi.spyOn(AbortSignal, 'timeout').mockReturnValue(deadline.signal);
  const result = work();
  await vi.waitUntil(isStuck, { timeout: 30_000 }).finally(() => spy.mockRestore());
  deadline.abort();
  return result;
}
