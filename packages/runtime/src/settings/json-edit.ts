// Edits JSON text in place. jsonc-parser's own `modify` reformats an edit's neighbours; these leave
// every other byte. What they add is laid out as `JSON.stringify` would, with the file's own indent.
import type { Json } from '@prebrief/core';
import { type Node, parseTree } from 'jsonc-parser';

export type JsonPath = readonly (string | number)[];

const endOf = ({ offset, length }: Node): number => offset + length;
const splice = (text: string, from: number, to: number, insert = ''): string =>
  text.slice(0, from) + insert + text.slice(to);

function rootOf(text: string): Node {
  const root = parseTree(text.replace(/^\ufeff/, ' '));
  if (!root) throw new Error('There is no JSON to edit.');
  return root;
}

/** An array's item, or an object's property: the last of that name, as `JSON.parse` reads it. */
function memberOf(container: Node | undefined, step: string | number): Node | undefined {
  if (typeof step === 'number')
    return container?.type === 'array' ? container.children?.[step] : undefined;
  return container?.type === 'object'
    ? container.children?.findLast((each) => each.children?.[0]?.value === step)
    : undefined;
}

const valueOfMember = (member?: Node): Node | undefined =>
  member?.type === 'property' ? member.children?.[1] : member;

const nodeAt = (text: string, path: JsonPath): Node | undefined =>
  path.reduce<Node | undefined>((node, step) => valueOfMember(memberOf(node, step)), rootOf(text));

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', offset) + 1))?.[0] ?? '';

function styleOf(text: string): { eol: string; unit: string } {
  return {
    eol: text.includes('\r\n') ? '\r\n' : '\n',
    unit: /\n([ \t]+)"/.exec(text)?.[1] ?? '  ',
  };
}

/** A value as text, for a line that starts with `indent`. */
function render(value: Json, text: string, indent: string): string {
  const { eol, unit } = styleOf(text);
  return JSON.stringify(value, null, unit).replaceAll('\n', eol + indent);
}

/**
 * A container is "borrowed" if the user had left it empty before we added to it. We mark that with
 * a blank line before the first member, so that `removeAt` can leave the container as it was.
 */
const BORROWED = /^([\s\S]*?)\r?\n\r?\n[ \t]*$/;

function addMember(
  text: string,
  container: Node,
  key: string | undefined,
  value: Json,
  isBorrowed: boolean,
): string {
  const prefix = key === undefined ? '' : `${JSON.stringify(key)}: `;
  const { eol, unit } = styleOf(text);
  const last = container.children?.at(-1);
  if (!last) {
    const outer = indentAt(text, container.offset);
    const member = `${eol}${outer}${unit}${prefix}${render(value, text, outer + unit)}${eol}${outer}`;
    const inner = text.slice(container.offset + 1, endOf(container) - 1);
    // The file's own braces are never pruned.
    const lead = isBorrowed && (container.parent || inner) ? inner + eol : '';
    return splice(text, container.offset + 1, endOf(container) - 1, lead + member);
  }
  const isOneLine = !text.slice(container.offset, last.offset).includes('\n');
  const indent = indentAt(text, last.offset);
  const member = isOneLine
    ? ` ${prefix}${JSON.stringify(value)}`
    : `${eol}${indent}${prefix}${render(value, text, indent)}`;
  return splice(text, endOf(last), endOf(last), `,${member}`);
}

const nameOf = (path: JsonPath): string => path.join('.') || 'the file';

/** Sets a property or replaces an item, making the objects on the way. */
export function setAt(text: string, path: JsonPath, value: Json, isBorrowed = false): string {
  const node = nodeAt(text, path);
  if (node)
    return splice(text, node.offset, endOf(node), render(value, text, indentAt(text, node.offset)));
  const parentPath = path.slice(0, -1);
  const key = String(path.at(-1));
  const parent = nodeAt(text, parentPath);
  if (!parent) return setAt(text, parentPath, { [key]: value }, isBorrowed);
  if (parent.type !== 'object')
    throw new Error(`${nameOf(parentPath)} must be an object. Fix it and try again.`);
  return addMember(text, parent, key, value, isBorrowed);
}

/**
 * Appends to a list, making it if need be. With `isBorrowed`, an empty container that was there
 * outlasts `removeAt`.
 */
export function appendAt(text: string, path: JsonPath, value: Json, isBorrowed = false): string {
  const list = nodeAt(text, path);
  if (!list) return setAt(text, path, [value], isBorrowed);
  if (list.type !== 'array')
    throw new Error(`${nameOf(path)} must be a list. Fix it and try again.`);
  return addMember(text, list, undefined, value, isBorrowed);
}

/**
 * The text between two values without its comma, if it has comments. Otherwise none of it is kept.
 */
function commentsIn(text: string, from: number, to: number): string {
  const gap = text.slice(from, to);
  return gap.includes('/') ? gap.replace(/(\/\/.*|\/\*[\s\S]*?\*\/)|,/g, '$1') : '';
}

/**
 * Removes a member, and then as many as `prune` of the containers around it that this leaves empty.
 */
export function removeAt(text: string, path: JsonPath, prune = 0): string {
  const parentPath = path.slice(0, -1);
  const parent = nodeAt(text, parentPath);
  const member = memberOf(parent, path.at(-1) ?? '');
  if (!parent?.children || !member) return text;
  const index = parent.children.indexOf(member);
  const before = parent.children[index - 1];
  const after = parent.children[index + 1];
  const lead = commentsIn(text, before ? endOf(before) : parent.offset + 1, member.offset);
  const trail = commentsIn(text, endOf(member), after ? after.offset : endOf(parent) - 1);
  if (before) return splice(text, endOf(before), endOf(member), lead);
  if (after) return splice(text, member.offset, after.offset, trail.trimStart());
  const held = BORROWED.exec(text.slice(parent.offset + 1, member.offset))?.[1];
  const inner = held !== undefined && !trail ? held : lead + trail || undefined;
  if (inner === undefined && prune > 0 && parentPath.length > 0)
    return removeAt(text, parentPath, prune - 1);
  return splice(text, parent.offset + 1, endOf(parent) - 1, inner);
}
