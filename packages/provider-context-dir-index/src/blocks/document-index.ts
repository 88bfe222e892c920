// The index lets the model choose a document itself, so it names as many as there is room for.
import type { ContextBlock } from '@prebrief/core';
import { countOf } from '@prebrief/kit/text';
import type { FoundFile } from '../documents/scan.js';
import type { Head } from '../ranking/markdown.js';
import { shorten } from './documents.js';

/** A document of the index. Where there are too many for remarks, its head is not read. */
export interface IndexEntry extends FoundFile {
  head?: Head;
}

/** A line of the index. Only its remark can be shortened. */
interface Row {
  name: string;
  remark: string;
}

/** Gives the rows for the documents of one configured folder. */
type Layout = (entries: readonly IndexEntry[]) => Row[];

const LONGEST_REMARK = 600;
/** A shorter remark says less than the name does. */
const SHORTEST_REMARK = 24;
const DEEPEST_FOLDER = 8;

/** Takes the first layout that fits `room`, and shortens all of its remarks to the same length. */
export function indexBlock(
  entries: readonly IndexEntry[],
  room: number,
  pathNote: string,
): ContextBlock | undefined {
  if (entries.length === 0) return undefined;
  const roots = groupBy(entries, ({ path, name }) => path.slice(0, -name.length));
  const fit = (layout: Layout, shortest: number, longest: number): string | undefined => {
    const rows = roots.flatMap(([root, members]) => [
      { name: `Project context available in ${root || './'}:`, remark: '' },
      ...layout(members),
    ]);
    return drawWithin(rows, room, shortest, longest);
  };
  let text: string | undefined;
  if (entries.every(({ head }) => head)) {
    text = fit(rowPerFile, LONGEST_REMARK, LONGEST_REMARK);
    text ??= fit(rowPerFileByFolder, SHORTEST_REMARK, LONGEST_REMARK);
  }
  for (let depth = DEEPEST_FOLDER; !text && depth >= 0; depth--)
    text = fit((members) => rowPerFolder(members, depth), 0, room);
  if (!text) return undefined;
  return {
    id: 'index',
    type: 'context_index',
    label: 'Project context',
    content: text + pathNote,
    display: 'both',
    summary: `an index of ${countOf(entries.length, 'document')}`,
  };
}

const rowPerFile: Layout = (entries) =>
  entries.map(({ name, head }) => ({ name, remark: remarkOf(name, head) }));

/** Saves room by writing each folder once, above its files. */
const rowPerFileByFolder: Layout = (entries) =>
  byFolder(entries, DEEPEST_FOLDER).flatMap(([folder, members]) => {
    const rows = rowPerFile(members);
    if (folder === '' || rows.length === 1) return rows;
    const indented = rows.map((row) => ({ ...row, name: `  ${row.name.slice(folder.length)}` }));
    return [{ name: folder, remark: '' }, ...indented];
  });

/** The remark of a folder is the names of its files. */
const rowPerFolder = (entries: readonly IndexEntry[], depth: number): Row[] =>
  byFolder(entries, depth).map(([folder, members]) => {
    const names = members.map(({ name }) => name.slice(folder.length)).join(', ');
    return members.length === 1
      ? { name: folder + names, remark: '' }
      : { name: `${folder || './'} (${members.length} files)`, remark: names };
  });

function byFolder(entries: readonly IndexEntry[], depth: number): [string, IndexEntry[]][] {
  const folder = new RegExp(`^(?:[^/]*/){0,${depth}}`);
  return groupBy(entries, ({ name }) => folder.exec(name)?.[0] ?? '');
}

function groupBy(
  entries: readonly IndexEntry[],
  keyOf: (entry: IndexEntry) => string,
): [string, IndexEntry[]][] {
  const groups = new Map<string, IndexEntry[]>();
  for (const entry of entries) {
    const key = keyOf(entry);
    const group = groups.get(key) ?? [];
    group.push(entry);
    groups.set(key, group);
  }
  return [...groups];
}

/** What a document declares, or else its title, where that says more than its name. */
function remarkOf(name: string, head?: Head): string {
  const { title = '', readWhen, description, keywords = [] } = head ?? {};
  const declared = [
    readWhen && `Read when: ${readWhen}`,
    description,
    keywords[0] && `Keywords: ${keywords.join(', ')}`,
  ];
  const letters = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const isNameEnough = letters(name).includes(letters(title));
  return declared.filter(Boolean).join(' | ') || (isNameEnough ? '' : title);
}

/** The rows with the longest remarks that fit, found by bisection. Nothing if none do. */
function drawWithin(
  rows: readonly Row[],
  room: number,
  shortest: number,
  longest: number,
): string | undefined {
  const drawRow = ({ name, remark }: Row, length: number): string =>
    `${name}  ${length < SHORTEST_REMARK ? '' : shorten(remark, length, ' ')}`
      .trimEnd()
      .replace(/\p{Cc}/gu, '?');
  const draw = (length: number): string => rows.map((row) => drawRow(row, length)).join('\n');
  const fits = (length: number): boolean => Buffer.byteLength(draw(length)) <= room;
  if (!fits(shortest)) return undefined;
  let length = shortest;
  for (let step = 2 ** Math.floor(Math.log2(longest)); step >= 1; step /= 2)
    if (length + step <= longest && fits(length + step)) length += step;
  return draw(length);
}
