// Which blocks an event has for its audiences, before the ledger and the budget have their say.
import { type AnyEvent, type ContextBlock, HOOK_EVENTS } from '@prebrief/core';
import type { Feedback } from '../memory/feedback.js';
import type { Prepared } from './prepare.js';
import { isAmong } from './render-model.js';
import { succeeded } from './run.js';
import {
  type Block,
  type Image,
  isForModel,
  type PlacedImage,
  type Run,
  stamped,
  type Trigger,
} from './types.js';

const isPlainHookText = ({ type, content, display, id }: Block): boolean =>
  type === 'hook_output' && typeof content === 'string' && display === 'model' && id === undefined;

/** A run's blocks, attachments and feedback text, as blocks with their defaults filled in. */
export function blocksOf(
  { entry, result }: Run,
  place?: (image: Image) => PlacedImage | undefined,
): Block[] {
  const isFeedback = result.decision === 'continue_with_feedback';
  const texts = isFeedback && result.reason ? [result.reason] : [];
  const displaced: ContextBlock[] = [];
  for (const attachment of result.attachments ?? []) {
    const placed: PlacedImage | undefined = 'text' in attachment ? attachment : place?.(attachment);
    texts.push(placed?.text ?? '[An image was left out.]');
    displaced.push(...(placed?.blocks ?? []));
  }
  const given = [...(result.blocks ?? [])];
  if (texts.length > 0)
    given.push({
      type: 'feedback',
      label: 'Feedback',
      priority: 'high',
      content: texts.join('\n'),
    });

  const own = given.map((each) => {
    const block = stamped(each, entry);
    block.priority = entry.priority ?? block.priority;
    block.display = entry.display ?? block.display;
    block.verbatim = entry.adopted && isPlainHookText(block);
    return block;
  });
  return [...own, ...displaced.map((block) => stamped({ ...block, aside: true }, entry))];
}

/**
 * The runs' blocks in settings order. Each run also replaces its entry's standing feedback. At a
 * stop, the feedback that is given is what stands and has not held the turn yet.
 */
export function collectBlocks(
  prepared: readonly Prepared[],
  blocksByRun: ReadonlyMap<Run, Block[]>,
  { event, held }: Trigger,
  feedback: Feedback,
): Block[] {
  const isStop = 'continued' in event;
  const given = [...blocksByRun].flatMap(([run, blocks]) => {
    const { entry, result } = run;
    const isFeedback = result.decision === 'continue_with_feedback';
    const standing = blocks.filter((block) => isFeedback && isForModel(block) && !block.aside);
    // Before a call, a provider that tracks edits only notes the tree, so its silence means
    // nothing.
    const isBookkeeping =
      event.name === 'PreToolUse' &&
      entry.event !== event.name &&
      prepared.some((each) => each.entry === entry && each.provider?.traits.tracksEdits);
    // A push without feedback cleared what stood when it came. What stands now is newer than that.
    if (standing.length > 0 || (succeeded(run) && !isBookkeeping && !run.pushed))
      feedback.replace(entry.key, standing);
    return blocks.filter((block) => !(isStop && standing.includes(block)));
  });
  const entryKeys = prepared.map(({ entry }) => entry.key);
  const blocks = given.filter((block) => !feedback.isEcho(block, entryKeys));
  if (isStop) return feedback.atStop(event.continued, entryKeys, blocks);

  const isStart = event.name === 'SessionStart';
  if (held) {
    // The ledger doesn't know blocks without an id, and a second start would repeat them.
    const isNew = (block: Block): boolean =>
      !isStart || block.id !== undefined || !isAmong(block, held);
    return [...blocks.filter(isNew), ...feedback.lost(entryKeys)];
  }
  const isReopened = isStart && ['compact', 'resume'].includes(event.source);
  return isReopened ? [...blocks, ...feedback.again(entryKeys)] : blocks;
}

/** Hosts show no message on some events. A problem is told only once, so it waits for the next. */
export function isSeenByUser(event: AnyEvent): boolean {
  const { context, deny } = HOOK_EVENTS[event.name];
  return !('details' in event) || (context ? context !== 'only-text' : deny === 'tool');
}

/**
 * Drops what can't reach the model now, and adds waiting problems unless they would hold a turn.
 */
export function deliverable(
  blocks: Block[],
  event: AnyEvent,
  isStopped: boolean,
  problems: readonly Block[],
): Block[] {
  const { context, deny } = HOOK_EVENTS[event.name];
  const startsSubagent = event.name === 'SubagentStart';
  const isRefused = isStopped && (deny === 'action' || startsSubagent);
  if (!context || isRefused) return blocks.filter((block) => !isForModel(block));
  const endsTurn = 'continued' in event && !isStopped && !blocks.some(isForModel);
  if (endsTurn || startsSubagent || 'details' in event) return blocks;
  return [...blocks, ...problems];
}
