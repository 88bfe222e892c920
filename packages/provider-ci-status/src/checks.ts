import type { GitHub } from '@prebrief/github';
import { failureIn } from '@prebrief/kit/http';
import * as z from 'zod';
import { allPages } from './pages.js';

/** A check run or a commit status. */
export interface Check {
  name: string;
  state: 'failing' | 'pending' | 'passed' | 'skipped';
  /** GitHub's own word, such as `timed_out`. */
  conclusion: string;
  url?: string | null;
  title?: string | null;
  annotations: Annotation[];
  annotationCount: number;
}

export interface Checks {
  sha: string;
  all: Check[];
  /** Some tokens may read commit statuses but not check runs, or the reverse. */
  incomplete: boolean;
}

type Repo = { owner: string; repo: string };

export const commitSchema = z.string().regex(/^[\da-f]{40,64}$/);
const annotationSchema = z.object({
  path: z.string(),
  start_line: z.int(),
  annotation_level: z.string().nullable(),
  message: z.string().nullable(),
});
type Annotation = z.output<typeof annotationSchema>;
const runsSchema = z.object({
  check_runs: z.array(
    z.object({
      id: z.int(),
      name: z.string(),
      conclusion: z.string().nullable(),
      html_url: z.string().nullable(),
      output: z.object({ title: z.string().nullable(), annotations_count: z.int() }),
    }),
  ),
});
const statusesSchema = z.object({
  statuses: z.array(
    z.object({
      context: z.string(),
      state: z.string(),
      description: z.string().nullable(),
      target_url: z.string().nullable(),
    }),
  ),
});

/** Each costs a request. */
const MOST_ANNOTATED = 5;
const MOST_ANNOTATIONS = 10;

function stateOf(conclusion: string): Check['state'] {
  if (conclusion === 'success') return 'passed';
  if (conclusion === 'pending') return 'pending';
  return ['neutral', 'skipped', 'stale'].includes(conclusion) ? 'skipped' : 'failing';
}

export async function fetchChecks(github: GitHub, repo: Repo, sha: string): Promise<Checks> {
  let incomplete = false;
  const forbidden = (error: unknown): never[] => {
    if (failureIn(error).kind !== 'not-found') throw error;
    incomplete = true;
    return [];
  };
  const [runs, statuses] = await Promise.all([
    allPages(async (paging) => {
      const page = await github.ask(runsSchema, ({ checks }) => checks.listForRef({ ...repo, ref: sha, ...paging }));
      return page.check_runs;
    }).catch(forbidden),
    allPages(async (paging) => {
      const page = await github.ask(statusesSchema, ({ repos }) =>
        repos.getCombinedStatusForRef({ ...repo, ref: sha, ...paging }),
      );
      return page.statuses;
    }).catch(forbidden),
  ]);
  // GitHub's order changes as checks finish, which must not count as news.
  runs.sort((a, b) => a.name.localeCompare(b.name) || a.id - b.id);
  statuses.sort((a, b) => a.context.localeCompare(b.context));
  const annotated = runs
    .filter(({ conclusion, output }) => stateOf(conclusion ?? 'pending') === 'failing' && output.annotations_count > 0)
    .slice(0, MOST_ANNOTATED);
  const fromRuns = await Promise.all(
    runs.map(async (run) => ({
      name: run.name,
      state: stateOf(run.conclusion ?? 'pending'),
      conclusion: run.conclusion ?? 'pending',
      url: run.html_url,
      title: run.output.title,
      annotations: annotated.includes(run) ? await fetchAnnotations(github, repo, run.id).catch(forbidden) : [],
      annotationCount: run.output.annotations_count,
    })),
  );
  const fromStatuses = statuses.map(({ context, state, target_url, description }) => ({
    name: context,
    state: stateOf(state),
    conclusion: state,
    url: target_url,
    title: description,
    annotations: [],
    annotationCount: 0,
  }));
  return { sha, all: [...fromRuns, ...fromStatuses], incomplete };
}

async function fetchAnnotations(github: GitHub, repo: Repo, id: number): Promise<Annotation[]> {
  const annotations = await github.ask(z.array(annotationSchema), ({ checks }) =>
    checks.listAnnotations({ ...repo, check_run_id: id, per_page: 100 }),
  );
  const rank = ({ annotation_level }: Annotation): number => (annotation_level === 'failure' ? 0 : 1);
  return annotations.toSorted((a, b) => rank(a) - rank(b)).slice(0, MOST_ANNOTATIONS);
}
