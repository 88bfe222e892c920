import type { Project } from './project.js';

export const SIGNAL_POLYFILL: Project = {
  name: 'signal-polyfill',
  language: 'javascript',
  runner: 'vitest',
  recipe: {
    sources: [{ npm: 'signal-polyfill@0.2.2' }],
    devDependencies: ['vitest', 'vite', 'vite-plugin-dts', 'typescript', 'expect-type'],
  },
  code: /^src\/.*\.ts$/,
  tests: /^tests\/.*\.test\.ts$/,
  configEdits: [
    { path: 'vite.config.ts', find: 'plugins: [dts()],', replace: "plugins: [dts()], test: {setupFiles: 'setup.ts'}," },
    { path: 'vite.config.ts', find: 'minify: false', replace: 'minify: true' },
  ],
};

/** The projects that the product may be developed against. */
export const OPEN: readonly Project[] = [
  SIGNAL_POLYFILL,
  {
    name: 'arg',
    language: 'javascript',
    runner: 'jest',
    recipe: {
      sources: [
        {
          debian: 'n/node-arg/node-arg_5.0.2.orig.tar.gz',
          sha256: 'e282cff68b1a352cd1cc61c994b530d65a6c7e6705134829cea5ad82e1c0f4cc',
        },
      ],
      devDependencies: ['jest', 'chai'],
    },
    code: /^index\.js$/,
    tests: /^test\.js$/,
    configEdits: [
      { path: 'package.json', find: '"main": "index.js"', replace: '"main": "index.js", "type": "module"' },
      { path: 'package.json', find: 'Unopinionated', replace: 'A small' },
    ],
  },
  {
    name: 'redact',
    language: 'javascript',
    runner: 'node',
    recipe: { sources: [{ npm: '@pinojs/redact@0.4.0' }], devDependencies: ['fast-redact', 'tsd'] },
    code: /^index\.js$/,
    tests: /^test\/.*\.test\.js$/,
    configEdits: [
      { path: 'package.json', find: '"main": "index.js"', replace: '"main": "index.js", "type": "module"' },
      { path: 'package.json', find: 'Redact JS objects', replace: 'Redacts objects' },
    ],
  },
  {
    // Two real packages, the first of which imports the second. Only the root is made up.
    name: 'braces-workspace',
    language: 'javascript',
    runner: 'mocha',
    recipe: {
      sources: [
        {
          debian: 'n/node-braces/node-braces_3.0.3+~3.0.5.orig.tar.gz',
          sha256: '2d4ffb09194737a619975e848dcc32d12b3570da05866baa94e16fa0b3863eab',
          into: 'packages/braces',
        },
        {
          debian: 'n/node-fill-range/node-fill-range_7.1.1+~7.0.3.orig.tar.gz',
          sha256: 'b48271751694dbdfc7ae8e4e467d8d9218d09236a6a63c24cea8ae110849fa58',
          into: 'packages/fill-range',
        },
      ],
      files: {
        'package.json': `${JSON.stringify(
          {
            name: 'braces-workspace',
            private: true,
            workspaces: ['packages/*'],
            scripts: { test: 'npm test --workspaces' },
            devDependencies: { eslint: '^8.57.0' },
          },
          null,
          2,
        )}\n`,
      },
      devDependencies: ['mocha', 'bash-path', 'eslint'],
    },
    code: /^packages\/[^/]+\/(index|lib\/.*)\.js$/,
    tests: /^packages\/[^/]+\/test\/[^/]+\.js$/,
    data: /^packages\/fill-range\/test\/support\//,
    configEdits: [
      { path: 'packages/fill-range/package.json', find: '"main": "index.js"', replace: '"main": ".eslintrc.json"' },
      { path: 'packages/braces/package.json', find: 'Bash-like brace', replace: 'Brace' },
    ],
  },
  {
    name: 'sqlparse',
    language: 'python',
    runner: 'pytest',
    recipe: {
      sources: [
        {
          debian: 's/sqlparse/sqlparse_0.5.3.orig.tar.gz',
          sha256: '09f67787f56a0b16ecdbde1bfc7f5d9c3371ca683cfeaa8e6ff60b4807ec9272',
        },
      ],
    },
    code: /^sqlparse\/.*\.py$/,
    tests: /^tests\/test_.*\.py$/,
    data: /^tests\/files\/.*\.sql$/,
    configEdits: [
      {
        path: 'pyproject.toml',
        find: '[tool.coverage.run]',
        replace: '[tool.pytest.ini_options]\nxfail_strict = true\n\n[tool.coverage.run]',
      },
      { path: 'pyproject.toml', find: 'A non-validating SQL parser.', replace: 'An SQL parser.' },
    ],
  },
  {
    name: 'tomli',
    language: 'python',
    runner: 'pytest',
    recipe: {
      sources: [
        {
          debian: 'p/python-tomli/python-tomli_2.2.1.orig.tar.gz',
          sha256: '3af7c4b571d1ccddaba020c558da0ce5b5e24edc830e478a903d82dc2d9013ae',
        },
      ],
      editable: 'src',
    },
    code: /^src\/.*\.py$/,
    tests: /^tests\/test_.*\.py$/,
    data: /^tests\/data\/valid\/.*\.(toml|json)$/,
    configEdits: [
      {
        path: 'pyproject.toml',
        find: '[tool.isort]',
        replace: '[tool.pytest.ini_options]\nminversion = "99"\n\n[tool.isort]',
      },
      { path: 'pyproject.toml', find: "A lil' TOML parser", replace: 'A TOML parser' },
    ],
  },
  {
    name: 'go-humanize',
    language: 'go',
    runner: 'go',
    recipe: {
      sources: [
        {
          debian: 'g/golang-github-dustin-go-humanize/golang-github-dustin-go-humanize_1.0.1.orig.tar.gz',
          sha256: 'ac3a0d8d0eef07c75d12eddce775a8e8306dfb9783a45312597c34ff643793d8',
        },
      ],
    },
    code: /(?<!_test)\.go$/,
    tests: /_test\.go$/,
    configEdits: [
      { path: 'go.mod', find: 'dustin/go-humanize', replace: 'dustin/humanize' },
      { path: 'go.mod', find: 'go 1.16', replace: 'go 1.17' },
    ],
  },
  {
    name: 'xmlparser',
    language: 'rust',
    runner: 'cargo',
    recipe: {
      sources: [
        {
          debian: 'r/rust-xmlparser/rust-xmlparser_0.13.6.orig.tar.gz',
          sha256: '66fee0b777b0f5ac1c69bb06d361268faafa61cd4682ae064a171c16c433e9e4',
        },
      ],
    },
    code: /^src\/.*\.rs$/,
    tests: /^tests\/integration\/(?!main|token).*\.rs$/,
    configEdits: [
      { path: 'Cargo.toml', find: 'edition = "2018"', replace: 'edition = "2015"' },
      { path: 'Cargo.toml', find: 'Pull-based, zero-allocation', replace: 'An' },
    ],
  },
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
