import { stripVTControlCharacters } from 'node:util';
import type { StampedBlock } from '@prebrief/core';

/** Text that a terminal shows as it is: no control codes, no direction overrides. */
export function plain(text: string, limit = Number.POSITIVE_INFINITY): string {
  const clean = stripVTControlCharacters(text.slice(0, limit * 2))
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '')
    .trim();
  return (clean.length > limit ? `${clean.slice(0, limit - 1)}…` : clean).replace(/\p{Surrogate}/gu, '');
}

export const oneLine = (text: string, limit: number): string => plain(text, limit).replace(/\s*\n\s*/g, ' ');

/** Each item once, and past `room` characters only how many more there are. */
export function listWithin(items: readonly string[], room: number, separator = ', '): string {
  const all = [...new Set(items)];
  let count = 1;
  while (count < all.length && all.slice(0, count + 1).join(separator).length <= room) count++;
  return [...all.slice(0, count), ...(count < all.length ? [`and ${all.length - count} more`] : [])].join(separator);
}

const isShownWhole = ({ summary, content, display }: StampedBlock): boolean =>
  summary === undefined && (display === 'user' || typeof content === 'string');

const wholeText = ({ label, content }: StampedBlock): string =>
  plain(typeof content === 'string' ? content : `${label}: ${JSON.stringify(content)}`, 2000);

/** One line for what the model was told, then what is shown whole or is for the user alone. */
export function renderForUser(blocks: readonly StampedBlock[]): string[] {
  const shown = blocks.filter(({ display }) => display !== 'model');
  const briefed = shown.filter((block) => block.display === 'both' && !isShownWhole(block));
  const summaries = briefed.map(({ summary, label }) => oneLine(summary ?? label, 200).replace(/\.$/, ''));
  const rest = shown
    .filter((block) => !briefed.includes(block))
    .map((block) => (block.summary === undefined ? wholeText(block) : oneLine(block.summary, 500)));
  return [
    ...(summaries.length > 0 ? [`Briefing Claude: ${listWithin(summaries, 240)}`.replace(/[^!?…]$/u, '$&.')] : []),
    ...rest,
  ];
}
