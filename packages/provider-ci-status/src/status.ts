import { connectToFirst, type GitHub, NO_GITHUB_REMOTE, type RepositoryName } from '@prebrief/github';
import { type Access, failureIn } from '@prebrief/kit/http';
import * as z from 'zod';
import { type Checkout, findPublished } from './branch.js';
import { type Checks, commitSchema, fetchChecks } from './checks.js';
import { fetchReviews, findPullRequest, type PullRequest, type Reviews } from './pull-request.js';

export interface Status {
  /** Its name on GitHub. */
  branch: string;
  pull?: PullRequest & { reviews: Reviews };
  checks: Checks;
}

export interface Lookup {
  status?: Status;
  /** Why there is no status. */
  note?: string;
  /** Asking often would use up a visitor's quota. */
  seldom?: boolean;
}

const repoOf = ({ owner, repo }: RepositoryName) => ({ owner, repo });

/** What GitHub says about the branch. Throws a `HttpFailure` if it can't be asked. */
export async function lookUp(checkout: Checkout, access: Access): Promise<Lookup> {
  const published = await findPublished(checkout);
  const found = await connectToFirst([published.source ?? [], published.remotes].flat(), access);
  if (!found) return { note: NO_GITHUB_REMOTE.message };
  const { github, repository: source } = found;
  const seldom = !github.hasToken;
  const branch = published.name;

  const head = { owner: source.owner, branch, shas: [checkout.sha, published.sha] };
  const home = published.remotes.find(({ host }) => host === source.host) ?? source;
  for (const repo of [...new Set([home, source])].map(repoOf)) {
    const pull = await findPullRequest(github, repo, head).catch((error: unknown) => {
      throw failureIn(error).kind === 'not-found' ? github.missing(`${repo.owner}/${repo.repo}`) : error;
    });
    if (!pull) continue;
    const [reviews, checks] = await Promise.all([
      fetchReviews(github, repo, pull),
      fetchChecks(github, repo, pull.head.sha),
    ]);
    return { seldom, status: { branch, pull: { ...pull, reviews }, checks } };
  }
  const sha = await tipOf(github, source, branch);
  if (!sha) return { seldom, note: `${branch} is not on GitHub.` };
  const checks = await fetchChecks(github, repoOf(source), sha);
  if (checks.all.length === 0 && !checks.incomplete)
    return { seldom, note: `${branch} has no pull request and no checks.` };
  return { seldom, status: { branch, checks } };
}

async function tipOf(github: GitHub, source: RepositoryName, branch: string): Promise<string | undefined> {
  try {
    const schema = z.object({ commit: z.object({ sha: commitSchema }) });
    return (await github.ask(schema, ({ repos }) => repos.getBranch({ ...repoOf(source), branch }))).commit.sha;
  } catch (error) {
    if (failureIn(error).kind === 'not-found') return undefined;
    throw error;
  }
}
