import { slashed } from '@prebrief/kit/paths';
import type { Vitest } from 'vitest/node';
import { VITEST_SETUP } from '../entries.js';

/** Keeps a run from writing snapshots and its cache of results into the project. */
export function keepFromWriting(vitest: Vitest): void {
  Object.assign(vitest.cache.results, { writeToCache: async () => {} });
  const isBrowser = vitest.projects.some(({ config }) => config.browser?.enabled);
  // A browser can't load the set-up file, so there a new snapshot fails, as it does in CI.
  vitest.config.snapshotOptions.updateSnapshot = isBrowser ? 'none' : 'new';
  for (const project of vitest.projects) {
    const { config } = project;
    // Under a DOM environment, Vite serves only the files that it is allowed to. Until Vitest 3 it is the `server`.
    const vite: typeof project.vite = project.vite ?? Reflect.get(project, 'server');
    vite.config.server.fs.allow.push(slashed(VITEST_SETUP));
    if (!config.browser?.enabled) config.setupFiles = [slashed(VITEST_SETUP), ...config.setupFiles];
  }
}
