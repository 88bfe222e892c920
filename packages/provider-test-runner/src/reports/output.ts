import { stripVTControlCharacters } from 'node:util';
import type { Failure } from './report.js';

const LAST_LINES = 25;
/** Patterns with several repeats only see this much of a line, which keeps their time bounded. */
export const LONGEST_LINE = 1000;

export const linesOf = (text: string): string[] => stripVTControlCharacters(text).split(/\r\n|\n|\r/);

/** A message without the stack frames that JavaScript and Java put in it. */
export function withoutFrames(text: string): string {
  const isFrame = (line: string): boolean => /^\s+at .*(?:\)|:\d+|<anonymous>)(?: \{)?$/.test(line);
  return linesOf(text)
    .filter((line) => !isFrame(line.slice(0, LONGEST_LINE)))
    .join('\n')
    .trim();
}

/** The failure of a run that left no report. */
export function failureFromOutput(output: string, ending: string): Failure {
  const lines = linesOf(withoutFrames(output)).filter((line) => line.trim());
  return { error: [ending, ...lines.slice(-LAST_LINES)].join('\n'), trace: output };
}

const COMPARISONS = [
  /^\s*expected(?: value)?\s*: (?<expected>.+)\n\s*(?:received|actual|got)\s*: (?<actual>.+)/im,
  /expected: ?<(?<expected>[^\n]*?)> but was: ?<(?<actual>.*)>/,
  /^(?:AssertionError: )?assert (?<actual>.+?) == (?<expected>.+)/m,
  /(?: = |\bgot:? )(?<actual>[^\n]+?)[,;]? (?:want|expected):? (?<expected>.+)/,
  /expected (?<actual>[^\n]+?) to (?:be|(?:deeply |strictly )?equal) (?<expected>.+?)(?: \/\/ .*)?$/m,
];

/** Expected and actual values, where a message has them in a well-known form. */
export function comparisonIn(message: string): Pick<Failure, 'expected' | 'actual'> {
  const head = message.slice(0, LONGEST_LINE);
  const groups = COMPARISONS.map((form) => form.exec(head)?.groups).find(Boolean);
  return groups ? { expected: groups.expected, actual: groups.actual } : {};
}
