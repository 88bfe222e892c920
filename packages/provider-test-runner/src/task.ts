import type { ContextBlock } from '@prebrief/core';
import { MAIN_AGENT } from '@prebrief/kit/edits';
import { isInside, stampOf } from '@prebrief/kit/paths';
import { joined, judge } from './age.js';
import { count, listOf, newsOf, timeoutBlock } from './blocks.js';
import type { Described } from './failure.js';
import { countLost, mayLoseTests } from './lost-tests.js';
import { shownPath } from './paths.js';
import type { Change, Gap, Plan, Task } from './plan.js';
import { runSuite, type Setting } from './run.js';
import type { Selection } from './runners/runner.js';
import type { Scoreboard } from './scoreboard.js';

/** What there is to say about an event's runs, apart from the failures that stand. */
export interface News {
  blocks: ContextBlock[];
  gaps: Gap[];
  notes: string[];
}

export interface Work extends Setting {
  task: Task;
  board: Scoreboard;
  news: News;
  /** Whether something was not yet said in this session. */
  isFirstTime(...key: string[]): boolean;
}

const selectionOf = (changes: readonly Change[]): Selection =>
  joined(changes.map(({ reach }) => (reach === 'all' ? reach : [...reach])));
const stampOfAll = ({ changes }: Task): string => [...changes.keys()].map(stampOf).join();

/** Runs the tests that the untested changes among `files` can reach. */
export async function testChanges(work: Work, isWanted: (file: string) => boolean): Promise<void> {
  const { task, board, suite } = work;
  const fresh = [...task.changes].filter(([file]) => isWanted(file) && board.tested.get(file) !== stampOf(file));
  if (fresh.length === 0 || board.unable?.isFinalFor === stampOfAll(task)) return;
  const changes = suite.byFile ? fresh : [...task.changes];
  const stamps = changes.map(([file]) => [file, stampOf(file)] as const);
  board.current = new Set();
  const selection = joined([selectionOf(changes.map(([, change]) => change)), board.unsettled()]);
  if (
    await runAndRecord(
      work,
      selection,
      fresh.map(([file]) => file),
    )
  )
    for (const entry of stamps) board.tested.set(...entry);
}

/** At the end of a turn: runs what imports don't lead to, and finds out whether tests were skipped or removed. */
export async function finishTurn(work: Work, plan: Plan): Promise<void> {
  const { task, board, suite, tree } = work;
  if (board.unable) return;
  const edits = tree.edits.filter(({ file }) => task.changes.has(file));
  const changes = edits.flatMap(({ file }) => task.changes.get(file) ?? []);
  const isUnreached = ({ reach, atEnd }: Change): boolean =>
    atEnd === 'all' || (atEnd === 'opaque' && reach !== 'all' && ![...reach].some((file) => board.ran.has(file)));
  const { current } = board;
  if (current !== 'all') {
    const opaque = changes.some(({ atEnd }) => atEnd) ? plan.opaqueTests() : [];
    const untried = opaque.filter((file) => isInside(suite.dir, file) && !current.has(file));
    const more = changes.some(isUnreached) ? 'all' : untried;
    const selection = joined([more, suite.byFile ? [] : selectionOf([...task.changes.values()]), board.unsettled()]);
    if (
      more.length > 0 &&
      !(await runAndRecord(
        work,
        selection,
        edits.map(({ file }) => file),
      ))
    )
      return;
  }

  if (board.lost.stamp === stampOfAll(task)) return;
  const suspects: Change[] = [];
  for (const edit of edits)
    if (await mayLoseTests(edit)) suspects.push(task.changes.get(edit.file) ?? { reach: 'all' });
  const selection = suite.byFile ? selectionOf(suspects) : board.lastSelection;
  const before = suspects.length > 0 ? await runSuite(work, 'earlier', selection) : undefined;
  const lost = before?.kind === 'report' ? countLost(before, board, suite.byFile ?? false) : { skipped: 0, removed: 0 };
  board.lost = { ...lost, stamp: stampOfAll(task) };
}

/** Whether there was a verdict. */
async function runAndRecord(work: Work, selection: Selection, files: readonly string[]): Promise<boolean> {
  const { suite, board, news, tree, workspace, signal, cwd } = work;
  const shown = listOf(files.map((file) => shownPath(cwd, file)));
  const run = await runSuite(work, 'now', selection);
  signal.throwIfAborted();
  if (run.kind === 'timed-out') {
    const fix = `Raise testRunner's "timeoutMs".`;
    board.unable = { message: `The tests for ${shown} timed out.`, fix, isFinalFor: stampOfAll(work.task) };
    news.blocks.push(timeoutBlock(suite.runner, shown));
    return false;
  }
  if (run.kind === 'unable') {
    board.unable = run.finding;
    news.gaps.push({ ...run.finding, files: [...files] });
    return false;
  }

  const unbuilt = workspace.packages.flatMap((each) => {
    const isAbout = ({ content }: Described): boolean =>
      /Cannot find|Failed to (?:resolve|load)|MODULE_NOT_FOUND/.test(content.error) &&
      [
        `"${each.name}`,
        `'${each.name}`,
        ...each.outputs.map((output) => shownPath(cwd, output)),
        `/${each.name}/`,
      ].some((name) => content.error.includes(name));
    return (each.name && run.failures.some(isAbout) && workspace.unbuilt(each, [])) || [];
  });
  board.unable = tree.edits.some(({ file }) => file.endsWith('package.json')) ? undefined : unbuilt[0];
  if (board.unable) {
    news.gaps.push({ ...board.unable, forAgent: true, files: [...files] });
    return false;
  }

  const unjudged = run.failures.filter((failure) => !board.known(failure, run.failures));
  const wasRed = ({ identity, fingerprint }: Described): boolean =>
    board.red.get(identity)?.fingerprint === fingerprint;
  const judged = unjudged.length > 0 ? await judge(work, run, selection, unjudged, wasRed) : new Map();
  signal.throwIfAborted();
  const agents = new Set(tree.edits.flatMap((edit) => (files.includes(edit.file) ? [...edit.agents] : [])));
  const turnover = board.record(
    run,
    selection,
    suite.byFile ?? false,
    judged,
    agents.size > 0 ? agents : new Set([MAIN_AGENT]),
  );
  board.lastSelection = selection;
  board.current = selection === 'all' || board.current === 'all' ? 'all' : new Set([...board.current, ...selection]);
  news.blocks.push(...newsOf(board.failing, turnover, work.isFirstTime));

  const result =
    run.passed.length + run.failures.length === 0
      ? 'no related tests'
      : `${count(run.passed.length, 'test')} passed, ${run.failures.length} failed`;
  news.notes.push(`${suite.runner} for ${shown}: ${result}${run.note ? ` (${run.note})` : ''}`);
  return true;
}
