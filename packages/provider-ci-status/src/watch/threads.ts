import type { ContextBlock, Problem } from '@prebrief/core';
import type { GitHub } from '@prebrief/github';
import { failureIn } from '@prebrief/kit/http';
import { visibleLine, visibleText } from '@prebrief/kit/text';
import * as z from 'zod';
import { thirdPartyBlock } from '../blocks/block.js';
import { type Repo, userSchema } from '../github/api.js';
import type { Report } from '../github/report.js';
import type { Redact } from '../log/step-log.js';

const QUERY = `query($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes {
        isResolved isOutdated path line originalLine
        comments(last: 100) { nodes { id url body state author { login } } }
      }
    }
  } }
}`;

const commentSchema = z.object({
  id: z.string(),
  url: z.string(),
  body: z.string(),
  state: z.string(),
  author: userSchema.nullable(),
});
const threadSchema = z.object({
  isResolved: z.boolean(),
  isOutdated: z.boolean(),
  path: z.string(),
  line: z.int().nullable(),
  originalLine: z.int().nullable(),
  comments: z.object({ nodes: z.array(commentSchema) }),
});
const reviewThreads = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
  nodes: z.array(threadSchema),
});
const replySchema = z.object({
  data: z.object({ repository: z.object({ pullRequest: z.object({ reviewThreads }) }) }),
});

type Thread = z.output<typeof threadSchema>;

/** A pull request's unresolved review threads, oldest first. Only GraphQL knows which they are. */
async function fetchThreads(
  github: GitHub,
  repo: Repo,
  number: number,
  after?: string | null,
): Promise<Thread[]> {
  const { data } = await github.query(replySchema, QUERY, { ...repo, number, after });
  const { nodes, pageInfo } = data.repository.pullRequest.reviewThreads;
  const later = pageInfo.hasNextPage
    ? await fetchThreads(github, repo, number, pageInfo.endCursor)
    : [];
  return [...nodes.filter(({ isResolved }) => !isResolved), ...later];
}

/** When the latest review comments changed. Unlike GraphQL, this is free while nothing is new. */
function fetchCommentStamps(github: GitHub, repo: Repo, number: number): Promise<object[]> {
  return github.ask(z.array(z.object({ id: z.number(), updated_at: z.string() })), ({ pulls }) =>
    pulls.listReviewComments({ ...repo, pull_number: number, sort: 'updated', direction: 'desc' }),
  );
}

const LONGEST_COMMENT = 1000;
const MOST_REPLIES = 3;

/** A thread's first comment and last replies. Each reply gives it a new `id`. */
function threadBlocks(thread: Thread, pullNumber: number, redact: Redact): ContextBlock[] {
  // The user's own draft of a review is visible to their token.
  const comments = thread.comments.nodes.filter(({ state }) => state !== 'PENDING');
  const [first, ...replies] = comments;
  if (!first) return [];
  const line = thread.line ?? thread.originalLine;
  const place = visibleLine(line ? `${thread.path}:${line}` : thread.path);
  const outdated = thread.isOutdated
    ? ' (the line as it was then; that code has changed since)'
    : '';
  const quote = ({ author, body }: typeof first): string => {
    const text = redact(visibleText(body));
    const shown = text.length > LONGEST_COMMENT ? `${text.slice(0, LONGEST_COMMENT)}…` : text;
    return `${visibleLine(author?.login ?? 'ghost')} wrote:\n${shown.replace(/^/gm, '> ')}`;
  };
  const head = {
    id: `comment ${comments.at(-1)?.id}`,
    type: 'review_comment',
    label: 'Unresolved review comment',
    summary: `a review comment on ${place}`,
    display: undefined,
  };
  const lines = [
    `${place}${outdated}, in pull request #${pullNumber}`,
    quote(first),
    replies.length > MOST_REPLIES && `Replies left out: ${replies.length - MOST_REPLIES}`,
    ...replies.slice(-MOST_REPLIES).map(quote),
  ];
  return [thirdPartyBlock(head, lines, first.url)];
}

/** Resolving a thread changes no stamp, so the threads are also fetched after this long. */
const FRESH_MS = 5 * 60_000;

/** Keeps the unresolved review threads of one pull request fresh. */
export class Threads {
  /** Oldest first. */
  blocks: ContextBlock[] = [];
  /** The threads that are new since the first refresh. A line that moves doesn't change their text. */
  arrivals: ContextBlock[] = [];
  problem: Problem | undefined;
  #last: { stamp: string; at: number } | undefined;

  constructor(readonly number: number) {}

  async refresh(github: GitHub, { repo, checks }: Report, redact: Redact): Promise<void> {
    const { number } = this;
    this.problem = undefined;
    try {
      const stamps = await fetchCommentStamps(github, repo, number);
      const stamp = JSON.stringify([checks.sha, stamps]);
      if (stamp === this.#last?.stamp && Date.now() - this.#last.at < FRESH_MS) return;
      const threads = stamps.length > 0 ? await fetchThreads(github, repo, number) : [];
      const blocks = threads.flatMap((thread) => threadBlocks(thread, number, redact));
      this.arrivals = blocks.flatMap((block) => {
        const isSame = ({ id }: ContextBlock): boolean => id === block.id;
        return this.arrivals.find(isSame) ?? (this.#last && !this.blocks.some(isSame) ? block : []);
      });
      this.blocks = blocks;
      this.#last = { stamp, at: Date.now() };
    } catch (error) {
      this.problem = {
        code: 'ci-comments-unread',
        message: `The review comments of pull request #${number} were not read. ${failureIn(error).finding.message}`,
        fix: 'They are asked for again. If it lasts, check that the token may read pull requests.',
      };
    }
  }
}
