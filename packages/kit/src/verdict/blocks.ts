// What the model is told.
import type { ContextBlock } from '@prebrief/core';
import { structuredPatch } from 'diff';
import type { Edit } from '../edits/view.js';
import { relativePath } from '../paths/index.js';
import { countOf, listOf } from '../text/counts.js';
import { digest } from '../text/digest.js';
import type { Aged } from './ages.js';
import { NOUNS, nameOf } from './receipt.js';
import { clip } from './text.js';
import type { FoundCommand } from './tool.js';

const MOST_IN_FULL = 5;
const MOST_NAMED = 15;
const SHORT_TEXT = 160;

/** A failure, with the command that found it. */
export interface Item extends Aged {
  command: FoundCommand;
}

function nounOf({ command: { kind }, scope, failedBuild }: Item): string {
  if (failedBuild && scope !== 'test') return NOUNS.build;
  if (kind === 'test') return scope === 'finding' ? 'error' : NOUNS.test;
  // A checker that fails and names nothing may have failed in any step.
  return scope === 'run' ? 'check failure' : NOUNS[kind];
}

const typeOf = (item: Item): string => nounOf(item).replace(' ', '_');

/** Two long values as what differs between them, with a little of what is around it. */
function comparisonOf({ expected, actual }: Aged): string {
  if (expected === undefined || actual === undefined) return '';
  const hasLines = (expected + actual).includes('\n');
  const isLong = hasLines || Math.max(expected.length, actual.length) > SHORT_TEXT;
  // A long value on a single line is compared word by word.
  const asLines = (value: string): string => `${hasLines ? value : value.replaceAll(' ', '\n')}\n`;
  const limits = { context: 2, maxEditLength: 500 };
  const patch =
    isLong && structuredPatch('', '', asLines(expected), asLines(actual), '', '', limits);
  if (!patch) return `Expected: ${clip(expected, SHORT_TEXT)}\nActual: ${clip(actual, SHORT_TEXT)}`;
  const hunks = patch.hunks.map(({ lines }) => lines.join('\n').replace(/^./gm, '$& '));
  return `- expected, + actual\n${hunks.join('\n  …\n')}`;
}

function detailsOf(item: Item, dir: string, room: number): string {
  const { file, line, scope, error, source, stack } = item;
  const name = nameOf(item, item.command, dir);
  if (scope === 'finding')
    return `${name}: ${clip(error, room)}${source ? `\n  ${clip(source, SHORT_TEXT)}` : ''}`;
  const comparison = comparisonOf(item);
  const place = file && line && scope !== 'run' ? [`${relativePath(dir, file)}:${line}`] : [];
  const frames = [...new Set([...place, ...stack])].join(', ');
  const cause = clip(error, comparison ? room / 2 : room * 2);
  return [name, cause, clip(comparison, room * 1.5), frames && `At ${frames}`]
    .filter(Boolean)
    .join('\n');
}

/** One line for each of the first `most` failures. */
function briefly(items: readonly Item[], dir: string, most: number, room: number): string {
  const lines = items.slice(0, most).map((item) => {
    const cause = item.scope === 'run' ? item.error : item.error.replace(/\s+/g, ' ');
    return `${nameOf(item, item.command, dir)}: ${clip(cause, room)}`;
  });
  if (items.length > most) lines.push(`and ${items.length - most} more`);
  return lines.join('\n');
}

const digestOf = (items: readonly Item[]): string =>
  digest(items.map(({ identity }) => identity).sort());

/** The first few failures in full, and the names of the rest. */
export function failureBlocks(items: readonly Item[], dir: string, budget: number): ContextBlock[] {
  // One broken module or function fails every test that uses it, with the same error.
  const causes = new Map<string, Item>();
  for (const item of items) {
    const { way, stack, scope, identity, error } = item;
    // A short error such as "expected true" says too little to be one cause in two places.
    const isVague = scope === 'test' && error.length <= SHORT_TEXT;
    const cause = scope === 'finding' ? identity : way + (isVague && stack[0]);
    if (!causes.has(cause)) causes.set(cause, item);
  }
  const inFull = [...causes.values()].slice(0, MOST_IN_FULL);
  // The room doesn't depend on how many fail, or mending one would reword the others.
  const room = Math.max(200, Math.floor(budget / 12));
  const blocks: ContextBlock[] = [];
  for (const item of inFull) {
    const { identity, way, scope, file, source, rule, error } = item;
    const isFinding = scope === 'finding';
    // The tests and a checker may both find a compile error. With a shared id, it is told once.
    const id = isFinding
      ? `shared:${digest([file, source, rule])}`
      : `failure-${digest([identity, way])}`;
    if (blocks.some((block) => block.id === id)) continue;
    const what = isFinding ? `: ${clip(error.replace(/\.?(?:\n.*|$)/s, ''), 80)}` : ' fails';
    // The user's line names one failure, and the receipt counts them.
    const isFirst = blocks.length === 0;
    blocks.push({
      id,
      type: typeOf(item),
      label: `New ${item.isWarning ? 'warning' : nounOf(item)}`,
      priority: 'high',
      display: isFirst ? 'both' : 'model',
      summary:
        nameOf(item, item.command, dir) + what + (isFirst && items[1] ? ', among others' : ''),
      content: detailsOf(item, dir, room),
    });
  }
  const rest = items.filter((item) => !inFull.includes(item));
  if (rest[0]) {
    blocks.push({
      id: `more-${digestOf(rest)}`,
      type: `more_${typeOf(rest[0])}s`,
      label: countOf(rest.length, `more new ${nounOf(rest[0])}`),
      priority: 'high',
      content: briefly(rest, dir, MOST_NAMED, 120),
    });
  }
  return blocks;
}

/** The failures that are not the agent's to answer for, in one block for each reason. */
export function otherFailureBlocks(
  items: readonly Item[],
  dir: string,
  unprovenEdits: readonly Edit[],
): ContextBlock[] {
  const groupOf = ({ age, mayStopRun }: Item) =>
    age === 'unknown' && mayStopRun ? 'stopping' : age;
  const ages = ['new', 'unknown', 'stopping', 'older', 'flaky'] as const;
  return ages.flatMap((age): ContextBlock | [] => {
    const some = items
      .filter((item) => groupOf(item) === age && !item.isWarning)
      .filter(({ isUnproven }) => age !== 'new' || isUnproven)
      .filter(({ scope }) => age !== 'older' || scope !== 'finding');
    const [first] = some;
    if (!first) return [];
    const id = `${age}-${digestOf(some)}`;
    const content = briefly(some, dir, MOST_IN_FULL, age === 'unknown' ? 800 : 200);
    const failures = countOf(some.length, nounOf(first));
    const changed = new Set(unprovenEdits.map(({ file }) => relativePath(dir, file)));
    const words = {
      new: {
        type: `${typeOf(first)}s_during_command`,
        label: `${failures} since ${listOf([...changed])} changed`,
        display: 'both',
        content: `That happened while your command ran. If the command did not write it, the user did: then leave it alone.\n${content}`,
      },
      unknown: {
        type: `${typeOf(first)}s_of_unknown_age`,
        label: `${failures} that may be older`,
        display: 'both',
        summary: `${nameOf(first, first.command, dir)} may have failed before the edits too`,
        content: `Your edits may or may not be the cause: ${first.why}.\n${content}`,
      },
      stopping: {
        type: `older_${typeOf(first)}s`,
        label: `${failures} from before this turn`,
        content: `Until this is mended, later steps may not run, so your edits are not checked in full.\n${content}`,
      },
      older: { type: 'older_test_failures', label: 'Tests that already failed before this turn' },
      flaky: { type: 'flaky_tests', label: 'Flaky tests, which passed when they ran again' },
    } as const;
    return { id, content, ...words[age] };
  });
}

/** One line for the model and the user. */
export const lineBlock = (type: string, summary: string, advice = ''): ContextBlock => ({
  type,
  label: 'Checks',
  display: 'both',
  summary,
  content: `${summary}.${advice}`,
});
