// The linters and type checkers that are known by name.
import type { Folder, ProjectCommand } from '@prebrief/kit/edits';
import { installedAt, isOnPath, readManifest } from '@prebrief/kit/packages';
import { wordsIn } from '@prebrief/kit/shell';
import type { ToolName } from './options.js';

export const SCRIPT = /\.(?:[cm]?[jt]sx?|vue|svelte|astro)$/;
export const DOCUMENT = /\.(?:md|markdown|rst|adoc|txt)$/i;
const PYTHON = /\.(?:pyi?|ipynb)$/;

export interface Program {
  /** How a step of a script begins that starts it. */
  starts: RegExp;
  /**
   * What it prints once it has checked everything and has found something. Default: nothing tells
   * that.
   */
  ends?: RegExp;
  /** Whether this step can't write to a file of the project. Default: it can. */
  onlyReads?(step: string): boolean;
}

/** A program whose plain command is the check where the project has no command of its own. */
export interface CheckerProgram extends Program {
  name: ToolName;
  kind: 'type' | 'lint';
  /** Where it is installed. */
  home: 'node' | 'python' | 'system';
  sources: RegExp;
  isConfigured(folder: Folder): boolean;
  line(folder: Folder): string;
  /** Whether the plain command writes files here. Default: it doesn't. */
  writes?(folder: Folder): boolean;
  /** A checker whose work it does too. Default: none. */
  replaces?: ToolName;
}

function dependsOn(dir: string, name: string): boolean {
  const { dependencies, devDependencies } = readManifest(dir);
  return name in { ...dependencies, ...devDependencies };
}

const hasReferences = ({ text }: Folder): boolean =>
  /"references"\s*:\s*\[\s*[^\s\]]/.test(text('tsconfig.json'));
const isPlain = (step: string): boolean =>
  !/ (?:-[a-z]*[ow]\b|--(?:fix|write|apply|suppress|prune|output-file))/.test(step);

const typeScript = (name: 'tsc' | 'vue-tsc' | 'tsgo', own?: string): CheckerProgram => ({
  name,
  kind: 'type',
  home: 'node',
  sources: SCRIPT,
  starts: new RegExp(`^${name}(?: |$)`),
  ends: /error TS\d+/,
  onlyReads: (step) => / --noEmit(?! false)/.test(step) && !/ (?:-b|--build)\b/.test(step),
  isConfigured: ({ dir, has }) => has('tsconfig.json') && (!own || dependsOn(dir, own)),
  // Only a build follows references.
  line: (folder) => `${name} ${hasReferences(folder) ? '--build' : '--noEmit'}`,
  // An incremental check leaves a file behind, and what a configuration extends may ask for one.
  writes: (folder) =>
    hasReferences(folder) ||
    /"(?:incremental|composite|extends)"/.test(folder.text('tsconfig.json')),
});

const NODE_LINTER = { kind: 'lint', home: 'node', sources: SCRIPT, onlyReads: isPlain } as const;
const PYTHON_TYPES = { kind: 'type', home: 'python', sources: PYTHON } as const;

const mypySettings = ({ text }: Folder): string | undefined =>
  /^\[(?:tool\.)?mypy\].*(?:\n(?!\[).*)*/m.exec(
    ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg'].map(text).join('\n'),
  )?.[0];

/**
 * All targets of a Cargo workspace, but not its benchmarks if one needs the nightly compiler, as
 * `#[bench]` does.
 */
function cargoTargets({ has, text, glob }: Folder): string {
  const benchmarks = glob(['{,*/,*/*/}benches/**/*.rs', '!target']);
  if (!benchmarks.some((file) => /^#!\[feature\(/m.test(text(file))))
    return '--workspace --all-targets';
  // Cargo refuses `--lib` where there is no library.
  const library = has('src/lib.rs', '*/src/lib.rs', '*/*/src/lib.rs') ? ' --lib' : '';
  return `--workspace${library} --bins --tests --examples`;
}

const cargoCheck: CheckerProgram = {
  name: 'cargo-check',
  kind: 'type',
  home: 'system',
  sources: /\.rs$/,
  starts: /^cargo (?:\+\S+ )?check\b/,
  isConfigured: ({ has }) => has('Cargo.toml'),
  line: (folder) => `cargo check ${cargoTargets(folder)}`,
  writes: ({ has }) => !has('Cargo.lock'),
};

/** Each stands before those that it replaces. */
export const CHECKERS: readonly CheckerProgram[] = [
  typeScript('vue-tsc', 'vue-tsc'),
  typeScript('tsgo', '@typescript/native-preview'),
  typeScript('tsc'),
  {
    name: 'eslint',
    ...NODE_LINTER,
    starts: /^eslint(?: |$)/,
    ends: /✖ \d+ problem/,
    isConfigured({ dir, has }) {
      if (has('eslint.config.*')) return true;
      // From version 9 on, ESLint passes over the older kind of configuration.
      const installed = installedAt('eslint', dir);
      const readsOlderKind =
        installed !== undefined && Number.parseInt(readManifest(installed).version, 10) < 9;
      return readsOlderKind && (has('.eslintrc*') || 'eslintConfig' in readManifest(dir));
    },
    line: () => 'eslint .',
  },
  {
    name: 'biome',
    ...NODE_LINTER,
    starts: /^biome (?:lint|check|ci|format)\b/,
    ends: /Checked \d+ files? in/,
    isConfigured: ({ has }) => has('biome.json*', '.biome.json*'),
    line: () => 'biome lint .',
  },
  {
    name: 'oxlint',
    ...NODE_LINTER,
    starts: /^oxlint(?: |$)/,
    ends: /Found \d+ warnings? and/,
    isConfigured: ({ dir, has }) =>
      has('.oxlintrc.*', 'oxlint.config.*') || dependsOn(dir, 'oxlint'),
    line: () => 'oxlint',
  },
  {
    name: 'ruff',
    kind: 'lint',
    home: 'python',
    sources: PYTHON,
    starts: /^ruff (?!format)/,
    ends: /^Found \d+ errors?(?:\.$| \()/m,
    isConfigured: ({ has, text }) =>
      has('ruff.toml', '.ruff.toml') || /^\[tool\.ruff\b/m.test(text('pyproject.toml')),
    // A project can turn on fixing in its configuration.
    line: () => 'ruff check --no-fix --no-fix-only',
  },
  {
    name: 'mypy',
    ...PYTHON_TYPES,
    starts: /^mypy(?: |$)/,
    ends: /^Found \d+ errors? in .*\(checked/m,
    isConfigured: (folder) => mypySettings(folder) !== undefined,
    line: (folder) =>
      /^(?:files|packages|modules) *=/m.test(mypySettings(folder) ?? '') ? 'mypy' : 'mypy .',
  },
  {
    name: 'pyright',
    ...PYTHON_TYPES,
    starts: /^(?:based)?pyright(?: |$)/,
    ends: /^\d+ errors?, \d+ warning/m,
    onlyReads: (step) => !step.includes('--createstub'),
    isConfigured: ({ has, text }) =>
      has('pyrightconfig.json') || /^\[tool\.pyright\b/m.test(text('pyproject.toml')),
    line: () => 'pyright',
  },
  {
    ...cargoCheck,
    name: 'clippy',
    kind: 'lint',
    starts: /^cargo (?:\+\S+ )?clippy\b/,
    isConfigured: ({ has, text }) =>
      has('Cargo.toml') &&
      (has('clippy.toml', '.clippy.toml') ||
        /clippy/.test(['Cargo.toml', 'src/lib.rs', 'src/main.rs'].map(text).join())),
    line: (folder) => `cargo clippy ${cargoTargets(folder)}`,
    replaces: 'cargo-check',
  },
  cargoCheck,
  {
    name: 'go-vet',
    kind: 'lint',
    home: 'system',
    sources: /\.go$/,
    starts: /^go vet\b/,
    isConfigured: ({ has }) => has('go.mod'),
    line: () => 'go vet ./...',
  },
];

/** With those that run only as a step of the project's own command. */
const PROGRAMS: readonly Program[] = [
  ...CHECKERS,
  { starts: /^prettier /, ends: /Code style issues found/, onlyReads: isPlain },
  { starts: /^(?:ruff format|black) /, ends: /files? would be reformatted/ },
  { starts: /^(?:flake8|pylint|shellcheck)(?: |$)/, onlyReads: isPlain },
  { starts: /^(?:next lint|stylelint)(?: |$)/ },
];

export const programOf = (step: string): Program | undefined =>
  PROGRAMS.find(({ starts }) => starts.test(step));

/** A command may write unless each of its steps plainly can't. */
export const mayRewrite = (steps: readonly string[]): boolean =>
  !steps.every((step) => programOf(step)?.onlyReads?.(step) && !/\$(?!@)|[`>&|]/.test(step));

/** Why a command can't run, if the program that it begins with is not installed. */
export function lacking(line: string, env: Folder['env']): ProjectCommand['lacks'] {
  const [program = ''] = wordsIn(line);
  if (isOnPath(program, env)) return undefined;
  const fix = `Install it, or choose others with the entry's "tools".`;
  return { code: 'checker-unavailable', message: `${program} is not installed.`, fix };
}
