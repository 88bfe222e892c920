// GitHub's records of a commit's CI, and which of them count.

import type { GitHub } from '@prebrief/github';
import * as z from 'zod';
import { optionalText, type Repo, readList } from './api.js';

const runSchema = z.object({
  id: z.int(),
  status: optionalText,
  conclusion: optionalText,
  html_url: optionalText,
});
/** A job of GitHub Actions is a check run too, with the same id. */
const checkRunSchema = runSchema.extend({
  name: z.string(),
  completed_at: optionalText,
  output: z.object({ title: optionalText, annotations_count: z.int() }).optional(),
  check_suite: z.object({ id: z.int() }).nullish(),
  app: z.object({ slug: optionalText }).nullish(),
});
const workflowRunSchema = runSchema.extend({
  name: optionalText,
  path: optionalText,
  workflow_id: z.int(),
  event: z.string(),
  check_suite_id: z.int().optional(),
});
type Run = z.output<typeof runSchema>;
type CheckRun = z.output<typeof checkRunSchema>;
type WorkflowRun = z.output<typeof workflowRunSchema>;

const isJob = ({ app }: CheckRun): boolean => app?.slug === 'github-actions';

/** These start a workflow on the default branch's last commit, whatever that commit changed. */
const UNRELATED_EVENT =
  /^(?:schedule|issue|discussion|watch|fork|label|milestone|repository_dispatch|workflow_run)/;

/** Dependabot's search for updates has the event `dynamic`, but so has CodeQL, which does count. */
const isAboutCommit = ({ event, path }: WorkflowRun): boolean =>
  !UNRELATED_EVENT.test(event) && !path?.startsWith('dynamic/dependabot/');

// How much a run tells about its commit, from least to most.
const SKIPPED = 0;
const CANCELLED = 1;
const RAN = 2;

function weightOf({ conclusion }: Run): number {
  if (conclusion === 'skipped') return SKIPPED;
  return conclusion === 'cancelled' ? CANCELLED : RAN;
}

/** The runs that say something about the commit that no other run says better. */
function tellingWorkflowRuns(all: readonly WorkflowRun[]): WorkflowRun[] {
  function supersedes(other: WorkflowRun, run: WorkflowRun): boolean {
    if (other.workflow_id !== run.workflow_id) return false;
    // A push and its pull request often start one workflow twice, and one run cancels the other.
    if (other.event !== run.event) return weightOf(run) === CANCELLED && weightOf(other) === RAN;
    return (weightOf(other) - weightOf(run) || other.id - run.id) > 0;
  }
  const runs = all.filter(isAboutCommit);
  return runs.filter((run) => !runs.some((other) => supersedes(other, run)));
}

/** The newest check run of each app and name. */
function latestCheckRuns(runs: readonly CheckRun[]): CheckRun[] {
  function supersedes(other: CheckRun, run: CheckRun): boolean {
    if (other.id <= run.id || other.name !== run.name || other.app?.slug !== run.app?.slug)
      return false;
    // Jobs of the same name in two suites may belong to two workflows, and then both count.
    const mayBeAnotherWorkflow = isJob(run) && other.check_suite?.id !== run.check_suite?.id;
    return !mayBeAnotherWorkflow || run.conclusion === 'cancelled';
  }
  return runs.filter((run) => !runs.some((other) => supersedes(other, run)));
}

export const STATES = ['failing', 'pending', 'waiting', 'cancelled', 'passed', 'skipped'] as const;

/** A check run, a commit status, or a workflow run that has no job to speak for it. */
export interface Check {
  name: string;
  /** One that is `waiting` needs a person's approval. */
  state: (typeof STATES)[number];
  /** GitHub's own word, such as `timed_out`. */
  conclusion: string;
  url?: string | null;
  title?: string | null;
  workflow?: string | null;
  /** The check run, if it is one. */
  run?: CheckRun;
  /** It is a job of GitHub Actions, and so has steps and a log. */
  isJob?: boolean;
}

export interface Checks {
  sha: string;
  all: Check[];
  /** A fine-grained token can't read check runs, and needs a permission for commit statuses. */
  isIncomplete: boolean;
}

export const inState = ({ all }: Pick<Checks, 'all'>, state: Check['state']): Check[] =>
  all.filter((check) => check.state === state);

const statusSchema = z.object({
  context: z.string(),
  state: z.string(),
  description: optionalText,
  target_url: optionalText,
});
const annotationSchema = z.object({
  path: z.string(),
  start_line: z.int(),
  annotation_level: optionalText,
  message: optionalText,
});
export type Annotation = z.output<typeof annotationSchema>;

const checkRunsPage = z
  .object({ check_runs: z.array(checkRunSchema) })
  .transform((page) => page.check_runs);
const workflowRunsPage = z
  .object({ workflow_runs: z.array(workflowRunSchema) })
  .transform((page) => page.workflow_runs);
const jobsPage = z.object({ jobs: z.array(checkRunSchema) }).transform((page) => page.jobs);
const statusesPage = z
  .object({ statuses: z.array(statusSchema) })
  .transform((page) => page.statuses);

/** Each of these costs a request. */
const MOST_WORKFLOWS = 20;
const MOST_CANCELLED = 5;

function stateOf(conclusion: string): Check['state'] {
  if (conclusion === 'success') return 'passed';
  if (conclusion === 'pending' || conclusion === 'cancelled') return conclusion;
  if (conclusion === 'waiting' || conclusion === 'action_required') return 'waiting';
  return ['neutral', 'skipped', 'stale'].includes(conclusion) ? 'skipped' : 'failing';
}

function checkOf(run: Run, name: string): Check {
  const conclusion = run.conclusion ?? (run.status === 'waiting' ? run.status : 'pending');
  return { name, state: stateOf(conclusion), conclusion, url: run.html_url };
}

const checksOfRuns = (runs: readonly CheckRun[]): Check[] =>
  latestCheckRuns(runs).map((run) => ({
    ...checkOf(run, run.name),
    run,
    isJob: isJob(run),
    title: run.output?.title,
  }));

/**
 * A workflow run is a check of its own where its jobs don't show its state. It has no jobs while it
 * awaits approval or if its file is invalid, and it gets later jobs only as earlier ones end.
 */
function checksOfWorkflow(run: WorkflowRun, jobs: readonly CheckRun[]): Check[] {
  const checks = checksOfRuns(jobs).map((job) => ({ ...job, workflow: run.name, isJob: true }));
  const whole = checkOf(run, run.name ?? `workflow ${run.workflow_id}`);
  const isShown = checks.some(
    ({ state }) =>
      !['pending', 'waiting', 'failing'].includes(whole.state) ||
      state === whole.state ||
      // A job that runs out of time is cancelled, and makes its run fail.
      (state === 'cancelled' && whole.state === 'failing'),
  );
  return isShown ? checks : [...checks, whole];
}

export async function fetchChecks(github: GitHub, repo: Repo, sha: string): Promise<Checks> {
  const [checkRuns, workflowRuns = [], statuses] = await Promise.all([
    readList(github, checkRunsPage, (rest, paging) =>
      rest.checks.listForRef({ ...repo, ref: sha, ...paging }),
    ),
    readList(github, workflowRunsPage, (rest, paging) =>
      rest.actions.listWorkflowRunsForRepo({ ...repo, head_sha: sha, ...paging }),
    ),
    readList(github, statusesPage, (rest, paging) =>
      rest.repos.getCombinedStatusForRef({ ...repo, ref: sha, ...paging }),
    ),
  ]);
  const isPartOf = (job: CheckRun, run: WorkflowRun): boolean =>
    run.check_suite_id !== undefined && job.check_suite?.id === run.check_suite_id;
  const outsideWorkflows = checkRuns?.filter(
    (job) => !workflowRuns.some((run) => isPartOf(job, run)),
  );
  const all = checksOfRuns(outsideWorkflows ?? []);
  for (const [index, run] of tellingWorkflowRuns(workflowRuns).entries()) {
    let jobs = checkRuns?.filter((job) => isPartOf(job, run));
    if (index < MOST_WORKFLOWS) {
      jobs ??= await readList(github, jobsPage, (rest, paging) =>
        rest.actions.listJobsForWorkflowRun({ ...repo, run_id: run.id, ...paging }),
      );
    }
    all.push(...checksOfWorkflow(run, jobs ?? []));
  }
  for (const check of inState({ all }, 'cancelled').slice(0, MOST_CANCELLED)) {
    // Only an annotation tells a job that ran out of time from one that was cancelled.
    const annotations = await fetchAnnotations(github, repo, check);
    if (annotations.some(({ message }) => message?.includes('exceeded the maximum execution time')))
      Object.assign(check, { state: 'failing', conclusion: 'timed_out' });
  }
  for (const { context: name, state, target_url: url, description: title } of statuses ?? [])
    all.push({ name, state: stateOf(state), conclusion: state, url, title });
  // GitHub's order changes as checks finish, which must not count as news.
  all.sort((a, b) => a.name.localeCompare(b.name) || (a.run?.id ?? 0) - (b.run?.id ?? 0));
  return { sha, all, isIncomplete: !checkRuns || !statuses };
}

export async function fetchAnnotations(
  github: GitHub,
  repo: Repo,
  { run }: Check,
): Promise<Annotation[]> {
  if (!run?.output?.annotations_count) return [];
  const annotations = await readList(github, z.array(annotationSchema), (rest, paging) =>
    rest.checks.listAnnotations({ ...repo, check_run_id: run.id, ...paging }),
  );
  return annotations ?? [];
}
