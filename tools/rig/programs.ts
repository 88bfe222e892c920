// Where the pinned runners and package managers are. Each is installed when it is first asked for.
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { pinned } from './pinned.js';

export const OWN_MODULES: string = fileURLToPath(new URL('../../node_modules', import.meta.url));

const from = (name: string, path: string) => (): string => join(pinned(name), path);
const architecture = process.arch === 'arm64' ? 'aarch64' : process.arch;
export const PROGRAMS = {
  vitest: () => join(OWN_MODULES, 'vitest/vitest.mjs'),
  vitest1: from('first-vitest', 'vitest/vitest.mjs'),
  vitest3: from('first-warm-vitest', 'vitest/vitest.mjs'),
  vitest5: from('last-vitest', 'vitest/vitest.mjs'),
  jest: from('runners', 'jest/bin/jest.js'),
  mocha: from('runners', 'mocha/bin/mocha.js'),
  ava: from('runners', 'ava/entrypoints/cli.mjs'),
  pnpm: from('registry', 'pnpm/bin/pnpm.cjs'),
  yarn1: from('managers', 'yarn/bin/yarn.js'),
  yarn4: from('managers', '@yarnpkg/cli-dist/bin/yarn.js'),
  bun: from('workspaces', `@oven/bun-${process.platform}-${architecture}/bin/bun`),
  turbo: from('workspaces', 'turbo/bin/turbo'),
  nx: () => join(OWN_MODULES, '.bin/nx'),
};
