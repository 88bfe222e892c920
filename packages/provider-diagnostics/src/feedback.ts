import { createHash } from 'node:crypto';
import type { ContextBlock } from '@prebrief/core';
import { relativePath } from '@prebrief/kit/paths';
import type { Finding } from './judge.js';

const MOST_BLOCKS = 8;
const MOST_FINDINGS = 20;
const MOST_PLACES = 30;
/** From this many on, findings with one cause are told as one. */
const MANY = 4;

export const clip = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most).replace(/[\ud800-\udbff]$/, '')}…` : text;
export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`;
const isError = ({ severity }: Finding): boolean => severity === 'error';

/** A lint rule is one cause. A compiler's code is not: its message says which type or name is meant. */
const causeOf = ({ tool, kind, rule, message }: Finding): string =>
  JSON.stringify([tool, rule, kind === 'lint' && rule ? '' : message]);

type Group = [Finding, ...Finding[]];

function groupBy(findings: readonly Finding[], keyOf: (each: Finding) => string): Group[] {
  const groups = new Map<string, Group>();
  for (const each of findings) if (!groups.get(keyOf(each))?.push(each)) groups.set(keyOf(each), [each]);
  return [...groups.values()];
}

/**
 * Blocks for findings of one age, errors first: one for each cause that is spread over many files, and one for each
 * file with others. An id stands for what its block says, apart from line numbers.
 */
export function blocksOn(
  all: readonly Finding[],
  projectDir: string,
  budget: number,
): (ContextBlock & { id: string })[] {
  const findings = all
    .map((each) => ({ ...each, file: relativePath(projectDir, each.file) }))
    .sort((a, b) => +isError(b) - +isError(a) || a.file.localeCompare(b.file) || a.line - b.line);
  const filesOf = (group: readonly Finding[]): string[] => [...new Set(group.map(({ file }) => file))];
  const isSpread = (group: Group): boolean => filesOf(group).length >= MANY;
  const spread = new Set(
    groupBy(findings, causeOf)
      .filter(isSpread)
      .map(([first]) => causeOf(first)),
  );
  const groups = groupBy(findings, (each) => (spread.has(causeOf(each)) ? causeOf(each) : each.file));
  const shown = groups.slice(0, MOST_BLOCKS);
  const blocks = shown.map((group) => {
    const [first] = group;
    const said = JSON.stringify(
      group.map(({ file, age, rule, message, source }) => [file, age, rule, message, source]),
    );
    const errors = group.filter(isError).length;
    const [before, after] = first.age === 'new' ? ['new ', ''] : ['', ' of unknown age'];
    const counts = [
      errors && plural(errors, `${before}error`),
      group.length - errors && plural(group.length - errors, `${before}warning`),
    ];
    const where = isSpread(group) ? `${filesOf(group).length} files (${first.rule ?? first.tool})` : first.file;
    return {
      id: createHash('sha256').update(said).digest('hex').slice(0, 12),
      type: 'diagnostics',
      label:
        first.age === 'new'
          ? 'Introduced by the edits of this turn'
          : 'Of unknown age: these may have been there before',
      priority: errors > 0 && first.age === 'new' ? ('high' as const) : ('normal' as const),
      display: 'both' as const,
      summary: `${counts.filter(Boolean).join(' and ')}${after} in ${where}`,
      content: isSpread(group) ? causeContent(group) : fileContent(group, (budget * 0.6) / shown.length),
    };
  });
  const others = filesOf(groups.slice(MOST_BLOCKS).flat());
  if (others.length === 0) return blocks;
  const age = findings[0]?.age;
  const label = age === 'new' ? 'More files with new findings' : 'More files with findings of unknown age';
  const content = { count: others.length, files: others.slice(0, MOST_PLACES) };
  return [...blocks, { id: `more-${age}`, type: 'diagnostics', label, content }];
}

const describe = ({ line, column, severity, tool, rule, message, source, fix }: Finding) => ({
  line,
  column,
  severity,
  tool,
  rule,
  message: clip(message, 600),
  source: clip(source, 160) || undefined,
  fixWith: fix,
});

function causeContent([first, ...rest]: Group): ContextBlock['content'] {
  const alsoAt = rest.slice(0, MOST_PLACES).map(({ file, line }) => `${file}:${line}`);
  return {
    file: first.file,
    findings: [{ ...describe(first), alsoAt }],
    notListed: rest.length - alsoAt.length || undefined,
  };
}

function fileContent(all: Group, room: number): ContextBlock['content'] {
  let left = room;
  const findings = groupBy(all, causeOf)
    .flatMap(([first, ...rest]): (ReturnType<typeof describe> & { alsoAtLines?: number[] })[] =>
      rest.length + 1 < MANY
        ? [first, ...rest].map(describe)
        : [{ ...describe(first), alsoAtLines: rest.slice(0, MOST_PLACES).map(({ line }) => line) }],
    )
    .slice(0, MOST_FINDINGS)
    .filter((each, index) => {
      left -= JSON.stringify(each).length;
      return index === 0 || left >= 0;
    });
  const listed = findings.reduce((sum, { alsoAtLines = [] }) => sum + 1 + alsoAtLines.length, 0);
  return { file: all[0].file, findings, notListed: all.length - listed || undefined };
}

/** At a stop the model isn't told, because that would make the turn go on. */
export const recovery = (stopping: boolean): ContextBlock => ({
  type: 'diagnostics_fixed',
  label: 'Diagnostics',
  display: stopping ? 'user' : 'both',
  summary: 'the new lint and type findings are gone',
  content: 'The lint and type findings that the edits introduced are gone.',
});
