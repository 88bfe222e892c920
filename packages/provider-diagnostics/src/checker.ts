import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { EditedTree } from '@prebrief/kit/edits';
import { ancestors } from '@prebrief/kit/paths';
import { readText } from '@prebrief/kit/text';
import type { Arguments, Syntax } from './arguments.js';
import type { Diagnostic, Job, Limits, Place, Report } from './job.js';
import type { ToolName } from './options.js';
import type { Output, Program } from './program.js';
import { type Invocation, invocationsIn } from './scripts.js';

export type Roots = Pick<EditedTree, 'root' | 'mainRoot'>;

/** One run of a checker. `targets` are the files to lint; for a whole project, what its script names. */
export interface Run extends Arguments {
  /** The words with which the project's script starts it, such as `biome check`. Empty without a script. */
  started: string;
  /** Where it runs, as a path of the tree. */
  dir: string;
  /** The edited files that it answers for, as paths of the tree. */
  edited: readonly string[];
  place: Place;
  tree: Roots;
  /** Starts the program in `dir` of a place, by default this run's. */
  exec(args: readonly string[], how?: { env?: Limits['env']; place?: Place }): Promise<Output>;
  /** What a reader made of the output, with the tree's paths. Throws if that is no report. */
  read(output: Output, found: Diagnostic[] | undefined): Diagnostic[];
}

/** All that is known of one tool. */
export interface Checker extends Syntax {
  name: ToolName;
  kinds: Job['kinds'];
  /** The files that it may know. Its own configuration decides in the end. */
  sources: RegExp;
  /** Files that it seldom knows, which therefore wait for a stop. */
  rareSources?: RegExp;
  /** Names of its configuration files. */
  configs: readonly string[];
  /** By the name of a shared file, the text in it that shows that the project uses the tool. */
  mentions?: Readonly<Record<string, RegExp>>;
  /** Names of further files that change its verdict. */
  settings?: readonly string[];
  /** Where an edit can cause a finding. With `project`, the tool runs whole. */
  reach: 'file' | 'importers' | 'project';
  /** Matches the words that start it in a script. */
  starts: RegExp;
  /** Where it runs without a script, if that is not the folder of the nearest configuration. */
  rootOf?(configured: string, root: string): string | undefined;
  /** What to name on the command line so that a file under a folder target is treated as in a whole run. */
  select?(file: string, flags: readonly string[], cwd: string, env: Limits['env']): string | undefined;
  program(dir: string, tree: Roots, env: Limits['env']): Program;
  check(run: Run): Promise<Report>;
}

/** The nearest folder, from `dir` up to `root`, that has the tool's configuration, or else mentions it. */
export function configuredAt(
  { configs, mentions = {}, rootOf }: Checker,
  dir: string,
  root: string,
): string | undefined {
  const folders = ancestors(dir, root);
  const found =
    folders.find((folder) => configs.some((name) => existsSync(join(folder, name)))) ??
    folders.find((folder) => Object.entries(mentions).some(([name, text]) => text.test(readText(join(folder, name)))));
  return found && rootOf ? rootOf(found, root) : found;
}

/** How the scripts of a folder start a tool. */
export const scriptedAt = ({ starts }: Pick<Checker, 'starts'>, dir: string): Invocation[] =>
  invocationsIn(dir).filter(({ words }) => starts.test(words.join(' ')));
