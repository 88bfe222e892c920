import { appendFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { worktreesBelow } from '@prebrief/kit/git';
import { stampOf } from '@prebrief/kit/paths';
import { shellWord } from '@prebrief/kit/process';
import { readText } from '@prebrief/kit/text';
import { globSync } from 'tinyglobby';
import { isOutside, pathArgument } from '../paths.js';
import { parseTap } from '../reports/tap.js';
import { type Word, without } from '../script/commands.js';
import { isScript } from '../selection/javascript.js';
import { execute, type Ran } from './execute.js';
import type { Call, ScriptRunner } from './script-runner.js';

/** Where `node --test` looks by itself. */
const USUAL_TESTS = ['**/test/**', '**/{test,test-*,*[._-]test}.*'];
const WITH_VALUE =
  /^(?:-[rC]|--(?:import|require|(?:experimental-)?loader|conditions|env-file(?:-if-exists)?|disable-warning|tsconfig|test-(?:coverage-\w+|concurrency|timeout|(?:name|skip)-pattern|isolation|global-setup|shard)))$/;
const ALONE =
  /^--(?:test(?:-only|-force-exit)?|experimental-(?:(?:strip|transform)-types|(?:vm|test)-module\w*(?:-mocks)?|test-(?:coverage|snapshots))|no-[\w-]+|enable-source-maps|expose-gc|trace-\w+)$/;
const FIRST_WITH_GLOBS = 21;
const RAN = 'node-files.txt';
const PROBE = '[process.versions.node, process.features.typescript].join(" ")';

/** By folder, for all runs of one check: a version manager may give each folder its own Node. */
const probes = new WeakMap<Call['job']['tree'], Map<string, Ran>>();

function findTests(dir: string, patterns: readonly string[]): string[] {
  const literal = patterns.filter((pattern) => stampOf(resolve(dir, pattern)));
  const found = globSync(
    patterns.filter((pattern) => !literal.includes(pattern)),
    { cwd: dir, ignore: ['**/node_modules'] },
  );
  return [...literal, ...found].filter(isScript).map((file) => resolve(dir, file));
}

/** The files that use `node:test`, among those that `node --test` would find. */
export const nodeTestsIn = (dir: string): string[] =>
  findTests(dir, USUAL_TESTS).filter((file) => /['"]node:test['"]/.test(readText(file)));

/** The tests that the call would run. Nothing where a word could be a flag's value as well as a test. */
async function testsOf(
  { program, dir, job }: Call,
  args: readonly Word[],
): Promise<{ flags: Word[]; tests: string[]; major: number } | undefined> {
  const isPattern = ({ value }: Word, at: number): boolean =>
    !value.startsWith('-') && !WITH_VALUE.test(args[at - 1]?.value ?? '');
  const isUnsure = (word: Word, at: number): boolean =>
    isPattern(word, at) &&
    (/[$`]/.test(word.text) || (/^-[^=]*$/.test(args[at - 1]?.value ?? '') && !ALONE.test(args[at - 1]?.value ?? '')));
  if (args.some(isUnsure)) return undefined;
  const asked = probes.get(job.tree) ?? new Map<string, Ran>();
  const home = job.copy?.inTree(dir) ?? dir;
  const probe = asked.get(home) ?? (await execute(job, dir, ['node', '-p', PROBE]));
  if (probe.exitCode === 0) probes.set(job.tree, asked.set(home, probe));
  const major = Number.parseInt(probe.stdout, 10);
  const patterns = args.filter(isPattern);
  const found: string[] = [];
  for (const { text, value } of patterns) {
    // Unquoted, it is the shell's, to which `**` is one folder deep.
    const byShell = text === value ? findTests(dir, [value.replaceAll('**', '*')]) : [];
    found.push(...(byShell.length > 0 ? byShell : findTests(dir, [value])));
  }
  const readsTypes =
    /strip|transform/.test(probe.stdout) ||
    (major >= FIRST_WITH_GLOBS && (program === 'tsx' || args.some(({ value }) => value.endsWith('-types'))));
  const usual = patterns.length > 0 ? [] : findTests(dir, USUAL_TESTS);
  const tests = [...found, ...usual.filter((file) => readsTypes || /\.[cm]?js$/.test(file))];
  return { flags: args.filter((word) => !patterns.includes(word)), tests, major };
}

export const nodeTest: ScriptRunner = {
  name: 'node --test',
  isCalledBy: (program, args) => /^(?:node|tsx)$/.test(program) && args.includes('--test'),
  async argumentsFor(call) {
    const { dir, job, needsCoverage, scratch } = call;
    const [alone, withValue] = needsCoverage
      ? [/^--(?:watch|test-update-snapshots)$/, undefined]
      : [/^--(?:watch|test-update-snapshots|experimental-test-coverage)$/, /^--test-(?:reporter[\w-]*|coverage-\w+)$/];
    const args = without(call.args, alone, withValue);
    const reporter = ['--test-reporter=tap', '--test-reporter-destination=stdout'];
    const worktrees = worktreesBelow(dir);
    const known = job.selection === 'all' && worktrees.length === 0 ? undefined : await testsOf(call, args);
    if (!known) return [...reporter, ...args.map(({ text }) => text)];
    const chosen = new Set(job.selection === 'all' ? known.tests : job.selection);
    const files = known.tests.filter((file) => chosen.has(file) && isOutside(worktrees, file));
    if (files.length === 0) return undefined;
    appendFileSync(join(scratch, RAN), files.map((file) => `${file}\n`).join(''));
    const literally = (path: string): string =>
      known.major < FIRST_WITH_GLOBS ? path : path.replace(/[[*?(]/g, '[$&]');
    return [
      ...reporter,
      ...known.flags.map(({ text }) => text),
      ...files.map((file) => shellWord(literally(pathArgument(dir, file)))),
    ];
  },
  read({ stdout }, scratch) {
    const [report, files] = [parseTap(stdout), readText(join(scratch, RAN)).split('\n').filter(Boolean)];
    return report ? [{ ...report, files: files.length > 0 ? files : undefined }] : [];
  },
};
