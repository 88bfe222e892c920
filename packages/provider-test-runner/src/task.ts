import type { ContextBlock } from '@prebrief/core';
import { type Attempt, type Edit, MAIN_AGENT } from '@prebrief/kit/edits';
import { isInside, stampOf } from '@prebrief/kit/paths';
import { type Judgement, joined, judge, passingIn } from './age.js';
import { count, listOf, newsOf, timeoutBlock } from './blocks.js';
import { missingBuild } from './builds.js';
import { clip, type Described, describeFailure } from './failure.js';
import { isTestFile } from './kinds.js';
import { countLost, mayLoseTests } from './lost-tests.js';
import type { Mentions } from './mentions.js';
import { shownPath } from './paths.js';
import type { Change, Gap, Plan, Task } from './plan.js';
import { type Results, type Run, runSuite, type Setting } from './run.js';
import { type Selection, untouched } from './runners/runner.js';
import type { Hang, Scoreboard } from './scoreboard.js';

/** What there is to say about an event's runs, apart from the failures that stand. */
export interface News {
  blocks: ContextBlock[];
  gaps: Gap[];
  notes: string[];
  hasResult?: boolean;
}

export interface Work extends Setting, Pick<Attempt, 'confirm'> {
  /** How many shell commands have run so far. */
  commands: number;
  /** The time that a stop has when it need not wait for an edit's run first. */
  limitMs: number;
  task: Task;
  board: Scoreboard;
  news: News;
  mentions: Mentions;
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
  const stamp = stampOfAll(task);
  if (fresh.length === 0 || (board.state.is === 'timed-out' && board.state.stamp === stamp)) return;
  const changes = suite.byFile ? fresh : [...task.changes];
  const stamps = changes.map(([file]) => [file, stampOf(file)] as const);
  board.current = new Set();
  if (board.state.is === 'timed-out') board.state.hang = undefined;
  const selection = joined([selectionOf(changes.map(([, change]) => change)), board.unsettled()]);
  const files = fresh.map(([file]) => file);
  const allowed = work.deadline - Date.now();
  const outcome = selection.length > 0 ? await runAndRecord(work, selection, files) : 'recorded';
  if (outcome === 'recorded') for (const entry of stamps) board.tested.set(...entry);
  if (outcome !== 'timed-out') return;
  const fix = `Raise testRunner's "timeoutMs".`;
  const why = { message: `The tests for ${shown(work, files)} timed out.`, fix };
  board.state = { is: 'timed-out', why, stamp, hang: { selection, files, allowed } };
  work.news.blocks.push(timeoutBlock(suite.runner, shown(work, files)));
}

/** At the end of a turn: runs what imports don't lead to, and finds out whether tests were skipped or removed. */
export async function finishTurn(work: Work, plan: Plan): Promise<void> {
  const { task, board } = work;
  if (board.state.is === 'timed-out') return judgeHang(work, board.state);
  if (board.state.is !== 'judged') return;
  const edits = work.tree.edits.filter(({ file }) => task.changes.has(file));
  await runUnreached(work, edits, plan);
  const isLate = board.failing.some(({ isLate }) => isLate);
  const isOpen = board.failing.some(({ age }) => age === 'new' || age === 'unknown');
  if (isLate || (isOpen && board.commands !== work.commands)) await runMore(work, [], edits);
  await findLost(work, edits);
}

/** Finds out whether the failures that were told after one run are flaky. */
export async function repeatSeenOnce(work: Work): Promise<void> {
  const { board, news } = work;
  const { seenOnce } = board;
  if (seenOnce.length === 0 || board.state.is !== 'judged') return;
  const again = await runNow(work, joined(seenOnce.map(({ rerunWith }) => rerunWith)));
  if (again.kind !== 'report') return;
  board.settle(passingIn(again, board.failing, seenOnce));
  news.blocks.push(...newsOf(board.failing, { recovered: [], silenced: [] }, work.mentions));
}

/** A run that timed out is the edits' doing if the earlier content needs only a small part of that time. */
async function judgeHang(work: Work, state: { hang?: Hang }): Promise<void> {
  const { board, suite, tree } = work;
  if (!state.hang) return;
  const { selection, files, allowed } = state.hang;
  const deadline = Math.min(work.deadline, Date.now() + allowed / HANG_FACTOR);
  const before = await runSuite({ ...work, deadline }, 'earlier', selection);
  await work.confirm();
  if (before.kind !== 'timed-out' || deadline < work.deadline) state.hang = undefined;
  if (before.kind !== 'report' || before.passed.length === 0) return;
  const times = `${Math.ceil(before.ms / 1000)} s before the edits, and now not in ${Math.round(allowed / 1000)} s`;
  const error = `The tests for ${shown(work, files)} finished in ${times}. Look for an endless loop or wait.`;
  const failure = describeFailure({ error, trace: 'hang' }, suite.dir, tree.root, work.cwd);
  const run: Results = { kind: 'report', passed: [], skipped: [], failures: [failure], files: [], ms: allowed };
  board.record(run, selection, suite.byFile ?? false, new Map([[failure, { age: 'new' }]]), new Set([MAIN_AGENT]));
  for (const file of work.task.changes.keys()) board.tested.set(file, stampOf(file));
  board.state = { is: 'hung' };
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
  const hasTime = work.deadline - Date.now() > work.limitMs / 2;
  if (!board.memory.tooSlow.has(key) && (await runMore(work, more, edits)) !== 'timed-out') return;
  if (hasTime) board.memory.tooSlow.add(key);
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
  await work.confirm();
  const lost = before?.kind === 'report' ? countLost(before, board, suite.byFile ?? false) : { skipped: 0, removed: 0 };
  board.lost = { ...lost, stamp: stampOfAll(task) };
}

async function runNow(work: Work, selection: Selection): Promise<Run> {
  const run = await runSuite(work, 'now', selection);
  await work.confirm();
  if (run.command) work.news.notes.push(`Ran in ${shownPath(work.cwd, work.suite.dir)}: ${clip(run.command, 1000)}`);
  return run;
}

/**
 * After a run that told of no test: the project's own command, unless the edits are seen to have broken ours and theirs
 * alike. From then on in this turn, the present and the earlier content are both run that way.
 */
async function runUntouched(work: Work, judged: ReadonlyMap<Described, Judgement>): Promise<Run | undefined> {
  const suite = untouched(work.suite);
  const run = await runNow({ ...work, suite }, 'all');
  const isNew = [...judged.values()].some(({ age }) => age === 'new');
  if (isNew && (run.kind !== 'report' || run.failures.length > 0)) return undefined;
  work.suite = suite;
  work.board.isUntouched = true;
  return run;
}

const hasDeletedTests = ({ tree, suite }: Work): boolean =>
  tree.edits.some(({ file }) => isInside(suite.dir, file) && isTestFile(file) && !stampOf(file));

async function runAndRecord(work: Work, wanted: Selection, files: readonly string[], made?: Run): Promise<Recorded> {
  const { suite, board, news, tree, confirm } = work;
  const selection = suite.isUntouched ? 'all' : wanted;
  const run = made ?? (await runNow(work, selection));
  if (run.kind === 'timed-out') return run.kind;
  const why = run.kind === 'unable' ? run.finding : missingBuild(work, run.failures);
  if (why) {
    board.state = { is: 'unable', why };
    news.gaps.push({ ...why, forAgent: run.kind === 'report', files: [...files] });
  }
  if (why || run.kind === 'unable') return 'unable';

  const unjudged = run.failures.filter((failure) => !board.known(failure, run.failures));
  // A test that only came along may need what a deleted one set up, and in the whole suite get it from another.
  const cameAlong = ({ listed: { file } }: Described): boolean =>
    Boolean(suite.byFile && file && selection !== 'all' && !selection.includes(file));
  if (unjudged.some(cameAlong) && hasDeletedTests(work)) return runAndRecord(work, 'all', files);
  const wasRed = ({ identity, fingerprint }: Described): boolean =>
    board.memory.red.get(identity)?.fingerprint === fingerprint;
  const judged = unjudged.length > 0 ? await judge(work, run, selection, unjudged, wasRed) : new Map();
  await confirm();
  const isKnownAsNew = run.failures.some((failure) => board.known(failure, run.failures)?.age === 'new');
  if (run.isUnread && suite.language && !suite.isUntouched && !isKnownAsNew) {
    const own = await runUntouched(work, judged);
    if (own) return runAndRecord(work, selection, files, own);
  }
  const agents = new Set(tree.edits.flatMap((edit) => (files.includes(edit.file) ? [...edit.agents] : [])));
  const turnover = board.record(
    run,
    selection,
    suite.byFile ?? false,
    judged,
    agents.size > 0 ? agents : new Set([MAIN_AGENT]),
  );
  board.lastSelection = selection;
  board.commands = work.commands;
  board.current = selection === 'all' || board.current === 'all' ? 'all' : new Set([...board.current, ...selection]);
  news.blocks.push(...newsOf(board.failing, turnover, work.mentions));

  news.hasResult = true;
  news.notes.push(`${suite.runner} for ${shown(work, files)}: ${resultOf(run)}${run.note ? ` (${run.note})` : ''}`);
  return 'recorded';
}

function resultOf({ passed, failures, exitCodeOnly, isUnread }: Results): string {
  if (passed.length + failures.length === 0) return 'no related tests';
  if (exitCodeOnly || isUnread) return `the command ${failures.length > 0 ? 'failed' : 'passed'}`;
  return `${count(passed.length, 'test')} passed, ${failures.length} failed`;
}
