import type { Failure } from '@prebrief/kit/edits';

/** Patterns with several repeats only see this much of a line, which keeps their time bounded. */
export const LONGEST_LINE = 1000;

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
