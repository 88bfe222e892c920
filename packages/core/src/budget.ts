import type { StampedBlock } from './block.js';
import type { Json } from './json.js';
import { PRIORITIES } from './merge.js';

/** What became of a block. `sent` is absent when it was left out. */
export interface Fitted<Block> {
  block: Block;
  sent?: Block;
  cut: boolean;
}

/** A shorter excerpt says less than the summary does. */
const SMALLEST_EXCERPT = 80;

/**
 * Fits blocks into `budget`, as `measure` counts a whole or a cut one. Each priority is served
 * before the next; within one, small blocks go whole and the large ones share the rest.
 */
export function fitBudget<Block extends StampedBlock>(
  blocks: readonly Block[],
  budget: number,
  measure: (block: Block, cut: boolean) => number,
): Fitted<Block>[] {
  const rows = blocks.map((block) => {
    const fitted: Fitted<Block> = { block, cut: true };
    return { fitted, size: measure(block, false) };
  });
  let left = budget;
  let excerptsAllowed = true;
  for (const priority of PRIORITIES) {
    const tier = rows
      .filter((row) => row.fitted.block.priority === priority)
      .sort((a, b) => a.size - b.size);
    const large: Fitted<Block>[] = [];
    for (const { fitted, size } of tier) {
      if (size > left) large.push(fitted);
      else {
        Object.assign(fitted, { sent: fitted.block, cut: false });
        left -= size;
      }
    }
    if (!excerptsAllowed) continue;
    for (const [index, fitted] of large.entries()) {
      const share = Math.floor(left / (large.length - index));
      fitted.sent = excerpt(fitted.block, share, measure) ?? excerpt(fitted.block, left, measure);
      if (fitted.sent) left -= measure(fitted.sent, true);
      // No part of a large block may take the place of a more important one that was left out.
      else excerptsAllowed = false;
    }
  }
  return rows.map((row) => row.fitted);
}

/** As much of a block's start as fits in `room`, or else its summary, or else nothing. */
function excerpt<Block extends StampedBlock>(
  block: Block,
  room: number,
  measure: (block: Block, cut: boolean) => number,
): Block | undefined {
  let allowance = room - measure({ ...block, content: '' }, true);
  while (allowance >= SMALLEST_EXCERPT) {
    const content = shorten(block.content, allowance);
    if (content === undefined) break;
    const excess = measure({ ...block, content }, true) - room;
    if (excess <= 0) return { ...block, content };
    // Escaping made it longer than its length suggests.
    allowance = Math.floor((allowance * allowance) / (allowance + excess + 1));
  }
  if (!block.summary) return undefined;
  const summary = { ...block, content: block.summary, summary: undefined };
  return measure(summary, true) <= room ? summary : undefined;
}

const sizeOf = (value: Json | undefined): number => JSON.stringify(value ?? null).length;
const isList = (value: Json): value is readonly Json[] => Array.isArray(value);

/**
 * The head of a text, or JSON with whole values left out, in about `room` characters; nothing if
 * none is left.
 */
function shorten(content: Json, room: number): Json | undefined {
  return typeof content === 'string' ? head(content, room) : prune(content, room);
}

function head(text: string, room: number): string | undefined {
  if (room < 2) return undefined;
  const start = text.slice(0, room - 1);
  const lineEnd = start.lastIndexOf('\n');
  if (lineEnd > room * 0.8) return `${start.slice(0, lineEnd + 1)}…`;
  // The cut must not leave half of a surrogate pair.
  return `${start.replace(/[\ud800-\udbff]$/, '')}…`;
}

/** Keeps a list's first items, and an object's smallest fields. */
function prune(value: Json, room: number): Json | undefined {
  if (sizeOf(value) <= room) return value;
  if (value === null || typeof value !== 'object') return undefined;
  let left = room - 2;
  if (isList(value)) {
    const items: Json[] = [];
    for (const item of value) {
      left -= sizeOf(item) + 1;
      if (left < 0) break;
      items.push(item);
    }
    return items.length > 0 ? items : undefined;
  }
  const fields = Object.entries(value).map(([key, field]) => ({ key, field, size: sizeOf(field) }));
  const kept = new Map<string, Json>();
  for (const { key, field } of fields.toSorted((a, b) => a.size - b.size)) {
    const overhead = sizeOf(key) + 2;
    const pruned = field === undefined ? undefined : prune(field, left - overhead);
    if (pruned === undefined) continue;
    kept.set(key, pruned);
    left -= overhead + sizeOf(pruned);
  }
  if (kept.size === 0) return undefined;
  return Object.fromEntries(
    fields.filter(({ key }) => kept.has(key)).map(({ key }) => [key, kept.get(key)]),
  );
}
