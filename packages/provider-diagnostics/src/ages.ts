import { isInside } from '@prebrief/kit/paths';
import { diffArrays } from 'diff';
import { bytesOf, linesOf } from './contents.js';
import type { Diagnostic } from './job.js';

/** Beyond this many changed lines, the whole file counts as one edited stretch. It keeps the diff linear. */
const MOST_CHANGED_LINES = 1000;

/** A changed file. A side is absent when the file didn't or doesn't exist. */
export interface Change {
  file: string;
  before?: Buffer;
  after?: Buffer;
}

export interface Aged extends Diagnostic {
  /** The trimmed text of its line. */
  source: string;
  age: 'new' | 'older' | 'unknown';
}

interface Placed extends Diagnostic {
  source: string;
  /** The same on both sides for an untouched line (`=`), and for the lines of one edited stretch (`~`). */
  anchor: string;
}

interface Side {
  lines: string[];
  anchors: string[];
}

/** Messages quote line numbers and counts, which change though the finding doesn't. */
const gist = ({ rule, message }: Placed): string => `${rule} ${message.replace(/\b\d+\b/g, '0')}`;

/** Ways to recognise an old finding, the surest first. */
const LIKENESSES: ((each: Placed) => unknown[] | undefined)[] = [
  (each) => [each.file, each.anchor, each.source, each.column, gist(each)],
  (each) => [each.file, each.anchor, each.source, gist(each)],
  // Moved, also to another file.
  (each) => [each.source, gist(each)],
  // Its line was edited.
  (each) => [each.file, each.anchor, gist(each)],
  // Reworded, because a type that it prints has changed.
  (each) => (each.rule && each.anchor.startsWith('=') ? [each.file, each.anchor, each.column, each.rule] : undefined),
];

/** The findings of `now`, which are older if they have a counterpart in `before`. Each old one excuses at most one. */
export function withAges(before: readonly Diagnostic[], now: readonly Diagnostic[], edits: readonly Change[]): Aged[] {
  const editOf = new Map(edits.map((edit) => [edit.file, edit]));
  const files = new Map<string, { before: Side; after: Side }>();
  const place = (each: Diagnostic, side: 'before' | 'after'): Placed => {
    const both = files.get(each.file) ?? align(editOf.get(each.file) ?? untouched(each.file));
    files.set(each.file, both);
    const { lines, anchors } = both[side];
    return { ...each, source: lines[each.line - 1] ?? '', anchor: anchors[each.line - 1] ?? '~end' };
  };

  const old = new Set(before.map((each) => place(each, 'before')));
  const placed = now.map((each) => place(each, 'after'));
  let fresh = placed;
  for (const likeness of LIKENESSES) {
    const waiting = new Map<string, Placed[]>();
    for (const each of old) {
      const key = JSON.stringify(likeness(each));
      if (key && !waiting.get(key)?.push(each)) waiting.set(key, [each]);
    }
    fresh = fresh.filter((each) => {
      const counterpart = waiting.get(JSON.stringify(likeness(each)))?.pop();
      return !(counterpart && old.delete(counterpart));
    });
  }
  const unmatched = new Set(fresh);
  // An error that is gone may have hidden what stood on the lines that nobody touched.
  const uncovered = [...new Set([...old].flatMap(({ hides }) => hides ?? []))];
  return placed.map((each) => {
    const { anchor, ...finding } = each;
    const wasHidden = anchor.startsWith('=') && uncovered.some((path) => isInside(path, each.file));
    return { ...finding, age: unmatched.has(each) ? (wasHidden ? 'unknown' : 'new') : 'older' };
  });
}

function untouched(file: string): Change {
  const bytes = bytesOf(file);
  return { file, before: bytes, after: bytes };
}

function align(edit: Change): { before: Side; after: Side } {
  const before: Side = { lines: linesOf(edit.before), anchors: [] };
  const after: Side = { lines: linesOf(edit.after), anchors: [] };
  let kept = 0;
  for (const { added, removed, value } of diffArrays(before.lines, after.lines, {
    maxEditLength: MOST_CHANGED_LINES,
  }) ?? []) {
    for (const _ of value) {
      const anchor = added || removed ? `~${kept}` : `=${kept++}`;
      if (!added) before.anchors.push(anchor);
      if (!removed) after.anchors.push(anchor);
    }
  }
  return { before, after };
}
