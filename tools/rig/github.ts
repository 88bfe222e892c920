import { createHash } from 'node:crypto';
import { type Answer, type Certificate, type Received, type StandIn, startStandIn } from './stand-in.js';

export interface GitHubIssue {
  title: string;
  body?: string | null;
  /** Oldest first. */
  comments?: readonly string[];
  /** Keys of served issues. */
  subIssues?: readonly string[];
  /** Fields as GitHub sends them. They replace the defaults. */
  fields?: Record<string, unknown>;
}

export interface CheckRun {
  name: string;
  /** `null` while it runs. */
  conclusion: string | null;
  annotations?: readonly { path: string; line: number; message: string; level?: string }[];
}

export interface GitHubBranch {
  sha: string;
  checks?: readonly CheckRun[];
  statuses?: readonly { context: string; state: string }[];
  pull?: {
    number: number;
    title: string;
    /** The owner of the fork that it comes from. Default: the repository's own. */
    from?: string;
    /** Oldest first. */
    reviews?: readonly { login: string; state: string }[];
    fields?: Record<string, unknown>;
  };
}

export interface GitHub extends StandIn {
  /** The variables that lead the providers here. */
  env: { GITHUB_API_URL: string; GH_TOKEN: string };
  /** The URL to give `git remote add` for a repository such as `acme/app`. */
  remote(repository: string): string;
  /** `key` is such as `acme/app#12`. */
  serve(key: string, issue: GitHubIssue): void;
  serveBranch(repository: string, name: string, branch: GitHubBranch): void;
}

const TOKEN = 'stand-in-github-token-8a41e7';
const NOT_FOUND = { status: 404, body: { message: 'Not Found', status: '404' } };

function pageOf<T>(items: readonly T[] | undefined, query: URLSearchParams): T[] {
  const size = Math.min(100, Number(query.get('per_page') ?? 30));
  const start = (Number(query.get('page') ?? 1) - 1) * size;
  return items?.slice(start, start + size) ?? [];
}

/** A loopback GitHub Enterprise Server: `github.serve('acme/app#12', { title: 'Login fails' })`, `github.hang()`. */
export async function startGitHub(setup: { public?: boolean; certificate?: Certificate } = {}): Promise<GitHub> {
  const issues = new Map<string, GitHubIssue>();
  const repositories = new Map<string, Map<string, GitHubBranch>>();
  const runs: CheckRun[] = [];

  const issueAt = (key: string): object | undefined => {
    const issue = issues.get(key);
    const [repository, number] = key.split('#');
    return (
      issue && {
        number: Number(number),
        html_url: `${server.origin}/${repository}/issues/${number}`,
        title: issue.title,
        body: issue.body ?? null,
        state: 'open',
        state_reason: null,
        labels: [],
        assignees: [],
        comments: issue.comments?.length ?? 0,
        sub_issues_summary: { total: issue.subIssues?.length ?? 0, completed: 0, percent_completed: 0 },
        ...issue.fields,
      }
    );
  };

  const aboutIssue = (key: string, part: string | undefined, query: URLSearchParams): object | undefined => {
    if (!part) return issueAt(key);
    if (part === 'sub_issues') return pageOf(issues.get(key)?.subIssues, query).map(issueAt);
    const comments = issues.get(key)?.comments?.map((body, index) => ({
      id: index + 1,
      user: { login: 'commenter' },
      created_at: new Date(Date.UTC(2026, 0, 1, index)).toISOString().replace('.000', ''),
      body,
    }));
    return part === 'comments' ? pageOf(comments, query) : undefined;
  };

  const aboutBranches = (
    repository: string,
    [kind, id, part]: string[],
    query: URLSearchParams,
  ): object | undefined => {
    const branches = repositories.get(repository);
    if (!branches) return undefined;
    if (kind === 'branches')
      return branches.has(`${id}`) ? { name: id, commit: { sha: branches.get(`${id}`)?.sha } } : undefined;
    if (kind === 'pulls' && !id) {
      return [...branches].flatMap(([ref, { sha, pull }]) => {
        if (!pull || query.get('head') !== `${pull.from ?? repository.split('/')[0]}:${ref}`) return [];
        const { number, title, fields } = pull;
        const html_url = `${server.origin}/${repository}/pull/${number}`;
        return {
          number,
          title,
          html_url,
          state: 'open',
          merged_at: null,
          head: { ref, sha },
          base: { ref: 'main' },
          ...fields,
        };
      });
    }
    if (kind === 'check-runs') {
      return pageOf(runs[Number(id) - 1]?.annotations, query).map(({ path, line, message, level = 'failure' }) => ({
        path,
        start_line: line,
        end_line: line,
        annotation_level: level,
        message,
      }));
    }
    const branch = [...branches.values()].find(({ sha, pull }) => sha === id || `${pull?.number}` === id);
    if (!branch) return undefined;
    if (part === 'reviews')
      return pageOf(branch.pull?.reviews, query).map(({ login, state }) => ({ user: { login }, state }));
    if (part === 'status') {
      const statuses = pageOf(branch.statuses, query).map((status) => ({
        ...status,
        description: null,
        target_url: `${server.origin}/ci/${status.context}`,
      }));
      return { sha: branch.sha, total_count: branch.statuses?.length ?? 0, statuses };
    }
    const check_runs = pageOf(branch.checks, query).map((run) => ({
      id: runs.indexOf(run) + 1,
      name: run.name,
      status: run.conclusion ? 'completed' : 'in_progress',
      conclusion: run.conclusion,
      html_url: `${server.origin}/${repository}/runs/${runs.indexOf(run) + 1}`,
      output: { title: null, annotations_count: run.annotations?.length ?? 0 },
    }));
    return { total_count: branch.checks?.length ?? 0, check_runs };
  };

  const answer = ({ url, headers }: Received): Answer => {
    const token = headers.authorization?.replace(/^(token|bearer) /i, '');
    if (token && token !== TOKEN) return { status: 401, body: { message: 'Bad credentials', status: '401' } };
    const [, repository, rest = ''] = /^(?:\/api\/v3)?\/repos\/([^/]+\/[^/]+)\/(.+)$/.exec(url.pathname) ?? [];
    if (!repository || (!token && !setup.public)) return NOT_FOUND;
    const parts = rest.split('/').map(decodeURIComponent);
    const body =
      parts[0] === 'issues'
        ? aboutIssue(`${repository}#${parts[1]}`, parts[2], url.searchParams)
        : aboutBranches(repository, parts, url.searchParams);
    if (!body) return NOT_FOUND;
    const etag = `"${createHash('sha256').update(JSON.stringify(body)).digest('hex')}"`;
    return headers['if-none-match'] === etag ? { status: 304 } : { headers: { etag }, body };
  };

  const server = await startStandIn(answer, setup.certificate);
  return {
    ...server,
    env: { GITHUB_API_URL: `${server.origin}/api/v3`, GH_TOKEN: TOKEN },
    remote: (repository) => `${server.origin}/${repository}.git`,
    serve: (key, issue) => void issues.set(key, issue),
    serveBranch(repository, name, branch) {
      runs.push(...(branch.checks ?? []));
      repositories.set(repository, (repositories.get(repository) ?? new Map()).set(name, branch));
    },
  };
}
