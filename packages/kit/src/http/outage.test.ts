import { expect, it, onTestFinished, vi } from 'vitest';
import { HttpFailure } from './failure.js';
import { Outage } from './outage.js';

it('probes less and less often, and stops by itself', async () => {
  vi.useFakeTimers({ now: 0 });
  onTestFinished(() => vi.useRealTimers());
  const seconds = [];
  const outage = new Outage(
    new HttpFailure('timeout', { message: 'Down.', fix: 'Wait.' }),
    async () => !seconds.push(Date.now() / 1000),
  );
  await vi.runAllTimersAsync();
  expect(seconds.slice(0, 6)).toEqual([5, 15, 35, 75, 135, 195]);
  expect([seconds.length, outage.over]).toEqual([30, true]);
});
