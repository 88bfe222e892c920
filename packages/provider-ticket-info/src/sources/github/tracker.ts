import type { Problem } from '@prebrief/core';
import {
  connect,
  connectToFirst,
  type GitHub,
  NO_GITHUB_REMOTE,
  readHostedRemotes,
} from '@prebrief/github';
import { HttpFailure } from '@prebrief/kit/http';
import * as z from 'zod';
import { partsOf } from '../../mentions/numbers.js';
import { describeLinked, orEmpty, type Ticket } from '../../ticket.js';
import type { Tracker } from '../source.js';

export { checkGitHub as check } from '@prebrief/github';

export const locate: Tracker['locate'] = async ({ key, url, isGuess }, lookup) => {
  const { project, number } = partsOf(key);
  const own = url ? undefined : await connectToFirst(await readHostedRemotes(lookup), lookup);
  const path = project || (own && `${own.repository.owner}/${own.repository.repo}`);
  if (!path && !isGuess && lookup.options.source === 'github')
    throw new HttpFailure('misconfigured', NO_GITHUB_REMOTE);
  const host = url?.hostname.replace(/^www\./, '');
  const github = path && (own?.github ?? (await connect(host, lookup)));
  if (!github) return undefined;
  const wholeKey = `${path}#${number}`;
  return {
    site: github.site,
    key: wholeKey,
    fetch: (warnings) => fetchTicket(github, wholeKey, lookup.options.comments, warnings),
  };
};

const text = z.string().nullish();
const user = z.object({ login: z.string() });
const linked = z.object({ html_url: z.url(), title: z.string(), state: z.string() });
const issueSchema = linked.extend({
  body: text,
  state_reason: text,
  draft: z.boolean().optional(),
  pull_request: z.object({ merged_at: text }).optional(),
  type: z.object({ name: z.string() }).nullish(),
  assignees: z.array(user).nullish(),
  labels: z.array(
    z.union([z.string(), z.object({ name: z.string().optional() }).transform(({ name }) => name)]),
  ),
  comments: z.int(),
  parent_issue_url: text,
  sub_issues_summary: z.object({ total: z.int() }).nullish(),
  issue_dependencies_summary: z
    .object({ total_blocked_by: z.int(), total_blocking: z.int() })
    .nullish(),
});
const commentsSchema = z.array(
  z.object({ user: user.nullable(), created_at: z.string(), body: text }),
);

/** The key in the web or API address of an issue. */
const keyIn = (url: string): string =>
  url.replace(/^.*\/([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)$/, '$1#$2');

/** Octokit's parameters for a key such as `acme/app#12`. */
function parametersOf(key: string) {
  const [owner = '', repo = '', number] = key.split(/[/#]/);
  return { owner, repo, issue_number: Number(number) };
}

async function fetchTicket(
  github: GitHub,
  askedKey: string,
  commentCount: number,
  warnings: Problem[],
): Promise<Ticket> {
  const issue = await github.ask(issueSchema, ({ issues }) => issues.get(parametersOf(askedKey)));
  // An issue that was transferred has a new key.
  const key = keyIn(issue.html_url);
  const dependencies = issue.issue_dependencies_summary;
  const relations = [
    ['is blocked by', dependencies?.total_blocked_by, 'listDependenciesBlockedBy'],
    ['blocks', dependencies?.total_blocking, 'listDependenciesBlocking'],
    ['sub-issue', issue.sub_issues_summary?.total, 'listSubIssues'],
  ] as const;
  const links = relations.map(async ([relation, count, method]) => {
    if (!count) return [];
    const others = await github.ask(z.array(linked), ({ issues }) =>
      issues[method]({ ...parametersOf(key), per_page: 100 }),
    );
    return others.map(
      ({ html_url, title, state }) =>
        `${relation} ${describeLinked(keyIn(html_url), title, state)}`,
    );
  });
  const [comments, ...linksByRelation] = await Promise.all([
    orEmpty(latestComments(github, key, issue.comments, commentCount), warnings),
    ...links.map((part) => orEmpty(part, warnings)),
  ]);
  return {
    key,
    url: issue.html_url,
    title: issue.title,
    status: statusOf(issue),
    type: issue.pull_request ? 'Pull request' : (issue.type?.name ?? 'Issue'),
    assignee: issue.assignees?.map(({ login }) => login).join(', '),
    labels: issue.labels,
    parent: issue.parent_issue_url && keyIn(issue.parent_issue_url),
    links: linksByRelation.flat(),
    description: issue.body,
    comments,
    commentCount: issue.comments,
  };
}

function statusOf(issue: z.output<typeof issueSchema>): string {
  const { state, state_reason: reason } = issue;
  if (issue.pull_request?.merged_at) return 'merged';
  if (state === 'open') return issue.draft ? 'draft' : state;
  return reason ? `${state} as ${reason.replaceAll('_', ' ')}` : state;
}

/** GitHub lists comments only oldest first, so the latest are on the last page or two. */
async function latestComments(github: GitHub, key: string, total: number, count: number) {
  if (total === 0 || count === 0) return [];
  const per_page = Math.max(count, 30);
  const positions = [Math.max(1, total - count + 1), total];
  const pageNumbers = new Set(positions.map((position) => Math.ceil(position / per_page)));
  const pages = [...pageNumbers].map((page) =>
    github.ask(commentsSchema, ({ issues }) =>
      issues.listComments({ ...parametersOf(key), per_page, page }),
    ),
  );
  return (await Promise.all(pages))
    .flat()
    .slice(-count)
    .reverse()
    .map(({ user, created_at, body }) => ({
      author: user?.login,
      created: created_at,
      body: body ?? '',
    }));
}
