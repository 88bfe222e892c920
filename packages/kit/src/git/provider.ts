import type { CheckContext, EventName, Finding } from '@prebrief/core';
import { messageOf } from '../text/read.js';
import { openRepository } from './repository.js';

/** Where a repository's state is worth telling: on every event whose blocks can reach the model. */
export const GIT_EVENTS: readonly EventName[] = [
  'SessionStart',
  'UserPromptSubmit',
  'SubagentStart',
  'PostToolUse',
  'PostToolUseFailure',
  'PreToolUse',
  'SubagentStop',
  'Stop',
];

/**
 * What `prebrief doctor` says for a provider that needs a repository. An entry of the user's own
 * settings runs in every folder, so for it a missing repository is no problem.
 */
export async function checkRepository(context: Omit<CheckContext, 'options'>): Promise<Finding[]> {
  try {
    if ((await openRepository(context)) || context.scope === 'user') return [];
    const message = `${context.cwd} is not in a git repository.`;
    return [{ code: 'git-no-repository', message, fix: 'Run `git init`, or remove this entry.' }];
  } catch (error) {
    const message = messageOf(error);
    return [{ code: 'git-failed', message, fix: `Make \`git status\` work in ${context.cwd}.` }];
  }
}
