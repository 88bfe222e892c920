import { findKeys, type KeyForms } from '../mentions/keys.js';
import { findNumbers, type NumberForms } from '../mentions/numbers.js';
import type { Context, Source } from './source.js';

/** A ticket's page, a search, a service desk's queue or a board. */
const JIRA_PLACE =
  /(?:\/browse\/|\/issues\/|\/queues\/custom\/\d+\/|[?&]selectedIssue=)(?=\w+-\d)/i;

const jira: Source = {
  find(passage, { options, env }) {
    const site = options.baseUrl || (env.JIRA_BASE_URL ?? '');
    const host = site
      .trim()
      .toLowerCase()
      .replace(/^\w+:\/\/|(?::443)?(?:\/.*)?$/g, '');
    return findKeys(passage, options, {
      afterPlace: (url) =>
        url.host === host ? (url.pathname + url.search).split(JIRA_PLACE)[1] : undefined,
    });
  },
  load: () => import('./jira/tracker.js'),
};

const LINEAR_FORMS: KeyForms = {
  afterPlace: ({ href }) => /^https:\/\/linear\.app\/[\w-]+\/issue\/(.+)/.exec(href)?.[1],
  hasLowerCaseBranches: true,
};

const linear: Source = {
  find: (passage, { options }) =>
    findKeys(passage, options, LINEAR_FORMS).filter(
      // With "auto", GitHub is asked too, and `GH-12` is its way to write `#12`.
      ({ key }) => options.source !== 'auto' || !key.startsWith('GH-'),
    ),
  load: () => import('./linear/tracker.js'),
};

const GITHUB_FORMS: NumberForms = {
  url: /^\/(\w[\w-]*\/[\w.-]+)\/(issues|pull)\/([1-9]\d{0,8})(?![\w-])/,
  qualified: /(?<![\w./-])\w[\w-]{0,38}\/\.?\w[\w.-]{0,99}#[1-9]\d{0,8}(?!\w)/g,
  bare: /(?:(?<![\w&#])(#)|\b(?:PR#|issue#|GH-))([1-9]\d{0,8})(?![\w-]|\.\d)/gi,
};

const github: Source = {
  find: (passage, { options }) => findNumbers(passage, options.pattern, GITHUB_FORMS),
  load: () => import('./github/tracker.js'),
};

/** Groups can be nested, and `!` is the sign of a merge request. */
const GITLAB_FORMS: NumberForms = {
  url: /^\/(\w[\w./-]*)\/-\/(issues|work_items|merge_requests)\/([1-9]\d{0,8})(?![\w-])/,
  qualified: /(?<![\w./-])(?:\w[\w.-]{0,99}\/){1,20}\w[\w.-]{0,99}[#!][1-9]\d{0,8}(?!\w)/g,
  bare: /(?:(?<![\w&#!])|(?<=\bMR|\bissue))([#!])([1-9]\d{0,8})(?![\w-]|\.\d)/gi,
};

const gitlab: Source = {
  find: (passage, { options }) => findNumbers(passage, options.pattern, GITLAB_FORMS),
  load: () => import('./gitlab/tracker.js'),
};

export const SOURCES = { jira, linear, github, gitlab };

/** The sources that an entry asks, the main one first. */
export async function chooseSources(context: Context): Promise<[Source, ...Source[]]> {
  const { options, env } = context;
  if (options.source !== 'auto') return [SOURCES[options.source]];
  if (env.JIRA_BASE_URL || env.JIRA_API_TOKEN || options.fields.length > 0 || options.baseUrl)
    return [jira];
  if (options.pattern) return [env.LINEAR_API_KEY ? linear : jira];
  if (options.projects.length > 0 && !env.LINEAR_API_KEY) return [jira];
  const { isOnGitLab } = await import('./gitlab/project.js');
  const repositoryHost = (await isOnGitLab(context)) ? gitlab : github;
  // The user may have set Linear's key for another project, so `#12` is looked up as well.
  return env.LINEAR_API_KEY ? [linear, repositoryHost] : [repositoryHost];
}
