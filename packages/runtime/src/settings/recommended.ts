import type { JsonObject } from '@prebrief/core';

export const RECOMMENDED = 'prebrief:recommended';

const named = (...names: string[]): JsonObject[] => names.map((provider) => ({ provider, id: provider }));
const git = named('gitBranch', 'gitUncommittedChanges');

/** The shared files that come with Prebrief. They hold what needs neither options nor a token. */
export const BUILT_IN: ReadonlyMap<string, JsonObject> = new Map([
  [RECOMMENDED, { onSessionStart: git, onUserPromptSubmit: git, onPostToolUse: named('testRunner', 'diagnostics') }],
]);
