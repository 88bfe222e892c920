import type { Project } from './project.js';

/** The product is not developed against these. They run only with `--held-out`, and are reported apart. */
export const HELD_OUT: readonly Project[] = [
  {
    name: 'sanitize-url',
    language: 'javascript',
    runner: 'vitest',
    recipe: {
      sources: [{ npm: '@braintree/sanitize-url@7.1.1' }],
      devDependencies: [
        'vitest',
        'happy-dom',
        'typescript',
        'eslint',
        'eslint-config-braintree',
        'eslint-plugin-prettier',
        '@typescript-eslint/eslint-plugin',
        'prettier',
      ],
    },
    code: /^src\/[^/]+\.ts$/,
    tests: /^src\/__tests__\//,
    configEdits: [
      { path: 'vitest.config.ts', find: 'globals: true', replace: 'globals: false' },
      { path: 'package.json', find: 'A url sanitizer', replace: 'Sanitizes URLs' },
    ],
  },
  {
    name: 'cachetools',
    language: 'python',
    runner: 'pytest',
    recipe: {
      sources: [
        {
          debian: 'p/python-cachetools/python-cachetools_5.3.3.orig.tar.gz',
          sha256: 'd49add1f5aac63b1e47421d2d63049f2a353cb4889fd049dd1689e231ee31cfb',
        },
      ],
      editable: 'src',
    },
    code: /^src\/.*\.py$/,
    tests: /^tests\/test_.*\.py$/,
    data: /^tests\/__init__\.py$/,
    configEdits: [
      { path: 'setup.cfg', find: '[flake8]', replace: '[tool:pytest]\nfilterwarnings = error\n\n[flake8]' },
      { path: 'setup.cfg', find: 'Extensible memoizing', replace: 'Memoizing' },
    ],
  },
  {
    name: 'mux',
    language: 'go',
    runner: 'go',
    recipe: {
      sources: [
        {
          debian: 'g/golang-github-gorilla-mux/golang-github-gorilla-mux_1.8.1.orig.tar.gz',
          sha256: 'c2a09e78d1886abb2d291b472eba3ac9185acb35234c1f5616669664ba893d6d',
        },
      ],
    },
    code: /(?<!_test)\.go$/,
    tests: /_test\.go$/,
    configEdits: [
      { path: 'go.mod', find: 'gorilla/mux', replace: 'gorilla/router' },
      { path: 'go.mod', find: 'go 1.20', replace: 'go 1.21' },
    ],
  },
];
