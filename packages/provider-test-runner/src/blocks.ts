import type { ContextBlock } from '@prebrief/core';
import { clip, type Described, type FailureContent } from './failure.js';
import type { Mentions } from './mentions.js';
import type { Gap } from './plan.js';
import type { Failing, Turnover } from './scoreboard.js';

const MOST_IN_FULL = 5;
const MOST_NAMED = 15;
const SEEN_ONCE = 'It failed in one run. The tests are slow, so they were not yet repeated to rule out flakiness.';

export const count = (amount: number, noun: string): string => `${amount} ${noun}${amount === 1 ? '' : 's'}`;

export const nameOf = ({ file, test }: FailureContent): string =>
  clip([file, test].filter(Boolean).join(' > ') || 'the test run', 160);

export function listOf(names: readonly string[]): string {
  return names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
}

const idOf = ({ fingerprint, serial }: Pick<Failing, 'fingerprint' | 'serial'>): string =>
  `failure-${fingerprint}-${serial}`;

/** The first few failures in full, and the names of the rest. */
export function failureBlocks(failures: readonly Failing[], budget: number): ContextBlock[] {
  // One broken module or function fails every test that uses it, with the same error.
  const causes = new Map<string, Failing>();
  for (const failure of failures) {
    const { error, expected, actual, test, stack } = failure.content;
    const cause = JSON.stringify([error, expected, actual, test && stack?.[0]]);
    if (!causes.has(cause)) causes.set(cause, failure);
  }
  const full = [...causes.values()].slice(0, MOST_IN_FULL);
  const rest = failures.filter((failure) => !full.includes(failure));
  // The room doesn't depend on how many fail, or fixing one would reword the others.
  const room = Math.max(200, Math.floor(budget / 12));
  // The user's line names one failure, and the receipt counts them.
  const blocks = full.map(
    ({ content, ...failure }, index): ContextBlock => ({
      id: idOf(failure),
      type: 'test_failure',
      label: 'Test failure',
      priority: 'high',
      display: index === 0 ? 'both' : 'model',
      summary: `${nameOf(content)} fails${index === 0 && failures.length > 1 ? ', among others' : ''}`,
      reference: content.file,
      content: {
        ...content,
        test: content.test && clip(content.test, 300),
        error: clip(content.error, content.expected || content.actual ? room : room * 2),
        expected: content.expected && clip(content.expected, room / 2),
        actual: content.actual && clip(content.actual, room / 2),
        note: failure.isSeenOnce ? SEEN_ONCE : undefined,
      },
    }),
  );
  if (rest.length === 0) return blocks;
  const more: ContextBlock = {
    id: `more-failures-${Math.min(...rest.slice(0, MOST_NAMED).map(({ serial }) => serial))}`,
    type: 'more_test_failures',
    label: 'More test failures',
    priority: 'high',
    summary: count(rest.length, 'more failure'),
    content: { count: rest.length, tests: rest.slice(0, MOST_NAMED).map(({ content }) => nameOf(content)) },
  };
  return [...blocks, more];
}

const briefly = (failures: readonly Described[], room: number) => ({
  count: failures.length,
  tests: failures
    .slice(0, MOST_IN_FULL)
    .map(({ content }) => ({ test: nameOf(content), error: clip(content.error, room) })),
});

const olderBlock = (failures: readonly Failing[]): ContextBlock => ({
  type: 'older_test_failures',
  label: 'Tests that already failed before the edits of this turn',
  content: { older: true, ...briefly(failures, 200) },
});

const unknownBlock = (failures: readonly Failing[]): ContextBlock => ({
  type: 'test_failures_of_unknown_age',
  label: 'Tests that fail, and may have failed before the edits too',
  priority: 'high',
  display: 'both',
  summary: `${count(failures.length, 'test failure')} of unknown age`,
  content: { why: failures[0]?.why, ...briefly(failures, 600) },
});

const flakyBlock = (failures: readonly Failing[]): ContextBlock => ({
  type: 'flaky_tests',
  label: 'Flaky tests, which failed and then passed on the same content',
  content: briefly(failures, 200),
});

function recoveryBlock(recovered: readonly Described[]): ContextBlock {
  const names = new Set(recovered.map(({ content }) => content.file ?? 'the test run'));
  const summary = `${listOf([...names])} ${names.size === 1 ? 'passes' : 'pass'} again`;
  return { type: 'tests_recovered', label: 'Tests', display: 'both', summary, content: `${summary}.` };
}

function silencedBlock(silenced: Turnover['silenced']): ContextBlock {
  const how = [...new Set(silenced.map((each) => each.how))].join(' or ');
  const summary = `${count(silenced.length, 'failing test')} ${silenced.length === 1 ? 'was' : 'were'} ${how}, not fixed`;
  const content = `${summary}: ${listOf(silenced.map((each) => nameOf(each.content)))}.`;
  return { type: 'tests_silenced', label: 'Tests', priority: 'high', display: 'both', summary, content };
}

/** What a run has to say besides its new failures. Each test is mentioned once. */
export function newsOf(
  failing: readonly Failing[],
  { recovered, silenced }: Turnover,
  mentions: Mentions,
): ContextBlock[] {
  const once = (age: Failing['age'], blockOf: (some: Failing[]) => ContextBlock): ContextBlock[] =>
    mentions.once(
      failing.filter((each) => each.age === age),
      ({ identity }) => `${age} ${identity}`,
      blockOf,
    );
  const stillFailing = new Set(failing.map(({ path }) => path));
  const isSettled = silenced.length === 0 && !failing.some(({ age }) => age === 'new' || age === 'unknown');
  const passing = isSettled ? recovered.filter(({ path }) => !stillFailing.has(path)) : [];
  const blockFor = <T>(some: T[], block: (some: T[]) => ContextBlock): ContextBlock[] =>
    some.length > 0 ? [block(some)] : [];
  return [
    ...once('unknown', unknownBlock),
    ...once('older', olderBlock),
    ...once('flaky', flakyBlock),
    ...blockFor(silenced, silencedBlock),
    ...blockFor(passing, recoveryBlock),
  ];
}

export const gapBlock = ({ message, fix }: Gap): ContextBlock => ({
  type: 'tests_not_run',
  label: 'Tests that could not run',
  priority: 'high',
  content: `${message} ${fix}`,
});

export const timeoutBlock = (runner: string, files: string): ContextBlock => ({
  type: 'test_timeout',
  label: 'Test time-out',
  priority: 'high',
  display: 'both',
  summary: `${clip(runner, 80)} timed out (testRunner's "timeoutMs" sets the limit)`,
  content: `The tests for ${files} (${runner}) timed out and were stopped, so there is no verdict. A test may hang, or need a higher "timeoutMs" on the testRunner entry.`,
});
