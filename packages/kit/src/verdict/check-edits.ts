// The engine's way through one event: is a check due, what does it find, and who is told.
import type { ContextBlock, ProviderContext, ProviderResult, ToolCall } from '@prebrief/core';
import type { OwnAttempt } from '../edits/attempt.js';
import { keptPath } from '../edits/kept.js';
import { followTurn } from '../edits/turn.js';
import type { TreeView } from '../edits/view.js';
import { isInside, realPath, relativePath } from '../paths/index.js';
import { messageOf } from '../text/read.js';
import { Breaks } from './breaks.js';
import { TEST_FILE } from './failure.js';
import { Feedback } from './feedback.js';
import { format } from './format.js';
import { type Judgement, judge } from './judge.js';
import type { Gap } from './left-out.js';
import { takesFiles } from './observe.js';
import { bareOutcome } from './outcome.js';
import { concerns, editsOf, type Plan, plansFor, type Task } from './plans.js';
import { notChecked, verdictsOf } from './receipt.js';
import { Runs } from './runs.js';
import { isAbove } from './select.js';
import type { Checker, FoundCommand } from './tool.js';
import { WarmProcesses } from './warm.js';

/** A person doesn't wait for a run that is known to take longer than this. */
const LONGEST_ATTENDED_MS = 30_000;
const TEST_FOLDER = /(?:^|\/)(?:tests?|specs?|__tests__|__snapshots__|e2e|testdata)\//;

/**
 * The whole `provide` of a provider that checks edits with the project's own commands. Set
 * `tracksEdits` and `batch` on the provider, and call it on every event.
 */
export async function checkEdits(
  context: ProviderContext,
  checker: Checker,
): Promise<ProviderResult> {
  const { event, options } = context;
  const { name, subject, waitMs = 10_000 } = checker;
  let formatFailure: string | undefined;
  const formatTree = async (tree: TreeView): Promise<void> => {
    await format(checker, tree, context).catch((error) => {
      formatFailure = `The edited files were not formatted: ${messageOf(error)}`;
    });
  };
  const turn = await followTurn(context, name, checker.format ? formatTree : undefined);
  const { tracker } = turn;
  const { trees } = turn.view;

  const breaksFile = (): string => keptPath([name, options, event.sessionId, context.projectDir]);
  const memory = await context.keep(
    JSON.stringify(['@prebrief/kit/verdict', options]),
    () => ({
      histories: new Map(),
      breaks: new Breaks(event.base ? undefined : breaksFile()),
      warm: new WarmProcesses(),
      // The main conversation has no id.
      byAgent: new Map<string | undefined, Feedback>(),
    }),
    ({ warm }) => warm.close(),
  );
  const feedback = memory.byAgent.get(event.agent?.id) ?? new Feedback();
  memory.byAgent.set(event.agent?.id, feedback);
  const task: Task = {
    context,
    checker,
    tracker,
    memory,
    confirmed: feedback.confirmed,
    isMain: !event.agent,
    isStop: 'continued' in event,
    waitMs,
    notes: [],
    found: new Map(),
  };

  if (event.name === 'PreToolUse')
    feedback.latestCall = { id: event.tool.id, startedAt: Date.now(), trees };
  if (event.name === 'PostToolUse' && event.tool.succeeded && event.tool.command)
    for (const plan of await plansFor(trees, task)) takeAgentsRun(event.tool, plan, task, feedback);

  const isDue = isCheckDue(trees, task, feedback);
  const plans = isDue ? await plansFor(trees, task) : [];
  // An entry with nothing to run or to say must not queue up behind another's long run.
  const hasWork =
    plans.length + feedback.judgements.length > 0 ||
    checker.nothingFound !== undefined ||
    trees.some(({ source }) => source.fault);
  const durationMs = expectedMs(plans, task);
  const result = await turn.answer({
    subject,
    isDue: isDue && hasWork,
    // An edit doesn't wait at all for a run that is known to take longer than `waitMs`.
    waitMs: durationMs > waitMs ? 0 : waitMs,
    outlastsTurn: event.attended && !event.base && durationMs > LONGEST_ATTENDED_MS,
    unrelated: (tree) =>
      tree.edits.map(({ file }) => file).filter((file) => !concerns(checker, tree, file)),
    standing: () => ({ ...feedback.standing(), status: memory.byAgent.get(undefined)?.breaks }),
    run: (attempt) => check(attempt, { ...task, notes: [] }, feedback),
  });
  if (formatFailure) return { ...result, userMessage: formatFailure };
  if (event.name !== 'UserPromptSubmit' || feedback.checkedStates !== statesOf(trees))
    return result;
  const notices = shownTo('model', feedback.notices.splice(0));
  return { ...result, blocks: [...(result.blocks ?? []), ...notices] };
}

const statesOf = (trees: readonly TreeView[]): string => trees.map(({ state }) => state).join();

const shownTo = (display: 'model' | 'user', blocks: readonly ContextBlock[]): ContextBlock[] =>
  blocks.map((block) => ({ ...block, display }));

function isCheckDue(trees: readonly TreeView[], task: Task, feedback: Feedback): boolean {
  const { isStop, tracker } = task;
  const { event, declaredOn } = task.context;
  const isAfterEdits = declaredOn === 'PostToolUse';
  const isOwnEvent = isStop
    ? isAfterEdits || declaredOn === event.name || event.base
    : isAfterEdits && declaredOn === event.name && !event.base;
  // In a tree that can't be followed, any call that may have written counts as an edit.
  const hasEdits = trees.some(
    (tree) => editsOf(tree, task)[0] || (tree.source.fault && (tracker.hasWritten || event.base)),
  );
  if (!isOwnEvent || !(hasEdits || feedback.breaks)) return false;
  return (hasEdits && isStop) || feedback.stamp !== stampOf(trees, task, feedback);
}

/** Differs whenever a new check might have something else to say. */
function stampOf(trees: readonly TreeView[], task: Task, feedback: Feedback): string {
  const edits = trees.flatMap((tree) => editsOf(tree, task).map(({ file, stamp }) => file + stamp));
  // A command may cure a failure without editing a file, as by installing a package.
  const circumstances = feedback.isUnsettled && [task.tracker.moment, statesOf(trees)];
  return String([edits, circumstances]);
}

/**
 * One spelling for the ways to type the same command. A pipe is not dropped, because it would hide
 * the exit code.
 */
const normalized = (line = ''): string =>
  line
    .replace(/\s+/g, ' ')
    .replace(/ 2>&1 ?$/, '')
    .trim()
    .replace(/^(npm|pnpm|yarn) run /, '$1 ');

/** Where the agent has just run the very command, and it passed, it need not run again. */
function takeAgentsRun(call: ToolCall, plan: Plan, task: Task, { latestCall }: Feedback): void {
  const { command, tree, history } = plan;
  const { tracker, context } = task;
  const isSameCommand =
    normalized(call.command) === normalized(command.line) && realPath(context.cwd) === command.dir;
  const isSameContent = latestCall?.trees.some(({ state }) => state === tree.state);
  if (!isSameCommand || !isSameContent || latestCall?.id !== call.id || tracker.isWriting) return;
  if (takesFiles(command)) return;
  // A run of ours on the same content is kept, because it has counted the tests.
  const own = history.get(tree.state, plan);
  const isOwnGood = own?.end === 'passed' && !own.isFromCopy;
  const outcome = isOwnGood ? own : bareOutcome('passed', Date.now() - latestCall.startedAt);
  history.set(tree.state, plan, { ...outcome, moment: tracker.moment });
}

/** How long this event's check will take, as far as earlier runs tell. */
function expectedMs(plans: readonly Plan[], { tracker, isStop }: Task): number {
  let sum = 0;
  for (const plan of plans) {
    const { history, tree } = plan;
    const isKnown = history.get(tree.state, plan)?.moment === tracker.moment;
    const hasQuickPass = !isStop && [...(history.last?.tools.values() ?? [])].some(Boolean);
    if (!isKnown && !hasQuickPass) sum += history.wholeMs ?? 0;
  }
  return sum;
}

async function check(attempt: OwnAttempt, task: Task, feedback: Feedback): Promise<ProviderResult> {
  const { context, checker, memory, isStop, notes } = task;
  const { trees } = attempt;
  memory.breaks.enter(attempt.turnId);
  const judgements: Judgement[] = [];
  for (const plan of await plansFor(trees, task)) {
    if (!judgements.some((outer) => answersFor(outer, plan.command)))
      judgements.push(await judgePlan(plan, attempt, task, feedback));
  }
  feedback.checkedStates = statesOf((await attempt.settle()).trees);
  attempt.markChecked();
  if (task.isMain) for (const judgement of judgements) memory.breaks.record(judgement);

  // A test that is written first is meant to fail.
  const paths = trees.flatMap((tree) =>
    editsOf(tree, task).map(({ file }) => `/${relativePath(tree.root, file)}`),
  );
  const isOnlyTests =
    paths[0] && paths.every((path) => TEST_FILE.test(path) || TEST_FOLDER.test(path));
  const mended = feedback.update(judgements, context, checker.hold !== false && !isOnlyTests);
  feedback.stamp = stampOf(trees, task, feedback);

  const uncovered = trees.flatMap((tree) => gapIn(tree, judgements, task) ?? []);
  const gaps = [...judgements.flatMap(({ gap }) => gap ?? []), ...uncovered];
  const verdicts = [...verdictsOf(judgements), ...uncovered.map((gap) => notChecked(gap))];
  const { decision, blocks = [] } = feedback.standing();
  // At a stop, whatever reaches the model makes the turn go on.
  const news = isStop ? shownTo('user', mended) : [...feedback.notices, ...mended];
  const problems = gaps.map(({ code, message, fix }) => ({
    code,
    message: `Not checked: ${message.replace(/\.?$/, '.')}`,
    fix,
  }));
  return {
    decision,
    blocks: [...blocks, ...news],
    verdicts: paths.length + gaps.length > 0 ? verdicts : [],
    problems: isStop ? [] : problems,
    notes,
  };
}

/** Whether a workspace's command has run a member's tests, with a result that is beyond doubt. */
function answersFor({ command, outcome, failures }: Judgement, member: FoundCommand): boolean {
  if (!outcome || !isAbove(command, member)) return false;
  const hasRunScript = outcome.folders?.includes(member.dir) && member.tool === command.tool;
  const isSure = failures.every(({ age }) => age !== 'unknown');
  return (hasRunScript && isSure) || outcome.reached.some((file) => isInside(member.dir, file));
}

async function judgePlan(
  plan: Plan,
  attempt: OwnAttempt,
  task: Task,
  feedback: Feedback,
): Promise<Judgement> {
  const { context, checker } = task;
  const { command } = plan;
  const told = feedback.judgements.find((each) => each.command.id === command.id)?.failures ?? [];
  const unable = (gap: Gap): Judgement => ({ ...plan, failures: told, gap });
  if (command.lacks) return unable(command.lacks);
  let permit = await context.permit(command.line, command.dir);
  try {
    if (!('refusal' in permit)) {
      const runs = new Runs(plan, task, attempt, permit.wrapper);
      plan.build = await checker.tools
        .find(({ name }) => name === command.tool)
        ?.build?.(runs.edits);
      if (plan.build) permit = await context.permit(runs.line, command.dir);
      if (!('refusal' in permit)) return await judge(runs, told);
    }
    return unable({ code: 'check-refused', ...permit.refusal });
  } catch (error) {
    attempt.signal.throwIfAborted();
    const message = `\`${command.line}\` could not be run: ${messageOf(error)}`;
    return unable({ code: 'check-unable', message, fix: 'For more, run: prebrief doctor' });
  }
}

/** Why no command has answered for the edits in this tree, if that is so. */
function gapIn(tree: TreeView, judgements: readonly Judgement[], task: Task): Gap | undefined {
  const files = editsOf(tree, task).map(({ file }) => file);
  const { fault } = tree.source;
  const fix = 'Start the agent in the folder of a project.';
  if (fault) return { code: 'check-unable', message: fault, fix, files };
  const isCovered = !files[0] || judgements.some((each) => each.tree === tree && each.files[0]);
  const { nothingFound } = task.checker;
  return isCovered ? undefined : nothingFound && { ...nothingFound, files };
}
