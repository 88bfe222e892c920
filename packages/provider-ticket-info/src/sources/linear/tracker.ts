import {
  firstSet,
  HttpFailure,
  OWN_PLACES,
  type Reply,
  type SiteDescription,
} from '@prebrief/kit/http';
import * as z from 'zod';
import { describeLinked, type Ticket } from '../../ticket.js';
import type { Lookup, Tracker } from '../source.js';

const HOW_TO_SIGN_IN = `Create a personal API key at https://linear.app/settings/account/security, and set LINEAR_API_KEY ${OWN_PLACES}.`;

/** The words of Linear's errors, which may come with the status 200 or 400. */
const STATUS_OF_ERROR = [
  [/"ratelimited"/i, 429],
  [/"authentication.error"/i, 401],
  [/"Entity not found|"forbidden"/i, 404],
] as const;

function statusOf({ status, body }: Reply): number {
  // In JSON, a ticket's own text has a backslash before each quotation mark, so it can't match.
  const hasErrors = /[{,]\s*"errors"\s*:/.test(body);
  return (hasErrors && STATUS_OF_ERROR.find(([words]) => words.test(body))?.[1]) || status;
}

/** No setting can change the address, so the key goes nowhere else. */
const LINEAR: SiteDescription = {
  name: 'Linear',
  url: 'https://api.linear.app/graphql',
  advice: {
    credentials: HOW_TO_SIGN_IN,
    address: 'Check whether your network wants a sign-in.',
    missing: 'If it is no ticket, list your team keys in "projects".',
  },
  statusOf,
};

/** Linear lists comments newest first. */
const TICKET_QUERY = `query($id: String!, $comments: Int!) { issue(id: $id) {
  ...linked url description priorityLabel assignee { name } labels { nodes { name } }
  parent { ...linked }
  children { nodes { ...linked } }
  relations { nodes { type issue: relatedIssue { ...linked } } }
  inverseRelations { nodes { type issue { ...linked } } }
  comments(first: $comments, orderBy: createdAt) {
    nodes { body createdAt user { name } externalUser { name } botActor { name } }
  }
} }
fragment linked on Issue { identifier title state { name } }`;

const listOf = <T>(item: z.ZodType<T>) =>
  z.object({ nodes: z.array(item) }).transform(({ nodes }) => nodes);

/** A person, a bot, a state or a label. */
const name = z
  .object({ name: z.string().nullable() })
  .nullable()
  .transform((named) => named?.name ?? undefined);
const outline = z.object({ identifier: z.string(), title: z.string(), state: name });
const linked = outline.transform(({ identifier, title, state }) =>
  describeLinked(identifier, title, state),
);
/** The other types of relation, `related` and `similar`, read the same in both directions. */
const relations = (wording: Record<string, string>) =>
  listOf(
    z
      .object({ type: z.string(), issue: linked })
      .transform(({ type, issue }) => `${wording[type] ?? 'relates to'} ${issue}`),
  );
const comment = z
  .object({
    body: z.string(),
    createdAt: z.string(),
    user: name,
    externalUser: name,
    botActor: name,
  })
  .transform(({ body, createdAt, user, externalUser, botActor }) => ({
    author: user ?? externalUser ?? botActor,
    created: createdAt,
    body,
  }));
const issueSchema = outline.extend({
  url: z.url(),
  description: z.string().nullable(),
  priorityLabel: z.string(),
  assignee: name,
  labels: listOf(name),
  parent: linked.nullable(),
  children: listOf(linked.transform((child) => `sub-issue ${child}`)),
  relations: relations({ blocks: 'blocks', duplicate: 'duplicates' }),
  inverseRelations: relations({ blocks: 'is blocked by', duplicate: 'is duplicated by' }),
  comments: listOf(comment),
});

const ticketReply = z.object({ issue: issueSchema }).transform(
  ({ issue }): Ticket => ({
    // The other fields have the same names in both.
    ...issue,
    key: issue.identifier,
    status: issue.state,
    priority: issue.priorityLabel,
    links: [...issue.inverseRelations, ...issue.relations, ...issue.children],
  }),
);

function connect(lookup: Lookup) {
  const apiKey = firstSet(lookup.env, 'LINEAR_API_KEY')?.value;
  if (!apiKey) {
    const message = 'Linear needs an API key.';
    throw new HttpFailure('misconfigured', { code: 'linear-no-key', message, fix: HOW_TO_SIGN_IN });
  }
  const site = lookup.connections.open(LINEAR, apiKey, lookup);
  async function ask<T>(schema: z.ZodType<T>, query: string, variables?: object): Promise<T> {
    const headers = { authorization: `${apiKey}`, 'content-type': 'application/json' };
    const request = JSON.stringify({ query, variables });
    const { body } = await site.query(LINEAR.url, headers, request, lookup.limits);
    return site.parse(z.object({ data: schema }), body).data;
  }
  return { site, ask };
}

const workspaceOf = (url: string): string | undefined => url.split('/')[3]?.toLowerCase();

export const locate: Tracker['locate'] = async ({ key, url }, lookup) => {
  const { site, ask } = connect(lookup);
  const { comments } = lookup.options;
  const workspace = url && workspaceOf(url.href);
  return {
    site,
    key: workspace ? `${workspace}/${key}` : key,
    async fetch() {
      // A page must have room for at least one comment.
      const ticket = await ask(ticketReply, TICKET_QUERY, { id: key, comments: comments || 1 });
      // An API key opens one workspace, where a link from another may name a different ticket.
      if (workspace && workspace !== workspaceOf(ticket.url)) throw site.missing(key);
      return { ...ticket, comments: ticket.comments.slice(0, comments) };
    },
  };
};

export const check: Tracker['check'] = async (lookup) => {
  await connect(lookup).ask(z.object({ viewer: z.object({}) }), '{ viewer { id } }');
  return [];
};
