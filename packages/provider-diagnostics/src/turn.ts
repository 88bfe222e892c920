import { join, relative } from 'node:path';
import type { ProviderContext, ProviderEvent, ProviderResult } from '@prebrief/core';
import { openRepository, type Repository } from '@prebrief/kit/git';
import { isInside, realPath } from '@prebrief/kit/paths';
import { Baseline } from './baseline.js';
import type { CompilerThreads } from './compiler-threads.js';
import { feedbackOn, recovery, type Told } from './feedback.js';
import type { Options } from './options.js';
import { type Introduced, type Verdict, Workspace } from './workspace.js';

type Context = ProviderContext<Options>;

interface Tree {
  root: string;
  /** Where the project's folder is in it. */
  home: string;
  repository?: Repository;
}

const MAIN = '';
/** Kept from the deadline, to say which tool was late. */
const RESERVE_MS = 1000;

/** From one prompt of the user's to the next. What was wrong before the prompt is old, whoever wrote it. */
export class Turn {
  readonly #threads: CompilerThreads;
  readonly #workspaces = new Map<string, Promise<Workspace>>();
  /** The agent that last wrote each file. */
  readonly #writers = new Map<string, string>();
  /** By agent and working tree, because leaving a worktree fixes nothing. */
  readonly #told = new Map<string, Told>();

  constructor(threads: CompilerThreads) {
    this.#threads = threads;
  }

  async handle(context: Context): Promise<ProviderResult> {
    const { event, env, signal, deadline } = context;
    const agent = event.agent?.id ?? MAIN;
    const stopping = event.name === 'Stop' || event.name === 'SubagentStop';
    const limits = { env, signal, deadline: deadline - Math.min(RESERVE_MS, (deadline - Date.now()) / 5) };
    const trees = await treesOf(context);
    const written = writtenFiles(event);

    const verdicts: Verdict[] = [];
    for (const tree of trees) {
      const files = written.filter((file) => trees.find(({ root }) => isInside(root, file)) === tree);
      const workspace = await this.#workspaceOf(tree, context, event.name === 'PostToolUse' ? files : []);
      for (const file of files) {
        if (event.name === 'PreToolUse') workspace.baseline.beforeWrite(file);
        else workspace.baseline.afterWrite(file);
        this.#writers.set(file, agent);
      }
      if (!this.#hasWritten(agent)) continue;
      if (stopping || event.name === 'PostToolUse') await workspace.check(tree.repository, limits, stopping);
      verdicts.push(workspace.verdict);
    }
    return this.#answer(verdicts, agent, `${agent} ${trees[0]?.root}`, stopping, context);
  }

  #answer(
    verdicts: readonly Verdict[],
    agent: string,
    listener: string,
    stopping: boolean,
    { projectDir, budget }: Context,
  ): ProviderResult {
    const findings = verdicts.flatMap((each) => each.findings).filter((each) => this.#concerns(agent, each));
    const problems = verdicts.flatMap((each) => each.problems);
    const notes = verdicts.flatMap((each) => each.notes);
    const before = this.#told.get(listener) ?? new Map();
    const told = feedbackOn(findings, realPath(projectDir), budget, before);
    // A check that was not made is no recovery.
    if (told.size === 0 && problems.length > 0) return { problems, notes };
    this.#told.set(listener, told);
    if (told.size === 0) return { blocks: before.size > 0 ? [recovery(stopping)] : [], notes };
    // One tool's failure must not cost what the others found.
    const warnings = problems.map(({ message }) => ({ message }));
    return { decision: 'continue_with_feedback', blocks: [...told.values()], problems: warnings, notes };
  }

  #hasWritten(agent: string): boolean {
    return agent === MAIN || [...this.#writers.values()].includes(agent);
  }

  /** Subagents that work side by side must not be sent into one another's files. */
  #concerns(agent: string, { file }: Introduced): boolean {
    return agent === MAIN || (this.#writers.get(file) ?? agent) === agent;
  }

  #workspaceOf(
    { root, home, repository }: Tree,
    { options, projectDir }: Context,
    edited: readonly string[],
  ): Promise<Workspace> {
    const known = this.#workspaces.get(root);
    if (known) return known;
    const setting = { options, root, home, projectDir, threads: this.#threads };
    const workspace = Baseline.take(repository, edited).then((baseline) => new Workspace(baseline, setting));
    this.#workspaces.set(root, workspace);
    workspace.catch(() => this.#workspaces.delete(root));
    return workspace;
  }
}

function writtenFiles(event: ProviderEvent): string[] {
  const calls = event.name === 'PostToolUse' ? event.tools : event.name === 'PreToolUse' ? [event.tool] : [];
  return calls.flatMap(({ kind, files }) => (kind === 'write' ? files.map(realPath) : []));
}

/**
 * The working trees that are checked, innermost first: the project's, and the agent's if it is a worktree of the
 * project or lies in it. Any other repository's linter configuration is code that nobody has trusted.
 */
async function treesOf(context: Context): Promise<Tree[]> {
  const projectDir = realPath(context.projectDir);
  const [own, current] = [await openRepository({ ...context, cwd: projectDir }), await openRepository(context)];
  const project = { root: own?.root ?? projectDir, home: projectDir, repository: own };
  if (!current || current.root === project.root) return [project];
  const { root, commonDir } = current;
  if (commonDir === own?.commonDir) {
    const worktree = { root, home: join(root, relative(project.root, projectDir)), repository: current };
    return context.event.agent ? [worktree] : [worktree, project];
  }
  return isInside(project.root, root) ? [{ root, home: root, repository: current }, project] : [project];
}
