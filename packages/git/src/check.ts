import type { CheckContext, Finding } from '@prebrief/core';
import { openRepository } from './repository.js';

/** What `prebrief doctor` says for a provider that needs a repository. The user's own entries also meet plain folders. */
export async function checkRepository(context: Omit<CheckContext, 'options'>): Promise<Finding[]> {
  try {
    if ((await openRepository(context)) || context.scope === 'user') return [];
    return [{ message: `${context.cwd} is not in a git repository.`, fix: 'Run `git init`, or remove this entry.' }];
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    return [{ message, fix: `Make \`git status\` work in ${context.cwd}.` }];
  }
}
