import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';
import { bytesOf, contentsOf, linesOf } from './contents.js';
import { installed, type Output, type Program } from './program.js';
import { type ReportReader, readBiome, readEslint, readOxlint, readRuff } from './reports.js';

export interface Linter {
  /** The files that it may know. Its own configuration decides in the end. */
  files: RegExp;
  /** Names of its configuration files. */
  configs: readonly string[];
  /** A line in a shared file that also shows that the project uses it. */
  mention?: { file: string; line: RegExp };
  /** Finds the project's own copy, from the first of `dirs` that has one. */
  program(dirs: readonly string[]): Program;
  args: readonly string[];
  read: ReportReader;
  /** Whether a failing exit only means that all files are ignored. */
  ignoredAll?(output: Output): boolean;
}

const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro)$/;

export const LINTERS: Record<'eslint' | 'biome' | 'oxlint' | 'ruff', Linter> = {
  eslint: {
    files: SCRIPT,
    configs: [
      ...['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'].map((ending) => `eslint.config.${ending}`),
      ...['', '.js', '.cjs', '.json', '.yaml', '.yml'].map((ending) => `.eslintrc${ending}`),
    ],
    mention: { file: 'package.json', line: /"eslintConfig"\s*:/ },
    program: (dirs) => installed('eslint', 'eslint', dirs),
    args: ['--format', 'json', '--no-error-on-unmatched-pattern'],
    read: readEslint,
  },
  biome: {
    files: /\.([cm]?[jt]sx?|vue|svelte|astro|jsonc?|css|graphql|gql)$/,
    configs: ['biome.json', 'biome.jsonc', '.biome.json', '.biome.jsonc'],
    program: (dirs) => installed('@biomejs/biome', 'biome', dirs),
    args: ['lint', '--reporter=github', '--max-diagnostics=none', '--no-errors-on-unmatched', '--colors=off'],
    read: readBiome,
  },
  oxlint: {
    files: SCRIPT,
    configs: ['.oxlintrc.json', '.oxlintrc.jsonc', 'oxlint.config.ts', 'oxlint.config.mts'],
    mention: { file: 'package.json', line: /"oxlint"\s*:/ },
    program: (dirs) => installed('oxlint', 'oxlint', dirs),
    args: ['--format', 'json'],
    read: readOxlint,
    ignoredAll: ({ stdout }) => /"number_of_files": *0\b/.test(stdout),
  },
  ruff: {
    files: /\.pyi?$/,
    configs: ['ruff.toml', '.ruff.toml'],
    mention: { file: 'pyproject.toml', line: /^\[\s*tool\.ruff\b/ },
    program: (dirs) => {
      const binary = process.platform === 'win32' ? join('Scripts', 'ruff.exe') : join('bin', 'ruff');
      const own = dirs
        .flatMap((dir) => ancestors(dir))
        .flatMap((dir) => ['.venv', 'venv'].map((venv) => join(dir, venv, binary)));
      return { tool: 'ruff', file: own.find((file) => existsSync(file)) ?? 'ruff', args: [] };
    },
    // A project can turn on fixing in its configuration, and a check must not write.
    args: ['check', '--output-format', 'json', '--no-fix', '--no-fix-only', '--no-cache', '--force-exclude'],
    read: readRuff,
  },
};

/** The nearest folder, from `dir` up to `root`, that has the linter's configuration, or else mentions it. */
export function configuredAt({ configs, mention }: Linter, dir: string, root: string): string | undefined {
  const folders = ancestors(dir, root);
  const mentions = (folder: string): boolean =>
    !!mention && linesOf(bytesOf(contentsOf(join(folder, mention.file)))).some((line) => mention.line.test(line));
  return folders.find((folder) => configs.some((name) => existsSync(join(folder, name)))) ?? folders.find(mentions);
}
