import type { EventName } from '@prebrief/core';
import type { Signs } from './suggestions.js';

/** The one place outside their own packages where our providers are named. */
export interface Listing {
  name: string;
  /** Shown before it is installed, too. */
  description: string;
  /** Where it is declared when the user doesn't say. */
  events: readonly EventName[];
  /** Where instead, for an entry that has one of these options. */
  eventsWith?: Readonly<Record<string, readonly EventName[]>>;
  /** `init` proposes it where nothing is declared. */
  isDefault?: boolean;
  /** It is suggested to a project that has one of these. */
  suits?: readonly (keyof Signs)[];
  /** Where its tokens go. */
  credentials?: string;
}

/** The provider under which `adopt` moves hooks. */
export const HOOK_RUNNER = 'script';

const GITHUB = 'GitHub: run "gh auth login", or export GH_TOKEN.';
const JIRA = 'Jira: export JIRA_BASE_URL and JIRA_API_TOKEN, and JIRA_EMAIL for Jira Cloud.';

export const CATALOGUE: readonly Listing[] = [
  {
    name: 'gitBranch',
    description: 'The branch, its upstream and recent commits.',
    events: ['SessionStart', 'UserPromptSubmit'],
    isDefault: true,
    suits: ['repository'],
  },
  {
    name: 'gitUncommittedChanges',
    description: 'Staged, unstaged, untracked and conflicted files.',
    events: ['SessionStart', 'UserPromptSubmit'],
    isDefault: true,
    suits: ['repository'],
  },
  {
    name: 'testRunner',
    description: 'The tests that an edit broke.',
    events: ['PostToolUse'],
    suits: ['tests'],
  },
  {
    name: 'diagnostics',
    description: 'The lint and type errors that an edit introduced.',
    events: ['PostToolUse'],
    suits: ['linter'],
  },
  {
    name: 'contextDirIndex',
    description: 'The project documents that fit the task.',
    events: ['SessionStart', 'UserPromptSubmit', 'SubagentStart', 'PreToolUse'],
    suits: ['documents'],
  },
  {
    name: 'ticketInfo',
    description: 'The Jira or GitHub ticket that a prompt or branch names.',
    events: ['SessionStart', 'UserPromptSubmit'],
    suits: ['jira', 'github'],
    credentials: `${JIRA}\n${GITHUB}`,
  },
  {
    name: 'ciStatus',
    description: "The branch's pull request, reviews and checks.",
    events: ['SessionStart'],
    suits: ['github'],
    credentials: GITHUB,
  },
  {
    name: 'file',
    description: 'A file or a fixed text.',
    events: ['SessionStart'],
    eventsWith: { pattern: ['UserPromptSubmit'] },
  },
  {
    name: 'guardrail',
    description: 'Asks, warns or denies on a command, a path or a pattern.',
    events: ['UserPromptSubmit', 'PreToolUse'],
  },
  { name: HOOK_RUNNER, description: 'A hook script of your own, in any language.', events: ['SessionStart'] },
];

export const listingOf = (name: string): Listing | undefined => CATALOGUE.find((listing) => listing.name === name);

/** For the examples of `--help`. */
export const EXAMPLE = {
  name: 'testRunner',
  withOptions: 'ticketInfo --set source=jira projects=ENG,OPS',
  onOneEvent: 'gitBranch --on UserPromptSubmit',
};
