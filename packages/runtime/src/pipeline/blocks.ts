import type { ContextBlock } from '@prebrief/core';
import type { Block, Image, PlacedImage, Run } from './types.js';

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

  const stamp = (block: ContextBlock): Block => ({
    source: entry.provider,
    priority: 'normal',
    display: 'model',
    ...block,
    owner: entry.provider,
    entryKey: entry.key,
  });
  const own = given.map(stamp).map((block) => {
    block.priority = entry.priority ?? block.priority;
    block.display = entry.display ?? block.display;
    block.verbatim = entry.adopted && isPlainHookText(block);
    return block;
  });
  return [...own, ...displaced.map((block) => ({ ...stamp(block), aside: true }))];
}
