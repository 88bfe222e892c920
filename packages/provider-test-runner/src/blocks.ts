import type { ContextBlock } from '@prebrief/core';
import { clip, type Described, type FailureContent } from './failure.js';

const MOST_IN_FULL = 5;
const MOST_NAMED = 15;

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

const nameOf = ({ file, test }: FailureContent): string =>
  clip([file, test].filter(Boolean).join(' > ') || 'the test run', 160);

export function listOf(names: readonly string[]): string {
  return names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
}

/** The first few failures in full, and the names of the rest. */
export function failureBlocks(failures: readonly Described[], budget: number): ContextBlock[] {
  // One broken module fails every file that imports it, with the same error.
  const causes = new Map<string, Described>();
  for (const failure of failures) {
    const cause = failure.content.test ? failure.identity : failure.content.error;
    if (!causes.has(cause)) causes.set(cause, failure);
  }
  const full = [...causes.values()].slice(0, MOST_IN_FULL);
  const rest = failures.filter((failure) => !full.includes(failure));
  // The room doesn't depend on how many fail, or fixing one would reword the others.
  const room = Math.max(200, Math.floor(budget / 12));
  const blocks = full.map(
    ({ fingerprint, content }): ContextBlock => ({
      id: `failure-${fingerprint}`,
      type: 'test_failure',
      label: 'Test failure',
      priority: 'high',
      display: 'both',
      summary: `${nameOf(content)} fails`,
      reference: content.file,
      content: {
        ...content,
        test: content.test && clip(content.test, 300),
        error: clip(content.error, content.expected || content.actual ? room : room * 2),
        expected: content.expected && clip(content.expected, room / 2),
        actual: content.actual && clip(content.actual, room / 2),
      },
    }),
  );
  if (rest.length === 0) return blocks;
  const more: ContextBlock = {
    id: 'more-failures',
    type: 'more_test_failures',
    label: 'More test failures',
    priority: 'high',
    display: 'both',
    summary: count(rest.length, 'more failure'),
    content: { count: rest.length, tests: rest.slice(0, MOST_NAMED).map(({ content }) => nameOf(content)) },
  };
  return [...blocks, more];
}

export const olderBlock = (failures: readonly Described[]): ContextBlock => ({
  type: 'older_test_failures',
  label: 'Tests that already failed before the edits of this turn',
  content: {
    older: true,
    count: failures.length,
    tests: failures
      .slice(0, MOST_IN_FULL)
      .map(({ content }) => ({ test: nameOf(content), error: clip(content.error, 200) })),
  },
});

export function recoveryBlock(recovered: readonly Described[]): ContextBlock {
  const names = new Set(recovered.map(({ content }) => content.file ?? 'the test run'));
  const summary = `${listOf([...names])} ${names.size === 1 ? 'passes' : 'pass'} again`;
  return { type: 'tests_recovered', label: 'Tests', display: 'both', summary, content: `${summary}.` };
}

export const noTestsBlock = (files: readonly string[]): ContextBlock => ({
  type: 'no_related_tests',
  label: 'Tests',
  priority: 'low',
  content: `No related tests for ${listOf(files)}, so none ran.`,
});

export const timeoutBlock = (runner: string, files: readonly string[]): ContextBlock => ({
  type: 'test_timeout',
  label: 'Test time-out',
  priority: 'high',
  display: 'both',
  summary: `${clip(runner, 80)} timed out (testRunner's "timeoutMs" sets the limit)`,
  content: `The tests for ${listOf(files)} (${runner}) timed out and were stopped, so there is no verdict. A test may hang, or need a higher "timeoutMs" on the testRunner entry.`,
});
