import type { ContextBlock } from '@prebrief/core';
import { isInside } from '@prebrief/kit/paths';
import { countOf, digest, listOf } from '@prebrief/kit/text';
import { isPartOf } from '../rules/host.js';
import type { DueRule } from '../rules/rulebook.js';
import { MARKUP_SIZE } from './documents.js';

export interface RuleDelivery {
  holds(id: string): Promise<boolean>;
  /** The bytes that this event has for rules. */
  room: number;
  /** The most bytes that any event has. A larger rule goes in parts. */
  largest: number;
}

/** That is about 30 kB, the most that Codex takes of a project's instructions. */
const MOST_PARTS = 4;

/** Whether one rule's folder takes in all the files of the other's. */
const covers = (one: DueRule, other: DueRule): boolean =>
  !one.nestedIn || (!!other.nestedIn && isInside(one.nestedIn, other.nestedIn));

/**
 * Blocks for the rules that the agent lacks. A rule is never shortened to fit: one that has no room
 * is still lacking at the next event, and goes then.
 */
export async function ruleBlocks(
  rules: readonly DueRule[],
  { holds, room, largest }: RuleDelivery,
): Promise<{ blocks: ContextBlock[]; notes: string[] }> {
  const blocks: ContextBlock[] = [];
  const notes: string[] = [];
  const waiting = new Set<string>();
  const bodies = rules.map(({ document }) => document.body());
  let left = room;
  for (const [at, rule] of rules.entries()) {
    const { path } = rule.document;
    const body = bodies[at] ?? '';
    // Teams keep a copy of a rule for each tool, or join all their rules in one file.
    const isCopy = rules.some((other, index) => {
      const text = bodies[index] ?? '';
      if (!covers(other, rule) || !isPartOf(text, body)) return false;
      // Of two that are the same in text and folder, the first is the one to send.
      return text !== body || !covers(rule, other) || index < at;
    });
    if (isCopy) continue;
    for (const block of partsOf(rule, body, largest - MARKUP_SIZE)) {
      if (await holds(block.id)) continue;
      const size = Buffer.byteLength(block.content) + MARKUP_SIZE;
      if (size > left || waiting.has(path)) waiting.add(path);
      else {
        left -= size;
        blocks.push(block);
        notes.push(`Picked ${path}: ${rule.reason ?? 'it always applies'}.`);
      }
    }
  }

  // The user sees a rule's path when something calls it up, and only a count of the others.
  const unnamed = blocks.filter(({ summary }) => !summary);
  const count = new Set(unnamed.map(({ reference }) => reference)).size;
  if (unnamed[0]) Object.assign(unnamed[0], { display: 'both', summary: countOf(count, 'rule') });
  if (waiting.size > 0) {
    const content = listOf([...waiting]);
    blocks.push({ type: 'context_pointer', label: 'More rules follow as there is room', content });
  }
  return { blocks, notes };
}

/** A rule's blocks, each of about `bytes` at most. */
function partsOf(rule: DueRule, body: string, bytes: number) {
  const { document, globs = [], place = '', reason, nestedIn = '' } = rule;
  const { path } = document;
  const bytesPerCharacter = Buffer.byteLength(body) / body.length;
  const length = Math.max(MARKUP_SIZE, Math.floor(bytes / bytesPerCharacter));
  // A part ends with a line, unless one line is longer than a part.
  const parts = body.match(new RegExp(`.{1,${length}}(?:\n|$)|.{1,${length}}`, 'gsu')) ?? [];
  const folder = path.slice(0, place ? path.lastIndexOf(place) : 0);
  const files = globs.join(', ');
  const scope = folder ? `${files || 'files'} in ${folder}` : files;
  const label = `Project rule ${path}${scope && ` for ${scope}`}`;
  return parts.slice(0, MOST_PARTS).map((text, at) => {
    const isCut = at === MOST_PARTS - 1 && parts.length > MOST_PARTS;
    return {
      id: digest(nestedIn + body) + (at || ''),
      type: 'context_rule',
      label: parts.length > 1 ? `${label}, part ${at + 1}` : label,
      content: isCut ? `${text}\nRead the file for the rest.` : text,
      display: reason ? 'both' : 'model',
      summary: reason && path,
      reference: path,
    } satisfies ContextBlock;
  });
}
