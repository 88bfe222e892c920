import type { GitHub } from '@prebrief/github';
import * as z from 'zod';
import type { Published } from '../git/branch.js';
import { commitSchema, ifMissing, optionalText, type Repo, readList, userSchema } from './api.js';
import { type Checks, fetchChecks } from './checks.js';

const pullSchema = z.object({
  number: z.int(),
  title: z.string(),
  html_url: z.string(),
  state: z.string(),
  draft: z.boolean().optional(),
  merged_at: optionalText,
  head: commitSchema.extend({ ref: z.string() }),
  base: z.object({ ref: z.string() }),
  requested_reviewers: z.array(userSchema).nullish(),
  requested_teams: z.array(z.object({ slug: z.string() })).nullish(),
});
const reviewsSchema = z.array(z.object({ user: userSchema.nullable(), state: z.string() }));
const mergeSchema = z.object({ mergeable: z.boolean().nullable(), head: commitSchema });

type PullRequest = z.output<typeof pullSchema>;

/** The logins of the reviewers. */
interface Reviews {
  approved: string[];
  changesRequested: string[];
  awaited: string[];
}

/** A branch's open pull request. Names get reused, so a closed one must end at one of `shas`. */
async function findPullRequest(
  github: GitHub,
  repo: Repo,
  head: { owner: string; branch: string; shas: readonly (string | undefined)[] },
): Promise<PullRequest | undefined> {
  const listed = await github.ask(z.array(pullSchema), ({ pulls }) =>
    pulls.list({ ...repo, head: `${head.owner}:${head.branch}`, state: 'all' }),
  );
  const own = listed.filter((pull) => pull.head.ref === head.branch);
  return (
    own.find(({ state }) => state === 'open') ??
    own.find((pull) => head.shas.includes(pull.head.sha))
  );
}

/** Whether it conflicts with its base at this commit. Nothing until GitHub has worked that out. */
async function fetchConflict(
  github: GitHub,
  repo: Repo,
  { number, state }: PullRequest,
  sha: string,
): Promise<boolean | undefined> {
  if (state !== 'open') return false;
  const pull = await github
    .ask(mergeSchema, ({ pulls }) => pulls.get({ ...repo, pull_number: number }))
    .catch(ifMissing);
  return pull?.head.sha === sha && pull.mergeable !== null ? !pull.mergeable : undefined;
}

async function fetchReviews(github: GitHub, repo: Repo, pull: PullRequest): Promise<Reviews> {
  const reviews = await readList(github, reviewsSchema, ({ pulls }, paging) =>
    pulls.listReviews({ ...repo, pull_number: pull.number, ...paging }),
  );
  // A reviewer's last decision counts, and a comment is none.
  const decisions = new Map(
    reviews
      ?.filter(({ state }) => !['COMMENTED', 'PENDING'].includes(state))
      .map(({ user, state }) => [user?.login ?? 'ghost', state]),
  );
  const who = (decision: string): string[] =>
    [...decisions].flatMap(([login, state]) => (state === decision ? login : []));
  return {
    approved: who('APPROVED'),
    changesRequested: who('CHANGES_REQUESTED'),
    awaited: [
      ...(pull.requested_reviewers ?? []).map(({ login }) => login),
      ...(pull.requested_teams ?? []).map(({ slug }) => `team ${slug}`),
    ],
  };
}

/** What GitHub says about a branch. */
export interface Report {
  /** The repository of the pull request, or else the one that the branch is pushed to. */
  repo: Repo;
  /** The branch's name on GitHub. */
  branch: string;
  /** The pull request's base, or else the default branch. Empty if it is not known. */
  base: string;
  pull?: PullRequest & {
    reviews: Reviews;
    /** About the checks' commit, and absent while GitHub has not said. */
    hasConflict?: boolean;
  };
  checks: Checks;
}

/** A branch to ask about. */
export interface Question extends Published {
  /** The local HEAD. */
  head: string;
  /** A commit that was just pushed. Its pull request takes a while to follow. */
  pushed?: string;
}

const repositorySchema = z
  .object({ name: z.string(), owner: userSchema, default_branch: z.string() })
  .transform(({ name, owner, default_branch }) => ({
    repo: { owner: owner.login, repo: name },
    base: default_branch,
  }));
const forkSchema = repositorySchema.and(z.object({ parent: repositorySchema.optional() }));

/** A repository under its present name, which the remote's may no longer be. */
async function fetchRepository(github: GitHub, { owner, repo }: Repo) {
  const found = await github
    .ask(forkSchema, ({ repos }) => repos.get({ owner, repo }))
    .catch(ifMissing);
  // A token may cover the repository of the pull request and not the fork.
  return found ?? { repo: { owner, repo }, base: '', parent: undefined };
}

/**
 * The report on a branch that is pushed to `source`, or nothing if the branch is not there. Its
 * pull request may be in `upstream`, in `source`, or in the repository that `source` is a fork of.
 */
export async function fetchReport(
  github: GitHub,
  remotes: { source: Repo; upstream: Repo },
  { name: branch, sha: tracked, head, pushed }: Question,
): Promise<Report | undefined> {
  const source = await fetchRepository(github, remotes.source);
  const upstream =
    remotes.upstream === remotes.source ? source : await fetchRepository(github, remotes.upstream);
  const origin = { owner: source.repo.owner, branch, shas: [head, tracked] };
  const asked = new Set<string>();
  for (const { repo } of [upstream, source, source.parent ?? source]) {
    const name = `${repo.owner}/${repo.repo}`;
    if (asked.has(name)) continue;
    asked.add(name);
    const pull = await findPullRequest(github, repo, origin).catch((error: unknown) => {
      ifMissing(error);
      // A token need not cover the parent, which is no remote here.
      if (repo !== source.parent?.repo) throw github.site.missing(name);
    });
    if (!pull) continue;
    const sha = pushed ?? pull.head.sha;
    const [reviews, hasConflict, checks] = await Promise.all([
      fetchReviews(github, repo, pull),
      fetchConflict(github, repo, pull, sha),
      fetchChecks(github, repo, sha),
    ]);
    return { repo, branch, base: pull.base.ref, pull: { ...pull, reviews, hasConflict }, checks };
  }
  const { repo, base } = source;
  const sha = pushed ?? (await fetchTip(github, repo, branch));
  return sha ? { repo, branch, base, checks: await fetchChecks(github, repo, sha) } : undefined;
}

export async function fetchTip(
  github: GitHub,
  repo: Repo,
  branch: string,
): Promise<string | undefined> {
  const found = await github
    .ask(z.object({ commit: commitSchema }), ({ repos }) => repos.getBranch({ ...repo, branch }))
    .catch(ifMissing);
  return found?.commit.sha;
}
