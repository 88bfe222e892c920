import { createHash } from 'node:crypto';
import type { ContextBlock } from '@prebrief/core';
import { portable } from '@prebrief/kit/paths';
import type { Introduced } from './workspace.js';

const MOST_FILES = 8;
const MOST_FINDINGS = 20;

const clip = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…` : text;
const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
const isError = ({ severity }: Introduced): boolean => severity === 'error';

/** Blocks by id, which stands for what they say apart from line numbers. */
export type Told = ReadonlyMap<string, ContextBlock>;

/**
 * One block for each file, errors first. A block whose findings have only moved stays as it was `told`, so that it is
 * not sent again and doesn't hold the turn again.
 */
export function feedbackOn(findings: readonly Introduced[], projectDir: string, budget: number, told: Told): Told {
  const sorted = findings.toSorted(
    (a, b) => +isError(b) - +isError(a) || a.file.localeCompare(b.file) || a.line - b.line,
  );
  const byFile = new Map<string, Map<string, Introduced>>();
  for (const each of sorted) {
    // Projects that share a file each report its errors.
    const own = byFile.get(each.file) ?? new Map<string, Introduced>();
    byFile.set(each.file, own.set(`${each.line} ${each.column} ${each.message}`, each));
  }
  const files = [...byFile].map(([file, own]) => ({ file: portable(projectDir, file), own: [...own.values()] }));
  const shown = files.slice(0, MOST_FILES);
  const blocks = new Map<string, ContextBlock>();
  for (const { file, own } of shown) {
    const said = JSON.stringify([file, own.map(({ rule, message, source }) => [rule, message, source])]);
    const id = createHash('sha256').update(said).digest('hex').slice(0, 12);
    blocks.set(id, told.get(id) ?? { id, ...fileBlock(file, own, (budget * 0.6) / shown.length) });
  }
  const others = files.slice(MOST_FILES).map(({ file }) => file);
  if (others.length > 0) {
    blocks.set('more', {
      id: 'more',
      type: 'diagnostics',
      label: 'More files with new findings',
      content: { count: others.length, files: others.slice(0, 30) },
    });
  }
  return blocks;
}

function fileBlock(file: string, all: readonly Introduced[], room: number): ContextBlock {
  let left = room;
  const findings = all
    .slice(0, MOST_FINDINGS)
    .map(({ line, column, severity, tool, rule, message, source }) => ({
      line,
      column,
      severity,
      tool,
      rule,
      message: clip(message, 600),
      source: clip(source, 160) || undefined,
    }))
    .filter((each, index) => {
      left -= JSON.stringify(each).length;
      return index === 0 || left >= 0;
    });
  const errors = all.filter(isError).length;
  const counts = [
    errors && plural(errors, 'new error'),
    all.length - errors && plural(all.length - errors, 'new warning'),
  ];
  return {
    type: 'diagnostics',
    label: 'Introduced by the edits of this turn',
    priority: errors > 0 ? 'high' : 'normal',
    display: 'both',
    summary: `${counts.filter(Boolean).join(' and ')} in ${file}`,
    content: { file, findings, notListed: all.length - findings.length || undefined },
  };
}

/** At a stop the model isn't told, because that would make the turn go on. */
export const recovery = (stopping: boolean): ContextBlock => ({
  type: 'diagnostics_fixed',
  label: 'Diagnostics',
  display: stopping ? 'user' : 'both',
  summary: 'the new lint and type findings are gone',
  content: 'The lint and type findings that the edits introduced are gone.',
});
