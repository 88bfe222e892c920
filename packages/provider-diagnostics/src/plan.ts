import { readText } from '@prebrief/kit/text';
import type { Checker } from './checker.js';
import { checkerJobs } from './checker-jobs.js';
import { commandJobs } from './checkers/command.js';
import { CHECKERS } from './checkers/index.js';
import type { Job, Limits, Scene } from './job.js';
import { chosenTools, type Options } from './options.js';
import { run } from './program.js';
import { workflowsIn } from './scripts.js';
import { typeJobs } from './typescript/jobs.js';

const NAMES_CLIPPY =
  /(?:^|[/\\])(?:Cargo\.toml|lib\.rs|main\.rs|Makefile|justfile|rust-toolchain.*|\.gitlab-ci\.yml|\.pre-commit-config\.yaml)$/;

/** The checkers that an entry may run. Clippy does all that `cargo check` does, so only one of the two is among them. */
export async function chosenCheckers(
  options: Options,
  root: string,
  files: readonly string[],
  limits: Limits,
): Promise<Checker[]> {
  const chosen = chosenTools(options);
  const usesClippy = async (): Promise<boolean> =>
    files.some((file) => file.endsWith('Cargo.toml')) &&
    (files.some((file) => file.endsWith('clippy.toml')) ||
      [...files.filter((file) => NAMES_CLIPPY.test(file)), ...workflowsIn(root)].some((file) =>
        readText(file).includes('clippy'),
      )) &&
    run({ tool: 'cargo', file: 'cargo', args: [] }, ['clippy', '--version'], root, limits).then(
      ({ exitCode }) => exitCode === 0,
      () => false,
    );
  const isClippy = options.tools.includes('clippy') || (chosen.includes('clippy') && (await usesClippy()));
  return CHECKERS.filter(({ name }) => chosen.includes(name) && name !== (isClippy ? 'cargo-check' : 'clippy'));
}

/** What to run for a tree's edits. */
export async function planJobs(scene: Scene): Promise<Job[]> {
  const checkers = await chosenCheckers(scene.options, scene.tree.root, scene.files, scene.limits);
  const jobs = await Promise.all([typeJobs(scene), ...checkers.map((checker) => checkerJobs(checker, scene))]);
  return [...jobs.flat(), ...commandJobs(scene)];
}
