import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Finding } from '@prebrief/core';
import { ancestors } from '@prebrief/kit/paths';
import { shellWord, throughShell } from '@prebrief/kit/process';
import * as z from 'zod';
import { has } from '../paths.js';
import { parseCargo } from '../reports/cargo.js';
import { parseJson } from '../reports/report.js';
import { without } from '../script/commands.js';
import { makeRecipe } from '../script/makefile.js';
import { conclude, concludeUntouched, execute } from './execute.js';
import type { Job, Selection, Suite } from './runner.js';

const finding: Finding = {
  code: 'tests-runner-missing',
  message: 'cargo was not found.',
  fix: 'Install Rust, or add its folder to PATH.',
};
const member = z.object({
  name: z.string(),
  manifest_path: z.string(),
  dependencies: z.array(z.object({ path: z.string().optional() })),
});
const metadata = z.object({ packages: z.array(member), target_directory: z.string() });

/** The members that hold the changed files, and those that depend on them. None means all. */
function relatedMembers(members: readonly z.output<typeof member>[], selection: Selection): string[] {
  const dirs = new Map(members.map((each) => [dirname(each.manifest_path), each]));
  const owners =
    selection === 'all' ? [undefined] : selection.map((file) => ancestors(dirname(file)).find((dir) => dirs.has(dir)));
  const reached = new Set(owners);
  for (const dir of reached) {
    for (const [other, { dependencies }] of dirs) if (dependencies.some(({ path }) => path === dir)) reached.add(other);
  }
  return reached.has(undefined) ? [] : [...dirs].flatMap(([dir, { name }]) => (reached.has(dir) ? name : []));
}

/** A copy builds into a folder of its own, which starts with the dependencies that the tree has built. */
async function targetFor({ copy }: Job, target: string): Promise<string> {
  const isBuilt = (path: string): boolean => !/^(?:incremental|examples|release|doc|package)$/.test(basename(path));
  return copy ? copy.cacheFrom(copy.inTree(target), isBuilt) : target;
}

/** `dir` is the root of a workspace, or a package that is in none. */
export function cargoSuite(dir: string): Suite {
  return {
    runner: 'cargo test',
    dir,
    language: 'Rust',
    // Cargo's own build folder is used where it is there already; nothing else may appear or change in the tree.
    writes: (edited) =>
      !has(dir, 'Cargo.lock') ||
      !existsSync(join(dir, 'target')) ||
      edited.some((file) => basename(file) === 'Cargo.toml'),
    lacks: async (limits) => ((await execute(limits, dir, ['cargo', '--version'])).started ? undefined : finding),
    async run(job) {
      const recipe = await makeRecipe(dir, ['cargo', 'test'], job);
      if ('fix' in recipe) return { kind: 'unable', finding: recipe };
      const { env, args } = recipe;
      const listed = await execute(job, dir, ['cargo', 'metadata', '--no-deps', '--format-version=1'], env);
      if (!listed.started) return { kind: 'unable', finding };
      const workspace = parseJson(metadata, listed.stdout);
      if (!workspace) return conclude(listed);

      const own = without(args, /^(?:-[qv]+|--(?:quiet|verbose|no-fail-fast|no-?capture))$/, /^--color$/).map(
        ({ value }) => value,
      );
      const members = relatedMembers(workspace.packages, job.selection);
      const choice = members.length > 0 ? members.flatMap((name) => ['--package', name]) : ['--workspace'];
      const hasChosen = own.some((word) => /^(?:-p|--(?:package|workspace|all)(?:=|$))/.test(word));
      const words = job.isUntouched
        ? args.map(({ value }) => value)
        : ['--no-fail-fast', '--color=never', ...(hasChosen ? [] : choice), ...own];
      const line = throughShell('exec cargo test "$@" 2>&1', words);
      const more = {
        ...env,
        CARGO_TARGET_DIR: await targetFor(job, workspace.target_directory),
        CARGO_TERM_QUIET: 'false',
        INSTA_UPDATE: 'no',
      };
      const command = ['cargo test', ...words.map(shellWord)].join(' ');
      const ran = { ...(await execute(job, dir, [line.file, ...line.args], more)), command };
      return job.isUntouched ? concludeUntouched(ran) : conclude(ran, parseCargo(ran.stdout));
    },
  };
}
