import type { ContextBlock } from '@prebrief/core';
import { type Edit, MAIN_AGENT } from '@prebrief/kit/edits';
import { isInside, stampOf } from '@prebrief/kit/paths';
import { joined, judge, TIMED_OUT } from './age.js';
import { count, listOf, newsOf, timeoutBlock } from './blocks.js';
import { missingBuild } from './builds.js';
import { type Described, describeFailure } from './failure.js';
import { countLost, mayLoseTests } from './lost-tests.js';
import { shownPath } from './paths.js';
import type { Change, Gap, Plan, Task } from './plan.js';
import { type Results, runSuite, type Setting } from './run.js';
import type { Selection } from './runners/runner.js';
import type { Hang, Scoreboard } from './scoreboard.js';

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

const HANG_FACTOR = 4;

type Recorded = 'recorded' | 'timed-out' | 'unable';

const selectionOf = (changes: readonly Change[]): Selection =>
  joined(changes.map(({ reach }) => (reach === 'all' ? reach : [...reach])));
const shown = ({ cwd }: Work, files: readonly string[]): string => listOf(files.map((file) => shownPath(cwd, file)));
const stampOfAll = ({ changes }: Task): string => [...changes.keys()].map((file) => `${file} ${stampOf(file)}`).join();

/** Runs the tests that the untested changes that `isWanted` admits can reach. */
export async function testChanges(work: Work, isWanted: (file: string) => boolean): Promise<void> {
  const { task, board, suite } = work;
  const fresh = [...task.changes].filter(([file]) => isWanted(file) && board.tested.get(file) !== stampOf(file));
  if (fresh.length === 0 || board.unable?.isFinalFor === stampOfAll(task)) return;
  const changes = suite.byFile ? fresh : [...task.changes];
  const stamps = changes.map(([file]) => [file, stampOf(file)] as const);
  board.current = new Set();
  board.hang = undefined;
  const selection = joined([selectionOf(changes.map(([, change]) => change)), board.unsettled()]);
  const files = fresh.map(([file]) => file);
  const allowed = work.deadline - Date.now();
  const outcome = selection.length > 0 ? await runAndRecord(work, selection, files) : 'recorded';
  if (outcome === 'recorded') for (const entry of stamps) board.tested.set(...entry);
  if (outcome !== 'timed-out') return;
  const fix = `Raise testRunner's "timeoutMs".`;
  board.unable = { message: `The tests for ${shown(work, files)} timed out.`, fix, isFinalFor: stampOfAll(task) };
  board.hang = { selection, files, allowed };
  work.news.blocks.push(timeoutBlock(suite.runner, shown(work, files)));
}

/** At the end of a turn: runs what imports don't lead to, and finds out whether tests were skipped or removed. */
export async function finishTurn(work: Work, plan: Plan): Promise<void> {
  const { task, board } = work;
  if (board.hang) return judgeHang(work, board.hang);
  if (board.unable || board.hasHung) return;
  const edits = work.tree.edits.filter(({ file }) => task.changes.has(file));
  await runUnreached(work, edits, plan);
  const isLate = board.failing.some(({ why }) => why === TIMED_OUT);
  const isOpen = board.failing.some(({ age }) => age === 'new' || age === 'unknown');
  if (isLate || (isOpen && board.mayBeCured)) await runMore(work, [], edits);
  await findLost(work, edits);
}

/** A run that timed out is the edits' doing if the earlier content needs only a small part of that time. */
async function judgeHang(work: Work, { selection, files, allowed }: Hang): Promise<void> {
  const { board, suite, tree } = work;
  const deadline = Date.now() + allowed / HANG_FACTOR;
  if (deadline > work.deadline || !board.unable) return;
  const before = await runSuite({ ...work, deadline }, 'earlier', selection);
  work.signal.throwIfAborted();
  board.hang = undefined;
  if (before.kind !== 'report' || before.passed.length === 0) return;
  const times = `${Math.ceil(before.ms / 1000)} s before the edits, and now not in ${Math.round(allowed / 1000)} s`;
  const error = `The tests for ${shown(work, files)} finished in ${times}. Look for an endless loop or wait.`;
  const failure = describeFailure({ error, trace: 'hang' }, suite.dir, tree.root, work.cwd);
  const run: Results = { kind: 'report', passed: [], skipped: [], failures: [failure], files: [], ms: allowed };
  board.record(run, selection, suite.byFile ?? false, new Map([[failure, { age: 'new' }]]), new Set([MAIN_AGENT]));
  board.unable = undefined;
  for (const file of work.task.changes.keys()) board.tested.set(file, stampOf(file));
  board.hasHung = true;
}

function runMore(work: Work, more: Selection, edits: readonly Edit[]): Promise<Recorded> {
  const { suite, board } = work;
  const selection = joined([more, suite.byFile ? board.unsettled() : board.lastSelection]);
  return runAndRecord(
    work,
    selection,
    edits.map(({ file }) => file),
  );
}

async function runUnreached(work: Work, edits: readonly Edit[], plan: Plan): Promise<void> {
  const { task, board, suite } = work;
  const { current } = board;
  const wanting = edits.filter(({ file }) => task.changes.get(file)?.atEnd);
  board.unreached = [];
  if (current === 'all' || wanting.length === 0) return;
  const unreached: string[] = [];
  for (const { file } of wanting) {
    const { reach = 'all', atEnd } = task.changes.get(file) ?? {};
    const isImported = reach === 'all' || [...reach].some((each) => board.ran.has(each));
    if (atEnd === 'all' || !isImported) unreached.push(file);
  }
  const more =
    unreached.length > 0 ? 'all' : plan.opaqueTests().filter((file) => isInside(suite.dir, file) && !current.has(file));
  if (more.length === 0) return;
  // What has once taken too long is not waited for at every stop.
  const key = more === 'all' ? more : 'opaque';
  if (!board.memory.tooSlow.has(key) && (await runMore(work, more, edits)) !== 'timed-out') return;
  board.memory.tooSlow.add(key);
  board.unreached = unreached.length > 0 ? unreached : wanting.map(({ file }) => file);
}

async function findLost(work: Work, edits: readonly Edit[]): Promise<void> {
  const { task, board, suite } = work;
  if (board.lost.stamp === stampOfAll(task)) return;
  const suspects: Change[] = [];
  for (const edit of edits)
    if (await mayLoseTests(edit)) suspects.push(task.changes.get(edit.file) ?? { reach: 'all' });
  const selection = suite.byFile ? selectionOf(suspects) : board.lastSelection;
  const before = suspects.length > 0 ? await runSuite(work, 'earlier', selection) : undefined;
  const lost = before?.kind === 'report' ? countLost(before, board, suite.byFile ?? false) : { skipped: 0, removed: 0 };
  board.lost = { ...lost, stamp: stampOfAll(task) };
}

async function runAndRecord(work: Work, selection: Selection, files: readonly string[]): Promise<Recorded> {
  const { suite, board, news, tree, signal } = work;
  const run = await runSuite(work, 'now', selection);
  signal.throwIfAborted();
  if (run.kind === 'timed-out') return run.kind;
  board.unable = run.kind === 'unable' ? run.finding : missingBuild(work, run.failures);
  if (board.unable) news.gaps.push({ ...board.unable, forAgent: run.kind === 'report', files: [...files] });
  if (board.unable || run.kind === 'unable') return 'unable';

  const unjudged = run.failures.filter((failure) => !board.known(failure, run.failures));
  const wasRed = ({ identity, fingerprint }: Described): boolean =>
    board.memory.red.get(identity)?.fingerprint === fingerprint;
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
  news.notes.push(`${suite.runner} for ${shown(work, files)}: ${result}${run.note ? ` (${run.note})` : ''}`);
  return 'recorded';
}
