/** The folders of packages/ that each may import. Tests may also import `testing`, and files of tools/. */
const MAY_IMPORT: Record<string, readonly string[]> = {
  core: [],
  kit: ['core'],
  github: ['core', 'kit'],
  provider: ['core', 'github', 'kit'],
  runtime: ['core', 'kit'],
  testing: ['core', 'runtime'],
  'claude-code': ['core', 'runtime', 'kit'],
  cli: ['core', 'runtime', 'claude-code', 'kit'],
};

/** It does no I/O, so it imports neither Node's modules nor libraries. */
export const PURE = 'core';

/** Besides a provider's own package and tests, only this file may name it. */
export const CATALOGUE = 'packages/cli/src/catalogue.ts';

export const isProvider = (folder: string): boolean => folder.startsWith('provider-');

export const allowedFor = (folder: string): readonly string[] | undefined =>
  MAY_IMPORT[isProvider(folder) ? 'provider' : folder];
