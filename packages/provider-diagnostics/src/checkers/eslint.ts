import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ancestors } from '@prebrief/kit/paths';
import { valuesOf } from '../arguments.js';
import type { Checker } from '../checker.js';
import { SCRIPT } from '../imports.js';
import type { Diagnostic } from '../job.js';
import { nodeProgram } from '../program.js';
import { readEslint } from '../reports.js';

const FLAT = ['js', 'mjs', 'cjs', 'ts', 'mts', 'cts'].map((ending) => `eslint.config.${ending}`);
const SUPPRESSIONS = 'eslint-suppressions.json';

const isFlat = (dir: string): boolean =>
  ancestors(dir).some((each) => FLAT.some((name) => existsSync(join(each, name))));

export const eslint: Checker = {
  name: 'eslint',
  kinds: ['lint'],
  sources: SCRIPT,
  rareSources: /\.(?:json[c5]?|mdx?|ya?ml|toml|css|html|graphql)$/,
  configs: [...FLAT, ...['', '.js', '.cjs', '.json', '.yaml', '.yml'].map((ending) => `.eslintrc${ending}`)],
  mentions: { 'package.json': /"eslintConfig"\s*:/ },
  settings: ['.eslintignore', SUPPRESSIONS],
  reach: 'importers',
  starts: /^eslint(?= |$)(?!.* --(?:init|print-config|inspect-config|stdin))/,
  valued:
    /^(?:-[cfo]|--(?:config|format|output-file|ext|ignore-pat(?:h|tern)|rule|rulesdir|parser|parser-options|plugin|resolve-plugins-relative-to|(?:cache|suppressions)-location|cache-(?:file|strategy)|fix-type|suppress-rule|max-warnings))$/,
  dropped: /^(?:-[fo]|--(?:fix.*|cache.*|format|output-file|color|suppress-.*|prune-suppressions))$/,
  // Only the .eslintignore of the folder that ESLint starts in counts.
  rootOf: (dir, root) =>
    (isFlat(dir) ? undefined : ancestors(dir, root).find((each) => existsSync(join(each, '.eslintignore')))) ?? dir,
  // With .eslintrc, a named file is linted whatever its ending. In a folder, `--ext` or else `overrides` decide.
  select(file, flags, cwd, env) {
    const isLegacy = !isFlat(cwd) && !valuesOf(flags, /^(?:-c|--config)$/).some((name) => /eslint\.config/.test(name));
    if (!isLegacy && env.ESLINT_USE_FLAT_CONFIG !== 'false') return file;
    const endings = valuesOf(flags, /^--ext$/).flatMap((list) => list.split(','));
    if (endings.length > 0) return endings.some((end) => file.endsWith(end.replace(/^\.?/, '.'))) ? file : undefined;
    return file.endsWith('.js') ? file : SCRIPT.test(file) ? dirname(file) : undefined;
  },
  program: (dir, _, env) => nodeProgram('eslint', 'eslint', dir, env),
  async check({ flags, targets, exec, read }) {
    const paths = targets.length > 0 ? targets : ['.'];
    const output = await exec([...flags, '--format', 'json', '--no-error-on-unmatched-pattern', ...paths]);
    const found = readEslint(output.stdout);
    const outdated: Diagnostic = {
      file: valuesOf(flags, /^--suppressions-location$/)[0] ?? SUPPRESSIONS,
      line: 1,
      severity: 'error',
      rule: 'unused-suppressions',
      message: 'There are suppressions left that do not occur anymore.',
      fix: 'eslint --prune-suppressions',
    };
    if (output.stderr.includes(outdated.message)) found?.push(outdated);
    // The warning about an ignored file counts towards `--max-warnings`.
    const ignored = output.stdout.match(/"message":"File ignored /g)?.length ?? 0;
    const judged = ignored > 0 && output.exitCode === 1 ? { ...output, exitCode: 0 } : output;
    // With `--quiet`, a clean file is not listed either.
    const idle = !flags.includes('--quiet') && ignored === (output.stdout.match(/"filePath":/g)?.length ?? 0);
    return { found: read(judged, found), idle };
  },
};
