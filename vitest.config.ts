import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const source = (name: string): string => fileURLToPath(new URL(`packages/${name}/src/index.ts`, import.meta.url));

export default defineConfig({
  resolve: { alias: { '@prebrief/core': source('core'), '@prebrief/testing': source('testing') } },
  test: {
    include: ['packages/*/src/**/*.test.ts', 'tools/**/*.test.ts'],
    exclude: ['**/node_modules/**', '**/fixtures/**'],
    setupFiles: ['tools/rig/clear-environment.ts'],
    // Real processes on a busy machine: these limits catch hangs, and the benchmark measures speed.
    testTimeout: 120_000,
    hookTimeout: 600_000,
    expect: { requireAssertions: true, poll: { timeout: 30_000 } },
    maxWorkers: 2,
  },
});
