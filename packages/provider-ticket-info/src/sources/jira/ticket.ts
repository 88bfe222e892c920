import type { Problem } from '@prebrief/core';
import type { Site } from '@prebrief/kit/http';
import { nearest, visibleLine } from '@prebrief/kit/text';
import * as z from 'zod';
import { describeLinked, orEmpty, RESTRICTED, type Ticket } from '../../ticket.js';
import type { Lookup } from '../source.js';
import { isGateway, type JiraAccount } from './account.js';
import { adfToMarkdown } from './adf.js';
import { createClient } from './client.js';
import { wikiToMarkdown } from './wiki.js';

const text = z.string().optional();
const richText = z.unknown().optional();
const named = z.object({ name: text }).nullish();
const person = z.object({ displayName: text }).nullish();
const linked = z
  .object({ key: z.string(), fields: z.object({ summary: text, status: named }).optional() })
  .transform(({ key, fields }) => describeLinked(key, fields?.summary, fields?.status?.name));
const link = z
  .object({
    type: z.object({ inward: z.string(), outward: z.string() }),
    inwardIssue: linked.optional(),
    outwardIssue: linked.optional(),
  })
  .transform(({ type, inwardIssue, outwardIssue }) =>
    inwardIssue ? `${type.inward} ${inwardIssue}` : `${type.outward} ${outwardIssue}`,
  );
const commentPage = z.object({
  startAt: z.number().default(0),
  total: z.number(),
  comments: z.array(
    z.object({
      author: person,
      created: z.string(),
      body: richText,
      visibility: z.object({}).nullish(),
    }),
  ),
});
const standardFields = z.looseObject({
  summary: z.string(),
  description: richText,
  status: named,
  issuetype: named,
  priority: named,
  assignee: person,
  labels: z.array(z.string()).nullish(),
  parent: linked.nullish(),
  subtasks: z.array(linked).nullish(),
  issuelinks: z.array(link).nullish(),
  comment: commentPage.nullish(),
});
const issueSchema = z.object({
  key: z.string().regex(/^\w+-\d+$/),
  names: z.record(z.string(), z.string()).nullish(),
  fields: standardFields,
});

export async function fetchTicket(
  account: JiraAccount,
  site: Site,
  askedKey: string,
  { options, limits }: Lookup,
  warnings: Problem[],
): Promise<Ticket> {
  const client = createClient(account, site, limits);
  // The id of a field that the user names is unknown until Jira has named all of them.
  const selection =
    options.fields.length > 0
      ? { fields: ['*all'], expand: 'names' }
      : { fields: Object.keys(standardFields.shape) };
  const reply = await client.issues.getIssue({ issueIdOrKey: askedKey, ...selection });
  // A ticket that was moved has a new key.
  const { key, fields, names } = site.parse(issueSchema, reply);
  const markdown = (value: unknown): string => markdownOf(value, !account.email);

  /** A ticket brings one page of its comments along, which is not always the last. */
  async function latestComments(count: number): Promise<Ticket['comments'][number][]> {
    let page = fields.comment;
    if (!page || count === 0) return [];
    const startAt = Math.max(0, page.total - count);
    if (page.startAt > startAt || page.startAt + page.comments.length < page.total) {
      const query = { issueIdOrKey: key, startAt, maxResults: count, orderBy: 'created' };
      page = site.parse(commentPage, await client.comments.getComments(query));
    }
    return page.comments
      .slice(-count)
      .reverse()
      .map(({ author, created, body, visibility }) => ({
        author: author?.displayName,
        created,
        body: visibility ? RESTRICTED : markdown(body),
      }));
  }

  /** Where the tickets' pages are. If Jira doesn't say, the API's address has to do. */
  async function webAddress(): Promise<string> {
    const info = isGateway(account.url) && (await client.server.getServerInfo().catch(() => {}));
    return z.object({ baseUrl: z.url() }).safeParse(info).data?.baseUrl ?? account.url;
  }

  return {
    key,
    url: `${await webAddress()}/browse/${key}`,
    title: fields.summary,
    status: fields.status?.name,
    type: fields.issuetype?.name,
    priority: fields.priority?.name,
    assignee: fields.assignee?.displayName,
    labels: fields.labels,
    parent: fields.parent,
    links: [
      ...(fields.issuelinks ?? []),
      ...(fields.subtasks ?? []).map((subtask) => `subtask ${subtask}`),
    ],
    description: markdown(fields.description),
    fields: options.fields.flatMap((wanted) => {
      const ids = fieldIds(wanted, fields, names ?? {});
      if (ids.length === 0) warnings.push(unknownField(wanted, names ?? {}));
      return ids.map((id) => ({ name: names?.[id] ?? id, body: markdown(fields[id]) }));
    }),
    comments: await orEmpty(latestComments(options.comments), warnings),
    commentCount: fields.comment?.total,
  };
}

/** The ids of the fields that have this name or id. Several fields can have the same name. */
function fieldIds(
  wanted: string,
  fields: object,
  names: Readonly<Record<string, string>>,
): string[] {
  return Object.keys(fields).filter((id) =>
    [id, names[id]].some((name) => name?.trim().toLowerCase() === wanted.toLowerCase()),
  );
}

function unknownField(wanted: string, names: Readonly<Record<string, string>>): Problem {
  const similar = nearest(wanted, Object.values(names));
  return {
    code: 'jira-unknown-field',
    message: `"fields" names "${wanted}", which the Jira ticket doesn't have.`,
    fix: similar ? `Did you mean "${visibleLine(similar, 80)}"?` : 'Check its name or id.',
  };
}

const objectValue = z.object({
  type: z.unknown().optional(),
  value: text,
  displayName: text,
  name: text,
  child: z.object({ value: z.string() }).optional(),
});

/** Any field's value: rich text, a number, a person, a choice or a list of them. */
function markdownOf(value: unknown, hasWikiMarkup: boolean): string {
  if (value === null || value === undefined) return '';
  if (typeof value === 'string') return hasWikiMarkup ? wikiToMarkdown(value) : value;
  if (Array.isArray(value)) return value.map((item) => markdownOf(item, hasWikiMarkup)).join(', ');
  const { data } = objectValue.safeParse(value);
  if (data?.type === 'doc') return adfToMarkdown(value);
  const label = data?.value ?? data?.displayName ?? data?.name ?? JSON.stringify(value);
  return data?.child ? `${label} > ${data.child.value}` : label;
}
