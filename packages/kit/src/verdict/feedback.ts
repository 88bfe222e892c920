import type { ContextBlock, ProviderContext, ProviderResult, Status } from '@prebrief/core';
import type { TreeView } from '../edits/view.js';
import { realPath, relativePath } from '../paths/index.js';
import { countOf, listOf } from '../text/counts.js';
import { isBreak } from './ages.js';
import { failureBlocks, lineBlock, otherFailureBlocks } from './blocks.js';
import type { Judgement } from './judge.js';
import { nameOf, summaryOf } from './receipt.js';

/** What one agent has been told by one entry, over all turns. */
export class Feedback {
  /** Those of the last check. */
  judgements: readonly Judgement[] = [];
  /** The identities of the new failures that have had their second look. */
  readonly confirmed = new Set<string>();
  /** The stamp of the edits that were last checked. */
  stamp = '';
  /** What else the last check had to say. A stop can't say it, so the next prompt does. */
  notices: ContextBlock[] = [];
  /** The states of the trees after the last check. Its notices hold only for those. */
  checkedStates = '';
  /** The agent's latest tool call, and the trees as they were when it began. */
  latestCall?: { id: string; startedAt: number; trees: readonly TreeView[] };
  /** The blocks that hold the end of the turn. */
  #standing: ContextBlock[] = [];
  #checks = 0;

  /** The status that shows the agent's breaks. Nothing once they are mended. */
  get breaks(): Status | undefined {
    const summaries = this.judgements
      .filter(({ failures }) => failures.some(isBreak))
      .map((judgement) => summaryOf(judgement));
    return summaries[0] ? { state: 'failing', summary: summaries.join(', ') } : undefined;
  }

  /** Whether the last check has left anything failing, in doubt or unchecked. */
  get isUnsettled(): boolean {
    return this.judgements.some(
      ({ failures, gap }) => gap || failures.some(({ age }) => age === 'new' || age === 'unknown'),
    );
  }

  /** Each result replaces the feedback that stands, so an event without a check gives it again. */
  standing(): ProviderResult {
    const blocks = this.#standing;
    return blocks.length > 0 ? { decision: 'continue_with_feedback', blocks } : {};
  }

  /** Takes in a check's judgements, and gives the line on what has been mended. */
  update(
    judgements: readonly Judgement[],
    context: ProviderContext,
    holds: boolean,
  ): ContextBlock[] {
    const dir = realPath(context.cwd);
    const items = judgements.flatMap(({ command, failures }) =>
      failures.map((failure) => ({ ...failure, command })),
    );
    const breaks = failureBlocks(items.filter(isBreak), dir, context.budget);
    const warnings = items.filter(({ age, isWarning }) => age === 'new' && isWarning);
    const unproven = judgements.flatMap(({ edits }) => edits.filter(({ isProven }) => !isProven));
    const lost = judgements.reduce((sum, { lostTests = 0 }) => sum + lostTests, 0);

    // A failure that has only moved to another line keeps its block, and so is not sent again.
    const asTold = (block: ContextBlock): ContextBlock =>
      this.#standing.find(({ id }) => id === block.id) ?? block;
    this.#standing = holds ? breaks.map(asTold) : [];
    // A block that doesn't hold the turn is told only once for each id. A break must be told after
    // each check, so its id gets the check's number.
    const serial = ++this.#checks;
    const notices = [
      ...(holds ? [] : breaks.map((block) => ({ ...block, id: `${block.id}-${serial}` }))),
      ...failureBlocks(warnings, dir, context.budget),
      ...otherFailureBlocks(items, dir, unproven),
    ];
    if (lost > 0) {
      const line = `Since the edits, ${countOf(lost, 'test')} no longer run${lost === 1 ? 's' : ''}`;
      const advice = ' Look for a stray `.only`, a skip or a deleted test.';
      notices.push({ ...lineBlock('tests_silenced', line, advice), id: `lost-${lost}` });
    }
    this.notices = notices.map((block) => ({ ...block, aside: true }));

    const before = this.judgements;
    this.judgements = judgements;
    // A failing test that was skipped or deleted doesn't pass again.
    const isClear = lost === 0 && !items.some((item) => item.age === 'unknown' || isBreak(item));
    const names = new Set<string>();
    for (const { command, failures } of isClear ? before : []) {
      const now = judgements.find((each) => each.command.id === command.id);
      for (const failure of now?.outcome ? failures.filter(isBreak) : []) {
        const { file, scope, identity } = failure;
        if (items.some((item) => item.identity === identity)) continue;
        names.add(
          file && scope !== 'run' ? relativePath(dir, file) : nameOf(failure, command, dir),
        );
      }
    }
    const line = `${listOf([...names])} pass${names.size === 1 ? 'es' : ''} again`;
    return names.size > 0 ? [lineBlock('checks_recovered', line)] : [];
  }
}
