import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { constants } from './tools/build/constants.js';
import { noSkips } from './tools/rig/no-skips.js';

const packages = fileURLToPath(new URL('packages', import.meta.url));

const NOT_OURS = ['**/node_modules/**', '**/fixtures/**'];
const OF_COMMANDS = ['packages/cli/src/**/*.test.ts'];
const END_TO_END = ['tools/{e2e,demo,docs}/**/*.test.ts'];
const REMOVES_SANDBOXES = 'tools/rig/setup/sandboxes.ts';

// No test reads a `dist` that an earlier build left: it imports the source, or its project's
// `globalSetup` builds the source first.
export default defineConfig({
  define: constants(),
  resolve: {
    alias: [
      {
        find: /^@prebrief\/(core|kit|testing)(\/\w+)?$/,
        replacement: `${packages}/$1/src$2/index.ts`,
      },
    ],
  },
  test: {
    projects: [
      {
        extends: true,
        test: {
          name: 'unit',
          include: ['packages/*/src/**/*.test.ts', 'tools/**/*.test.ts'],
          exclude: [...OF_COMMANDS, ...END_TO_END],
        },
      },
      {
        extends: true,
        test: {
          name: 'commands',
          include: OF_COMMANDS,
          globalSetup: 'tools/rig/setup/bundled.ts',
          setupFiles: [REMOVES_SANDBOXES],
          // The commands run in processes of their own, so a new worker for each file gains nothing.
          isolate: false,
        },
      },
      {
        extends: true,
        test: {
          name: 'e2e',
          include: END_TO_END,
          globalSetup: 'tools/rig/setup/packed.ts',
          setupFiles: [REMOVES_SANDBOXES],
        },
      },
    ],
    exclude: NOT_OURS,
    setupFiles: ['tools/rig/setup/environment.ts'],
    reporters: ['default', noSkips],
    // These limits only catch hangs, on a machine that may be busy. The benchmark measures speed.
    testTimeout: 120_000,
    hookTimeout: 600_000,
    expect: { requireAssertions: true, poll: { timeout: 30_000 } },
    maxWorkers: 2,
  },
});
