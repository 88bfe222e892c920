const PLAIN = ['paths', 'pattern', 'process', 'text'];

/** The folders of packages/ that each may import. Tests may also import `testing`, and files of tools/. */
const MAY_IMPORT: Record<string, readonly string[]> = {
  core: [],
  paths: [],
  pattern: [],
  process: [],
  text: [],
  git: ['core', ...PLAIN],
  github: ['core', 'git', ...PLAIN],
  provider: ['core', 'git', 'github', ...PLAIN],
  runtime: ['core', ...PLAIN],
  testing: ['core', 'runtime'],
  'claude-code': ['core', 'runtime', ...PLAIN],
  cli: ['core', 'runtime', 'claude-code', ...PLAIN],
};

/** It does no I/O, so it imports neither Node's modules nor libraries. */
export const PURE = 'core';

/** Besides a provider's own package and tests, only this file may name it. */
export const CATALOGUE = 'packages/cli/src/catalogue.ts';

export const isProvider = (folder: string): boolean => folder.startsWith('provider-');

export const allowedFor = (folder: string): readonly string[] | undefined =>
  MAY_IMPORT[isProvider(folder) ? 'provider' : folder];
