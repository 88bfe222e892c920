import { type EditedTree, MAIN_AGENT } from '@prebrief/kit/edits';
import picomatch from 'picomatch';
import type { Imports } from './imports.js';
import type { Diagnostic, Job, Limits, Scene } from './job.js';
import { type Judge, type Judgement, stampOfEdits } from './judge.js';
import type { Options } from './options.js';
import { planJobs } from './plan.js';
import type { CompilerThreads } from './typescript/threads.js';

/** What all entries of a session share. */
export interface Shared {
  judge: Judge;
  imports: Imports;
  threads: CompilerThreads;
}

/** Whether an entry reports a finding. A rule may be named without its group: `noDebugger`, `no-debugger`. */
function filterOf({ severity, ignoreRules }: Options): (each: Diagnostic) => boolean {
  const isIgnored = picomatch(
    ignoreRules.map((rule) => rule.replace(/[^\w*]/g, '\\$&')),
    { bash: true },
  );
  return ({ severity: own, rule }) =>
    (own === 'error' || severity === 'warning') &&
    !(rule && [rule, rule.replace(/^.*[/:(]|\)$/g, '')].some((name) => isIgnored(name)));
}

const admits = ({ extensions }: Options, file: string): boolean =>
  extensions.length === 0 ||
  extensions.some((end) => file.toLowerCase().endsWith(end.toLowerCase().replace(/^\.?/, '.')));

/** The edited documents and pictures, which only the entry's own `command` may read. */
export const unrelatedIn = ({ edits }: EditedTree, options: Options): string[] =>
  edits
    .map(({ file }) => file)
    .filter((file) => /\.(?:md|markdown|rst|adoc|log|pdf|png|jpe?g|gif|webp|svg|ico)$/i.test(file))
    .filter((file) => !options.command || !admits(options, file));

/** One entry's checks during one turn. */
export class Review {
  readonly #plans = new Map<string, { stamp: string; jobs: Job[]; files: string[] }>();
  /** Stays set after a stop, so that what the wider run found is not taken for fixed by a narrower one. */
  #thorough = false;

  constructor(private readonly shared: Shared) {}

  /** What the tools say of the edits in a tree, as far as it concerns an agent. */
  async check(
    tree: EditedTree,
    agent: string,
    stopping: boolean,
    options: Options,
    limits: Limits,
  ): Promise<Judgement[]> {
    const edits = tree.edits.filter(({ file }) => admits(options, file));
    if (!edits.some(({ agents }) => agent === MAIN_AGENT || agents.has(agent))) return [];

    this.#thorough ||= stopping;
    const stamp = tree.earlierStamp + stampOfEdits(tree.edits);
    // At a stop the plan is made anew: an install or a build may have changed it.
    const last = stopping ? undefined : this.#plans.get(tree.root);
    const known = last?.stamp === stamp ? last : undefined;
    const files = known?.files ?? (await tree.files());
    const scene: Scene = { ...this.shared, tree, edits, files, options, limits, thorough: this.#thorough };
    const jobs = known?.jobs ?? (await planJobs(scene));
    if (!limits.signal.aborted) this.#plans.set(tree.root, { stamp, jobs, files });

    // Tools run side by side, and the jobs of one tool in turn: a monorepo may have dozens.
    const counts = filterOf(options);
    const byTool = await Promise.all(
      [...new Set(jobs.map(({ tool }) => tool))].map(async (tool) => {
        const judgements: Judgement[] = [];
        for (const job of jobs)
          if (job.tool === tool) judgements.push(await this.shared.judge.judge(job, scene, stopping, counts));
        return judgements;
      }),
    );
    return agent === MAIN_AGENT ? byTool.flat() : byTool.flat().map((each) => ownPart(each, tree, agent));
  }
}

/** Subagents that work side by side must not be blamed for one another. The main agent hears of all. */
function ownPart(judgement: Judgement, { edits }: EditedTree, agent: string): Judgement {
  const isAlone = judgement.job.edits.every(({ agents }) => agents.has(agent));
  const findings = judgement.findings.filter(
    (each) => isAlone || edits.find(({ file }) => file === each.file)?.agents.has(agent),
  );
  return { ...judgement, findings };
}
