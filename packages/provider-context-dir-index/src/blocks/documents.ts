import type { ContextBlock } from '@prebrief/core';
import { digest } from '@prebrief/kit/text';
import type { Document } from '../documents/document.js';
import { splitLines } from '../ranking/markdown.js';
import type { Passage } from '../ranking/profile.js';

/** A document to send, and its passages that matter most. */
export interface Choice {
  document: Document;
  passages?: readonly number[];
  /** Why, for `prebrief preview`, unless that is already said. */
  reason?: string;
}

/** About what a block's label and markup add to its content. */
export const MARKUP_SIZE = 250;

export const pointerId = ({ path }: Document): string => `named:${path}`;

/** Names a document. `pathNote` says where relative paths start, if that is not obvious. */
export function pointerBlock({ document, passages = [] }: Choice, pathNote: string): ContextBlock {
  const sections = passages.flatMap((index) => document.profile?.passages[index] ?? []);
  const section = sections.find(({ heading }) => heading !== '');
  const where = section ? `, section "${section.heading}" (line ${section.line})` : '';
  // A nested rule is in no index, so the model learns what it is about here.
  const description = document.profile ? undefined : document.head().description;
  return {
    id: pointerId(document),
    type: 'context_pointer',
    label: 'Related project document',
    content: `${document.path}${description ? `: ${description}` : where}${pathNote}`,
    display: 'both',
    summary: document.path,
  };
}

/** Small documents go whole, and the large ones share what is left of `budget`. */
export function contentBlocks(
  choices: readonly Choice[],
  budget: number,
  pathNote: string,
): ContextBlock[] {
  const blocks = new Map<Document, ContextBlock>();
  let left = budget * 0.9;
  const bySize = choices.toSorted((a, b) => a.document.size - b.document.size);
  for (const [done, { document, passages = [] }] of bySize.entries()) {
    const room = Math.max(MARKUP_SIZE, left / (choices.length - done) - MARKUP_SIZE);
    const body = document.body();
    if (body === '') continue;
    const isWhole = body.length <= room;
    const content = isWhole
      ? body
      : `Parts of ${document.path}; the file has the rest.${pathNote}\n\n${excerptOf(document, room, passages)}`;
    left -= content.length + MARKUP_SIZE;
    blocks.set(document, {
      // The id goes by the text, so that an agent gets one text once, whichever files hold it.
      // Other sections of the same file are another fact, which a later task may still need.
      id: digest(body) + (isWhole ? '' : `:${passages[0]}`),
      type: 'context_document',
      label: document.path,
      content,
      display: 'both',
      summary: document.path,
      reference: document.path,
    });
  }
  return choices.flatMap(({ document }) => blocks.get(document) ?? []);
}

/** As many of the `wanted` passages as fit `room`, in the document's order, or else its start. */
function excerptOf(document: Document, room: number, wanted: readonly number[]): string {
  const lines = splitLines(document.text());
  const passages = document.profile?.passages ?? [];
  const taken = new Map<number, string>();
  let left = room;
  for (const index of new Set(wanted.flatMap((each) => withSubsections(passages, each)))) {
    const from = passages[index]?.line ?? 1;
    const to = passages[index + 1]?.line ?? lines.length + 1;
    const part = [`[from line ${from}]`, ...lines.slice(from - 1, to - 1)].join('\n').trimEnd();
    if (part.length > left && taken.size > 0) continue;
    taken.set(index, shorten(part, left, '\n'));
    left -= part.length;
  }
  const parts = [...taken].sort(([a], [b]) => a - b).map(([, part]) => part);
  return parts.join('\n\n') || shorten(document.body(), room, '\n');
}

/** A passage and up to three of its subsections, which often hold what its heading promises. */
function withSubsections(passages: readonly Passage[], index: number): number[] {
  const level = passages[index]?.level ?? 0;
  const indexes = [index];
  for (const next of level > 1 ? passages.slice(index + 1, index + 4) : []) {
    if (next.level > 0 && next.level <= level) break;
    indexes.push(index + indexes.length);
  }
  return indexes;
}

/** Cuts a text to `room`, at a `separator` if there is one in the second half. */
export function shorten(text: string, room: number, separator: string): string {
  if (text.length <= room) return text;
  const start = text.slice(0, Math.max(0, room - 1));
  const end = start.lastIndexOf(separator);
  // The cut may fall between the two halves of a character.
  return `${end > room / 2 ? start.slice(0, end) : start.replace(/[\ud800-\udbff]$/, '')}…`;
}
