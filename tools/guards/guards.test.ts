import { expect, test } from 'vitest';
import { measureEffects } from './effects.js';
import { ORDINARY, stoppedAmong } from './ordinary.js';

test('every command that loses work when it is run was stopped beforehand', async () => {
  const losing = (await measureEffects(23, 40)).filter(({ lost }) => lost.length > 0);
  expect(losing.length).toBeGreaterThan(10);
  expect(losing.filter(({ objections }) => objections.length === 0)).toEqual([]);
}, 120_000);

test('at most one ordinary command in a hundred is stopped', async () => {
  const stopped = await stoppedAmong(ORDINARY);
  expect(stopped.length, JSON.stringify(stopped)).toBeLessThanOrEqual(ORDINARY.length / 100);
}, 120_000);
