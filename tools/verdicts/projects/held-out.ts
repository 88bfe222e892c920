import type { Project } from './project.js';

/** The product is not developed against these. They run only with `--held-out`, and are reported apart. */
export const HELD_OUT: readonly Project[] = [
  {
    name: 'css-what',
    language: 'javascript',
    runner: 'vitest',
    recipe: {
      sources: [{ npm: 'css-what@7.0.0' }],
      devDependencies: ['vitest'],
      // The tarball lacks the linters' configuration.
      replacements: [{ path: 'package.json', find: 'npm run test:vi && npm run lint', replace: 'npm run test:vi' }],
    },
    code: /^src\/\w+\.ts$/,
    tests: /^src\/.*\.spec\.ts$/,
    data: /^src\/__fixtures__\//,
    configEdits: [
      { path: 'package.json', find: '"vitest run"', replace: '"vitest run --dir test"' },
      { path: 'package.json', find: 'a CSS selector parser', replace: 'Parses selectors' },
    ],
  },
  {
    name: 'shallow-equal',
    language: 'javascript',
    runner: 'jest',
    recipe: {
      sources: [
        {
          debian: 'n/node-shallow-equal/node-shallow-equal_3.1.0.orig.tar.gz',
          sha256: '2515252675d02d5c437394cafc99461cb38ae6e9df7a65803ecc26fe45673bc3',
        },
      ],
      devDependencies: ['jest', 'ts-jest', 'typescript', '@types/jest'],
    },
    code: /^src\/\w+\.ts$/,
    tests: /^src\/__tests__\//,
    configEdits: [
      { path: 'tsconfig.json', find: '"strict": true', replace: '"strict": true, "types": []' },
      { path: 'package.json', find: 'Typescript-compatible minimalistic', replace: 'A' },
    ],
  },
  {
    name: 'python-semver',
    language: 'python',
    runner: 'pytest',
    recipe: {
      sources: [
        {
          debian: 'p/python-semver/python-semver_3.0.2.orig.tar.xz',
          sha256: 'e6f4d94fa22672b259dd31592807faacf9cc0bb6d772ce2a6cc98af23203a962',
        },
      ],
    },
    code: /^src\/.*\.py$/,
    tests: /^tests\/test_.*\.py$/,
    data: /^docs\/usage\/.*\.rst$/,
    configEdits: [
      { path: 'setup.cfg', find: 'pythonpath = src tests', replace: 'pythonpath = src' },
      { path: 'setup.cfg', find: 'Python helper for', replace: 'A helper for' },
    ],
  },
];
