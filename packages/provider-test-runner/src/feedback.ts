import type { ContextBlock, Problem, ProviderContext, ProviderResult } from '@prebrief/core';
import { type Attempt, type EditedTree, MAIN_AGENT, type Turn, trackEdits } from '@prebrief/kit/edits';
import { realPath, stampOf } from '@prebrief/kit/paths';
import { failureBlocks, gapBlock } from './blocks.js';
import type { Options } from './options.js';
import { keyOf, planRuns, startsRun, unrelatedIn } from './plan.js';
import { untouched } from './runners/runner.js';
import { openSession, type Session } from './session.js';
import { finishTurn, type News, repeatSeenOnce, testChanges, type Work } from './task.js';
import { type Standing, verdictsOf } from './verdicts.js';

type Context = ProviderContext<Options>;

const LATER = /^(?:test_failures_of_unknown_age|flaky_tests)$/;

/** Whether this entry tests now. On the other events it only follows the edits. */
function isDue({ event, declaredOn }: Context): boolean {
  if (event.name === 'PostToolUse')
    return declaredOn === 'PostToolUse' && event.tools.some(({ kind }) => kind !== 'read');
  if (event.name === 'Stop') return declaredOn !== 'SubagentStop' || event.base !== undefined;
  return event.name === 'SubagentStop' && declaredOn !== 'Stop';
}

export async function giveFeedback(context: Context): Promise<ProviderResult> {
  const [session, turn] = [await openSession(context), await trackEdits(context)];
  const { event, options } = context;
  if (event.name === 'PostToolUse' && event.tools.some(({ kind }) => kind === 'command')) session.commands++;
  if (event.name === 'PostToolUse' && isDue(context)) {
    // The turn goes on after all, and its next run says what is still so.
    session.leftOver = [];
    await session.mentionsTo(event.agent?.id ?? MAIN_AGENT).recall(context);
  }
  const result = await turn.check({
    subject: 'the tests',
    waitMs: options.waitMs,
    isDue: isDue(context),
    unrelated: (tree) => unrelatedIn(tree, options),
    standing: () => resultOf(context, session, turn, { blocks: [], gaps: [], notes: [] }),
    run: (attempt) => test(context, session, attempt),
  });
  const leftOver = event.name === 'UserPromptSubmit' ? session.leftOver.splice(0) : [];
  return leftOver.length > 0 && !result.blocks?.length ? { ...result, blocks: leftOver } : result;
}

async function test(context: Context, session: Session, attempt: Attempt): Promise<ProviderResult> {
  const { trees, untold } = attempt;
  const news: News = { blocks: [...untold], gaps: [], notes: [] };
  const standings: Standing[] = [];
  for (const tree of trees)
    standings.push(...(await session.inTurn(() => testTree(tree, context, attempt, session, news))));
  await attempt.confirm();
  attempt.markChecked();
  if (context.event.name === 'Stop')
    session.leftOver.push(
      ...news.blocks.flatMap((block) => (LATER.test(block.type) ? { ...block, display: 'model' as const } : [])),
    );
  const gaps = trees.flatMap((tree) => session.stateOf(tree, context.options).gaps);
  const edited = trees.flatMap(({ edits }) => edits.map(({ file }) => file));
  const hasVerdicts = context.event.name === 'Stop' || standings.length > 0;
  return {
    ...resultOf(context, session, { id: attempt.turnId, trees }, news),
    verdicts: hasVerdicts ? verdictsOf(standings, gaps, edited) : [],
  };
}

function resultOf(context: Context, session: Session, turn: Pick<Turn, 'id' | 'trees'>, news: News): ProviderResult {
  const { event, options, budget } = context;
  const agent = event.agent?.id ?? MAIN_AGENT;
  const boards = turn.trees.flatMap((tree) => [...session.stateOf(tree, options).boards.values()]);
  const isStop = 'continued' in event;
  if (isStop) for (const board of boards) board.handOver(event.name === 'Stop' ? undefined : agent);
  const standing = new Map(
    boards.flatMap((board) => board.standing(agent)).map((each) => [`${each.fingerprint}${each.content.line}`, each]),
  );
  const failures = failureBlocks([...standing.values()], budget);
  const holds = options.hold && failures.length > 0;

  const forAgent = news.gaps
    .filter((gap) => gap.forAgent)
    .flatMap((gap) =>
      session.mentionsTo(agent).once(
        [gap],
        ({ message }) => `${turn.id} ${message}`,
        () => gapBlock(gap),
      ),
    );
  const blocks = [...(holds ? [] : failures), ...news.blocks, ...forAgent];
  // A runner that is missing in one package must not cost the verdicts of another.
  const outcome = !isStop && failures.length === 0 && !news.hasResult ? 'misconfigured' : undefined;
  return {
    blocks: [
      ...(holds ? failures : []),
      ...(isStop ? blocks.flatMap((block) => atStop(block, options.hold && !event.continued)) : blocks),
    ],
    decision: holds ? 'continue_with_feedback' : 'continue',
    problems: news.gaps
      .filter((gap) => !gap.forAgent && !isStop)
      .map(({ code = 'tests-not-run', message, fix }): Problem => ({ code, message, fix, outcome })),
    notes: news.notes,
  };
}

/** Whatever reaches the model at a stop makes the turn go on, which only a first time-out is worth. The receipt says the rest. */
function atStop(block: ContextBlock, mayHold: boolean): ContextBlock[] {
  if (block.type === 'test_timeout' && mayHold) return [block];
  return block.type === 'tests_recovered' || block.type === 'tests_silenced' ? [{ ...block, display: 'user' }] : [];
}

async function testTree(
  tree: EditedTree,
  context: Context,
  attempt: Attempt,
  session: Session,
  news: News,
): Promise<Standing[]> {
  const [{ event, options }, { env, signal, deadline, confirm }] = [context, attempt];
  signal.throwIfAborted();
  const agent = event.agent?.id ?? MAIN_AGENT;
  const isEnd = event.name === 'Stop';
  const isStop = 'continued' in event;
  const state = session.stateOf(tree, options);
  const authors = new Map(tree.edits.map(({ file, agents }) => [file, agents]));
  const changed = [...new Set([...authors.keys(), ...state.seen.keys()])].filter((file) =>
    startsRun(file, tree, options.files),
  );
  // Subagents that work side by side must not be sent into one another's files.
  const isWanted = (file: string): boolean => isEnd || (authors.get(file)?.has(agent) ?? true);
  const isBlocked =
    state.gaps.some(({ forAgent }) => forAgent) || [...state.boards.values()].some(({ unable }) => unable);
  const hasNews = changed.some((file) => isWanted(file) && state.seen.get(file) !== stampOf(file));
  const mustRepeat = isStop && [...state.boards.values()].some(({ seenOnce }) => seenOnce.length > 0);
  if (changed.length === 0 || !(hasNews || isBlocked || mustRepeat || isEnd)) return [];

  const stamps = changed.filter(isWanted).map((file) => [file, stampOf(file)] as const);
  // A run that is superseded halfway may leave failures behind, which must be cleared if its edit is undone.
  for (const [file] of stamps) state.seen.set(file, undefined);
  const plan = await planRuns(tree, changed, options);
  // What a build or an install has just made visible is still untested.
  for (const file of state.gaps
    .filter(({ message }) => !plan.gaps.some((gap) => gap.message === message))
    .flatMap(({ files }) => files)) {
    for (const board of state.boards.values()) board.tested.delete(file);
  }
  state.gaps = plan.gaps.filter(({ files }) => files.some((file) => authors.has(file)));
  news.gaps.push(...state.gaps);
  const standings: Standing[] = [];
  for (const task of plan.tasks) {
    const board = session.boardOf(state, keyOf(task.suite));
    const work: Work = {
      ...{ task, tree, options, env, signal, deadline, confirm, news, board, workspace: plan.workspace },
      suite: board.isUntouched ? untouched(task.suite) : task.suite,
      usesOwnBuild: task.usesOwnBuild,
      cwd: realPath(context.cwd),
      pool: session.pool,
      commands: session.commands,
      limitMs: attempt.limitMs,
      repeatWithinMs: isStop || event.base !== undefined ? Number.POSITIVE_INFINITY : options.waitMs,
      mentions: session.mentionsTo(agent),
    };
    await testChanges(work, isWanted);
    const files = [...task.changes.keys()].filter((file) => authors.has(file));
    // A flaky test must not hold a turn, so this gets the time first.
    if (isStop) await repeatSeenOnce(work);
    if (isEnd && files.length > 0) await finishTurn(work, plan);
    if (files.length > 0) standings.push({ board, files });
  }
  // An edit that was undone, or an import that was taken out, may leave a suite with no change to answer for.
  const planned = new Set(plan.tasks.map(({ suite }) => keyOf(suite)));
  if (options.files.length === 0)
    for (const key of state.boards.keys()) if (!planned.has(key)) state.boards.delete(key);
  for (const entry of stamps) state.seen.set(...entry);
  return standings;
}
