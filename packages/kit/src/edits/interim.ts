// What is said, and what is taken back, while a check has no result for the present content.
import type { ContextBlock, ProviderContext, ProviderResult, Status } from '@prebrief/core';
import { messageOf } from '../text/read.js';
import type { Check, OwnAttempt } from './attempt.js';
import type { View } from './tracker.js';

/**
 * Takes back news that the model has not got yet, by pushing none in its place. The decision keeps
 * the feedback that the model already has from being dropped too.
 */
export const withdraw = ({ push }: ProviderContext, status?: Status | null): Promise<void> =>
  push({ decision: 'continue_with_feedback', status });

/**
 * Feedback on older content may be outdated. The agent keeps what it has already, and is told none
 * of the rest.
 */
export async function onlyAlreadyTold(
  { blocks = [], decision }: ProviderResult,
  context: ProviderContext,
): Promise<ProviderResult> {
  if (decision !== 'continue_with_feedback') return {};
  const isTold = await Promise.all(blocks.map(({ id }) => id !== undefined && context.holds(id)));
  return isTold.includes(true)
    ? { decision, blocks: blocks.filter((_, index) => isTold[index]) }
    : {};
}

export const runningBlock = ({ subject }: Check<OwnAttempt>, { id }: View): ContextBlock => ({
  id: `running-${id}`,
  type: 'check_running',
  label: 'Still running',
  content: `For your edits, ${subject} go on in the background. You need not wait for them or run them yourself.`,
});

export const brokeOff = ({ subject }: Check<OwnAttempt>, error: unknown): ProviderResult => ({
  problems: [
    {
      code: 'check-broke-off',
      message: `In the background, ${subject} broke off: ${messageOf(error)}`,
      fix: 'They are run again at the end of the turn.',
    },
  ],
});
