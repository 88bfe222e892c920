import { slashed } from '@prebrief/kit/paths';
import type { Vitest } from 'vitest/node';
import { VITEST_SETUP } from '../entries.js';

/** Keeps a run from writing snapshots and its cache of results into the project. */
export function keepFromWriting(vitest: Vitest): void {
  Object.assign(vitest.cache.results, { writeToCache: async () => {} });
  const isBrowser = vitest.projects.some(({ config }) => config.browser?.enabled);
  // A browser can't load the set-up file, so there a new snapshot fails, as it does in CI.
  vitest.config.snapshotOptions.updateSnapshot = isBrowser ? 'none' : 'new';
  for (const { config } of vitest.projects) {
    if (!config.browser?.enabled) config.setupFiles = [slashed(VITEST_SETUP), ...config.setupFiles];
  }
}
