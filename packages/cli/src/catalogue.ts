import type { EventName } from '@prebrief/core';

/** The one place outside their own packages where our providers are named. */
export interface Listing {
  name: string;
  /** Where it is declared when the user doesn't say. */
  events: readonly EventName[];
  /** `init` proposes it where nothing is declared. */
  isDefault?: boolean;
}

/** The provider under which `adopt` moves hooks. */
export const HOOK_RUNNER = 'script';

export const CATALOGUE: readonly Listing[] = [
  { name: 'gitBranch', events: ['SessionStart', 'UserPromptSubmit'], isDefault: true },
  { name: 'gitUncommittedChanges', events: ['SessionStart', 'UserPromptSubmit'], isDefault: true },
];
