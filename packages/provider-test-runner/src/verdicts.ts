import type { Failure, Finding, Verdict } from '@prebrief/core';
import { count, nameOf } from './blocks.js';
import { clip, keyOfTest } from './failure.js';
import type { Gap } from './plan.js';
import type { Test } from './reports/report.js';
import type { Failing, Scoreboard } from './scoreboard.js';

/** One suite's scoreboard, and the changed files that it answers for. */
export interface Standing {
  board: Scoreboard;
  files: readonly string[];
}

const failureOf = ({ content, age }: Failing): Failure => ({
  name: nameOf(content),
  age,
  message: clip(content.error, 1000),
});

const notChecked = (
  { message, fix }: Finding,
  files: readonly string[],
  failures: readonly Failing[] = [],
): Verdict => ({
  outcome: 'not-checked',
  summary: message.replace(/\.$/, '').replace(/^(?:The|No) /, (word) => word.toLowerCase()),
  fix,
  files,
  failures: failures.map(failureOf),
});

/** Why a suite that ran gives no verdict all the same. */
function doubtOf({
  failing,
  passed,
  skipped,
  exitCodeOnly,
  silenced,
  lost,
  isUntouched,
}: Scoreboard): Finding | undefined {
  if (failing.some(({ age }) => age === 'new')) return undefined;
  const unknown = failing.filter(({ age }) => age === 'unknown');
  if (unknown.length > 0) {
    const message = `${count(unknown.length, 'test failure')} of unknown age (${unknown[0]?.why})`;
    return { message, fix: 'Run the tests with and without the edits.' };
  }
  if (passed.length + skipped.length + silenced.length + lost.removed > 0 || exitCodeOnly) return undefined;
  if (failing.length === 0 || failing.some(({ listed }) => listed.test)) return undefined;
  const cause = failing[0]?.content.error.split('\n').findLast((line) => /error/i.test(line));
  return {
    message: isUntouched
      ? 'The test command fails without a report, as it did before the edits.'
      : 'No test could run, before the edits either.',
    fix: `Make the test command run${cause ? ` (${clip(cause.trim(), 200)})` : ''}.`,
  };
}

/** Two suites may run one test, as a workspace's and its member's do. */
function distinct(lists: readonly (readonly Test[])[]): number {
  const seen = new Set<string>();
  return lists.reduce((sum, tests) => {
    const fresh = tests.filter((test) => !(test.file && seen.has(keyOfTest(test))));
    for (const test of tests) seen.add(keyOfTest(test));
    return sum + fresh.length;
  }, 0);
}

/** One verdict for all that was checked, and one for each reason why something was not. `edited` are all changed files. */
export function verdictsOf(standings: readonly Standing[], gaps: readonly Gap[], edited: readonly string[]): Verdict[] {
  const verdicts = gaps.map((gap) => notChecked(gap, gap.files));
  const checked = standings.filter(({ board, files }) => {
    const message = 'The rest of the suite, which may use the edits without importing them, timed out.';
    if (board.unreached.length > 0)
      verdicts.push(notChecked({ message, fix: `Raise testRunner's "timeoutMs".` }, board.unreached));
    const doubt = board.unable ?? doubtOf(board);
    if (doubt) verdicts.push(notChecked(doubt, files, board.unable ? [] : board.failing));
    return !doubt || (board.unable && board.failing.some(({ age }) => age === 'new'));
  });
  const boards = checked.map(({ board }) => board);
  const failing = boards.flatMap((board, index) =>
    board.failing.filter(
      (each) =>
        !boards
          .slice(0, index)
          .some((other) => other.failing.some(({ fingerprint }) => fingerprint === each.fingerprint)),
    ),
  );
  const aged = (age: Failure['age']): number => failing.filter((each) => each.age === age).length;
  const lost = (how: 'skipped' | 'deleted'): number =>
    boards.reduce(
      (sum, { silenced, lost }) =>
        sum +
        Math.max(silenced.filter((each) => each.how === how).length, how === 'skipped' ? lost.skipped : lost.removed),
      0,
    );
  const passed = distinct(boards.map((board) => board.passed.filter(({ test }) => test)));
  const unloadable = failing.filter(({ age, listed }) => age === 'older' && !listed.test && listed.file).length;
  const remarks = [
    lost('skipped') > 0 && `${count(lost('skipped'), 'test')} newly skipped`,
    lost('deleted') > 0 && `${count(lost('deleted'), 'test')} deleted`,
    aged('older') > 0 && count(aged('older'), 'older failure'),
    unloadable > 0 && `${count(unloadable, 'file')} not loading`,
    aged('flaky') > 0 && `${aged('flaky')} flaky`,
  ].filter((remark) => remark !== false);

  const files = [...new Set(checked.flatMap((each) => each.files))];
  const hasRun =
    failing.length + remarks.length > 0 || boards.some((board) => board.passed.length + board.skipped.length > 0);
  if (!hasRun && verdicts.length > 0) return verdicts;
  if (!hasRun) {
    const hasCode =
      standings.some(({ files: some }) => some.some((file) => /\.(?:[cm]?[jt]sx?|py|go|rs)$/.test(file))) &&
      boards.every(({ current }) => current === 'all');
    if (hasCode)
      return [
        notChecked(
          { message: 'The test command found no tests.', fix: `Add some, or set testRunner's "command".` },
          files,
        ),
      ];
    return edited.length > 0 ? [{ outcome: 'passed', summary: 'no related tests', files: edited }] : [];
  }
  const head =
    aged('new') > 0
      ? count(aged('new'), 'new test failure')
      : passed > 0
        ? `${count(passed, 'test')} ${passed === 1 ? 'passes' : 'pass'}`
        : boards.some((board) => board.passed.length > 0)
          ? 'the test command passes'
          : 'no new test failures';
  const summary = remarks.length > 0 ? `${head} (${remarks.join(', ')})` : head;
  return [
    { outcome: aged('new') > 0 ? 'failed' : 'passed', summary, files, failures: failing.map(failureOf) },
    ...verdicts,
  ];
}
