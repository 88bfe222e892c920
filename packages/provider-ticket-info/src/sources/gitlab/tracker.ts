import type { Problem } from '@prebrief/core';
import { failureIn, firstSet, HttpFailure, OWN_PLACES } from '@prebrief/kit/http';
import * as z from 'zod';
import { partsOf } from '../../mentions/numbers.js';
import { describeLinked, orEmpty, RESTRICTED, type Ticket } from '../../ticket.js';
import { type AddressSetting, namedSite } from '../address.js';
import type { Lookup, Tracker } from '../source.js';
import { ownProject, withinSite } from './project.js';

const ADDRESS: AddressSetting = {
  variable: 'GITLAB_HOST',
  siteOf: ({ origin, pathname }) => origin + pathname.replace(/\/api\/v4\/?$/, ''),
};

const HOW_TO_SIGN_IN = `Set GITLAB_TOKEN ${OWN_PLACES}. It needs the scope read_api, and must not have expired.`;

const NO_GITLAB_REMOTE = {
  code: 'gitlab-no-remote',
  message: 'No git remote here is on a known GitLab site.',
  fix: `Add one, or set GITLAB_HOST to your site's address ${OWN_PLACES}.`,
};

/** The user's one GitLab site, and the project of this repository there. */
async function connect(lookup: Lookup) {
  const token = firstSet(lookup.env, 'GITLAB_TOKEN', 'GITLAB_ACCESS_TOKEN')?.value;
  const named = namedSite(lookup, ADDRESS, token);
  const url = named ?? 'https://gitlab.com';
  const address = new URL(url);
  const project = await ownProject(address, lookup);
  // Unless a remote is on gitlab.com, the token may be for another site, and so is sent nowhere.
  if (!named && !project) return undefined;

  const advice = {
    credentials: HOW_TO_SIGN_IN,
    address: 'Check GITLAB_HOST, and whether your network wants a sign-in.',
    missing: token ? 'Check the name, and that the token covers the project.' : HOW_TO_SIGN_IN,
  };
  const site = lookup.connections.open(
    {
      name: `GitLab at ${address.host}`,
      url,
      advice,
      refuses: ({ status, body }) => status === 403 && body.includes('insufficient_scope'),
    },
    token,
    lookup,
  );
  const signIn = token ? { authorization: `Bearer ${token}` } : undefined;
  const gitlab: GitLab = {
    hasToken: Boolean(token),
    async get(schema, path) {
      const { body } = await site.get(`${url}/api/v4/${path}`, signIn ?? {}, lookup.limits);
      return site.parse(schema, body);
    },
  };
  return { gitlab, site, address, project };
}

export const locate: Tracker['locate'] = async ({ key, url, isGuess }, lookup) => {
  const { project: written, sign, number } = partsOf(key);
  const own = await connect(lookup);
  const project = written || own?.project;
  if (!own || !project) {
    if (isGuess || lookup.options.source !== 'gitlab') return undefined;
    throw new HttpFailure('misconfigured', NO_GITLAB_REMOTE);
  }
  const { gitlab, site, address } = own;
  const path = url ? url.host === address.host && withinSite(project, address) : project;
  if (!path) return undefined;
  const wholeKey = path + sign + number;
  return {
    site,
    key: wholeKey,
    fetch: (warnings) => fetchTicket(gitlab, wholeKey, lookup.options.comments, warnings),
  };
};

export const check: Tracker['check'] = async (lookup) => {
  const own = await connect(lookup);
  if (!own) return [NO_GITLAB_REMOTE];
  const { gitlab, site, project } = own;
  const message =
    'Without a GitLab token, only public tickets can be read, without their comments.';
  if (!gitlab.hasToken) return [{ code: 'gitlab-no-token', message, fix: HOW_TO_SIGN_IN }];
  const path = project ? `projects/${encodeURIComponent(project)}` : 'user';
  await gitlab.get(z.object({ id: z.int() }), path).catch((error: unknown) => {
    throw project && failureIn(error).kind === 'not-found' ? site.missing(project) : error;
  });
  // URLs and keys such as `acme/app#12` need no remote.
  return project ? [] : [{ ...NO_GITLAB_REMOTE, works: 'partly' }];
};

interface GitLab {
  hasToken: boolean;
  /** The validated reply from a path of the REST API. Anything else throws a `HttpFailure`. */
  get<T>(schema: z.ZodType<T>, path: string): Promise<T>;
}

const user = z.object({ username: z.string() });
const linked = z.object({
  references: z.object({ full: z.string() }),
  title: z.string(),
  confidential: z.boolean().nullish(),
  state: z.string().transform((state) => (state === 'opened' ? 'open' : state)),
});
/** An issue or a merge request. */
const ticketSchema = linked.extend({
  web_url: z.url(),
  description: z.string().nullable(),
  issue_type: z.string().optional(),
  draft: z.boolean().optional(),
  labels: z.array(z.string()),
  assignees: z.array(user.nullable()).nullable(),
  user_notes_count: z.int(),
});
const linkSchema = linked.extend({ link_type: z.string() }).transform((link) => {
  // Nobody has asked for a linked issue, so a confidential one keeps its title to itself.
  const title = link.confidential ? undefined : link.title;
  const relation = link.link_type.replaceAll('_', ' ');
  return `${relation} ${describeLinked(link.references.full, title, link.state)}`;
});
const noteSchema = z
  .object({
    author: user,
    created_at: z.string(),
    body: z.string(),
    internal: z.boolean().nullish(),
    // This is what an older GitLab calls `internal`.
    confidential: z.boolean().nullish(),
  })
  .transform(({ author, created_at, body, internal, confidential }) => ({
    author: author.username,
    created: created_at,
    body: internal || confidential ? RESTRICTED : body,
  }));

async function fetchTicket(
  gitlab: GitLab,
  key: string,
  commentCount: number,
  warnings: Problem[],
): Promise<Ticket> {
  const { project, sign, number } = partsOf(key);
  const isIssue = sign === '#';
  const path = `projects/${encodeURIComponent(project)}/${isIssue ? 'issues' : 'merge_requests'}/${number}`;
  const ticket = await gitlab.get(ticketSchema, path);
  // GitLab gives notes and links only with a token, even for a public project.
  const list = async <T>(item: z.ZodType<T>, part: string): Promise<T[]> =>
    gitlab.hasToken ? orEmpty(gitlab.get(z.array(item), `${path}/${part}`), warnings) : [];
  // Without the filter, the notes include events such as "changed the description".
  const latestNotes = `notes?activity_filter=only_comments&sort=desc&per_page=${commentCount}`;
  const [comments, links] = await Promise.all([
    commentCount > 0 && ticket.user_notes_count > 0 ? list(noteSchema, latestNotes) : [],
    isIssue ? list(linkSchema, 'links') : [],
  ]);
  const type = isIssue ? (ticket.issue_type ?? 'issue') : 'merge request';
  return {
    key: ticket.references.full,
    url: ticket.web_url,
    title: ticket.title,
    status: ticket.draft && ticket.state === 'open' ? 'draft' : ticket.state,
    type: ticket.confidential ? `confidential ${type}` : type,
    assignee: ticket.assignees?.map((each) => each?.username).join(', '),
    labels: ticket.labels,
    links,
    description: ticket.description,
    comments,
    commentCount: ticket.user_notes_count,
  };
}
