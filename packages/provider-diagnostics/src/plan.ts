import { basename, dirname } from 'node:path';
import { portable } from '@prebrief/kit/paths';
import { throughShell } from '@prebrief/kit/process';
import { decodeText } from '@prebrief/kit/text';
import type { CompilerThreads } from './compiler-threads.js';
import type { Diagnostic, Edit, Job, Limits } from './job.js';
import { configuredAt, LINTERS, type Linter } from './linters.js';
import { findInMirror } from './mirror.js';
import { checkNatively, nativeProjects } from './native-compiler.js';
import { type Options, TOOLS } from './options.js';
import { installed, run, verdict } from './program.js';
import { configsAbove } from './projects.js';
import { readLines } from './reports.js';
import { readSarif } from './sarif.js';

export interface Setting {
  options: Options;
  /** The top of the working tree. */
  root: string;
  /** The project's folder in this working tree, where a `command` runs. */
  home: string;
  /** Lends its installed tools to a worktree that has none. */
  projectDir: string;
  threads: CompilerThreads;
}

const TYPED = /\.[cm]?[jt]sx?$|tsconfig[^/\\]*\.json$/;

export const chosenTools = ({ tools, command }: Options): readonly (typeof TOOLS)[number][] =>
  tools.length > 0 || command ? [...new Set(tools)] : TOOLS;

/** What to run for these edits. */
export function planJobs(all: readonly Edit[], setting: Setting): Job[] {
  const { options, root } = setting;
  const endings = options.extensions.map((ending) => ending.toLowerCase().replace(/^\.?/, '.'));
  const edits = all.filter(
    ({ file }) => endings.length === 0 || endings.some((end) => file.toLowerCase().endsWith(end)),
  );
  const jobs = chosenTools(options).flatMap((tool) => {
    if (tool === 'tsc') return typeJobs(edits, all, setting);
    const linter = LINTERS[tool];
    // The earlier text is linted by today's rules: turning a rule on introduces nothing.
    const sources = edits.filter(({ file }) => linter.files.test(file) && !linter.configs.includes(basename(file)));
    const named = options.tools.includes(tool) ? setting.home : undefined;
    const groups = groupBy(sources, (file) => configuredAt(linter, dirname(file), root) ?? named);
    return [...groups].map(([dir, group]) => lintJob(tool, linter, dir, group, setting));
  });
  return options.command && edits.length > 0 ? [...jobs, commandJob(edits, setting)] : jobs;
}

function groupBy(edits: readonly Edit[], keyOf: (file: string) => string | undefined): Map<string, Edit[]> {
  const groups = new Map<string, Edit[]>();
  for (const edit of edits) {
    const key = keyOf(edit.file);
    if (key) groups.set(key, [...(groups.get(key) ?? []), edit]);
  }
  return groups;
}

type Lint = (paths: string[], cwd: string, limits: Limits) => Promise<Diagnostic[]>;

/** A tool that is handed the changed files, and is believed about those alone. */
function filesJob(tool: string, root: string, dir: string, edits: readonly Edit[], lint: Lint): Job {
  const changed = new Set(edits.map(({ file }) => file));
  const find = async (side: 'before' | 'after', limits: Limits): Promise<Diagnostic[]> => {
    // The prefix keeps a name such as `--fix.js` from being read as an option.
    const paths = edits.flatMap((edit) => (edit[side] ? `./${portable(dir, edit.file)}` : []));
    if (paths.length === 0) return [];
    const lintIn = (cwd: string): Promise<Diagnostic[]> => lint(paths, cwd, limits);
    const found = await (side === 'after' ? lintIn(dir) : findInMirror(root, dir, edits, lintIn));
    return found.filter(({ file }) => changed.has(file));
  };
  return {
    tool,
    dir,
    edits,
    findNow: (limits) => find('after', limits),
    findBefore: (limits) => find('before', limits),
  };
}

function lintJob(
  tool: string,
  linter: Linter,
  dir: string,
  edits: readonly Edit[],
  { root, projectDir }: Setting,
): Job {
  return filesJob(tool, root, dir, edits, async (paths, cwd, limits) => {
    const output = await run(linter.program([dir, projectDir]), [...linter.args, ...paths], cwd, limits);
    return linter.ignoredAll?.(output) ? [] : verdict(tool, output, cwd, linter.read(output.stdout));
  });
}

function commandJob(edits: readonly Edit[], { options, root, home }: Setting): Job {
  const program = { tool: `\`${options.command}\``, ...throughShell(options.command) };
  return filesJob('command', root, home, edits, async (paths, cwd, limits) => {
    const output = await run(program, paths, cwd, limits);
    // SARIF may rightly hold only notes beside a failing exit code; SARIF that can't be read is no pass.
    const sarif = readSarif(output.stdout);
    if (sarif) return verdict(program.tool, { ...output, exitCode: 0 }, cwd, sarif);
    if (/"runs"\s*:\s*\[/.test(output.stdout)) return verdict(program.tool, output, cwd, undefined);
    return verdict(program.tool, output, cwd, readLines(`${output.stdout}\n${output.stderr}`));
  });
}

/** One job for each outermost tsconfig. All edits are undone for the comparison: any file can change a type. */
function typeJobs(edits: readonly Edit[], all: readonly Edit[], { root, projectDir, threads }: Setting): Job[] {
  const typed = edits.filter(({ file }) => TYPED.test(file));
  return [...groupBy(typed, (file) => configsAbove(file, root).at(-1))].map(([config, group]) => {
    const dir = dirname(config);
    const files = group.map(({ file }) => file);
    const find = async (undone: readonly Edit[], limits: Limits): Promise<Diagnostic[]> => {
      const tsc = installed('typescript', 'tsc', [dir, ...files.map((file) => dirname(file)), projectDir]);
      if (tsc.major < 7) {
        const overlay = new Map(undone.map(({ file, before }) => [file, before && decodeText(before)]));
        return threads.check(tsc.dir, { root, files, overlay }, limits);
      }
      const configs = await nativeProjects(tsc, files, root, limits);
      const checkIn = (cwd: string): Promise<Diagnostic[]> => checkNatively(tsc, configs, cwd, limits);
      return undone.length === 0 ? checkIn(root) : findInMirror(root, root, undone, checkIn);
    };
    return {
      tool: 'tsc',
      dir,
      edits: group,
      findNow: (limits) => find([], limits),
      findBefore: (limits) => find(all, limits),
    };
  });
}
