import { fileURLToPath } from 'node:url';

export const WARM_VITEST = fileURLToPath(new URL('../dist/warm-vitest.entry.js', import.meta.url));
export const VITEST_REPORTER = fileURLToPath(new URL('../dist/vitest-reporter.entry.js', import.meta.url));
export const VITEST_SETUP = fileURLToPath(new URL('../dist/vitest-setup.entry.js', import.meta.url));
export const PYTEST_PLUGINS = fileURLToPath(new URL('../plugins', import.meta.url));
