export type Language = 'javascript' | 'python' | 'go' | 'rust';

export type Runner = 'vitest' | 'jest' | 'node' | 'mocha' | 'pytest' | 'go' | 'cargo';

export type Source = (
  | { npm: string }
  | {
      /** The upstream tarball of a Debian source package, as a path under the mirror's `pool/main`. */
      debian: string;
      sha256: string;
    }
) & {
  /** The folder that it is unpacked into. Default: the project's root. */
  into?: string;
};

/** The first `find` in the file at `path` becomes `replace`. */
export interface Replacement {
  path: string;
  find: string;
  replace: string;
}

/** Everything that decides what a prepared project holds. */
export interface Recipe {
  sources: readonly Source[];
  /** Files that the sources don't bring. Default: none. */
  files?: Readonly<Record<string, string>>;
  /** What must differ from the sources for the test command to pass. Default: nothing. */
  replacements?: readonly Replacement[];
  /** The development dependencies that its test command needs; the others are not installed. Default: none. */
  devDependencies?: readonly string[];
  /** The folder that a virtual environment has on its path, as after an editable install. Default: no environment. */
  editable?: string;
}

export interface Project {
  name: string;
  language: Language;
  runner: Runner;
  recipe: Recipe;
  /** Which files are code, tests and the tests' data. */
  code: RegExp;
  tests: RegExp;
  data?: RegExp;
  configEdits: readonly Replacement[];
}

const NPM_TEST = ['npm', 'test'] as const;

/** The whole suite, as a person would run it. */
export const COMMANDS: Record<Runner, readonly string[]> = {
  vitest: NPM_TEST,
  jest: NPM_TEST,
  node: NPM_TEST,
  mocha: NPM_TEST,
  pytest: ['pytest'],
  go: ['go', 'test', './...'],
  cargo: ['cargo', 'test', '--no-fail-fast'],
};
