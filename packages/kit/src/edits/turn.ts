import type { ProviderContext, ProviderResult } from '@prebrief/core';
import type { Repository } from '../git/repository.js';
import type { Check, OwnAttempt } from './attempt.js';
import { Checks } from './checks.js';
import { writesAnything } from './commands.js';
import { announceFormatter, awaitFormatters, isFormatterDue } from './formatter.js';
import { withScratch } from './scratch.js';
import type { WorkingTree } from './states.js';
import { MAIN_AGENT, Tracker, type View } from './tracker.js';
import { TreeEdits } from './tree-edits.js';
import { type EditedTree, type TreeView, viewOf } from './view.js';

/**
 * From one prompt of the user's to the next. What was there before the prompt is old, whoever wrote
 * it.
 */
export interface Turn {
  /** Differs from turn to turn. */
  id: number;
  /**
   * The project's working tree first, and then the worktrees and repositories that the agents have
   * worked in.
   */
  trees: readonly EditedTree[];
  /**
   * The event's result. A run that outlasts `waitMs` goes on, and its result is pushed. Call it on
   * every event.
   */
  check(check: Check): Promise<ProviderResult>;
}

interface FollowedTurn {
  tracker: Tracker;
  view: View;
  answer(check: Check<OwnAttempt>): Promise<ProviderResult>;
}

/**
 * `trackEdits` for the engine, which needs more of it. With a `name`, unchecked edits outlast a killed
 * process. `format` rewrites the edited files of a tree at the end of the turn.
 */
export async function followTurn(
  context: ProviderContext,
  name?: string,
  format?: (tree: TreeView) => Promise<void>,
): Promise<FollowedTurn> {
  const heardAt = Date.now();
  const create = () => {
    const tracker = new Tracker(name);
    return { tracker, checks: new Checks(tracker) };
  };
  const { tracker, checks } = await context.keep('@prebrief/kit/edits', create, async (kept) => {
    await kept.checks.close();
    await kept.tracker.close();
  });
  const { event } = context;
  const formatAll = async (): Promise<void> => {
    for (const tree of (await tracker.hear(context)).trees) await format?.(tree);
  };
  const isFormatting = event.name === 'Stop' && !event.base && isFormatterDue(context);
  const hear = async (): Promise<View> => {
    if (isFormatting) await awaitFormatters(context, name, formatAll);
    return tracker.hear(context);
  };
  // No run may go on beside a command that may write: they could share a database or a port.
  const startsCommand = event.name === 'PreToolUse' && writesAnything(event.tool);
  const view = await (startsCommand || isFormatting ? checks.pause(hear) : hear());
  const hasEdited = event.name === 'PostToolUse' && view.trees.some(({ edits }) => edits[0]);
  if (format && hasEdited && !event.base) announceFormatter(context, name);
  return { tracker, view, answer: (check) => checks.answer({ context, view, heardAt }, check) };
}

/**
 * What the turn has changed so far. Call it on every event of a provider that sets `tracksEdits`.
 */
export async function trackEdits(context: ProviderContext): Promise<Turn> {
  const { view, answer } = await followTurn(context);
  return { id: view.id, trees: view.trees, check: answer };
}

/**
 * Gives `use` a working tree whose edits are all that differs from a commit, untracked files
 * included. Rejects, with the reason, if the tree can't be followed.
 */
export function withEditsSince<T>(
  commit: string,
  repository: Repository,
  env: WorkingTree['env'],
  use: (tree: EditedTree) => T | Promise<T>,
): Promise<T> {
  return withScratch(async (store) => {
    const tree = new TreeEdits({ root: repository.root, repository, env }, repository.root, store);
    await tree.addAllSince(commit, MAIN_AGENT);
    if (tree.fault) throw new Error(tree.fault);
    return use(viewOf(tree, 0));
  });
}
