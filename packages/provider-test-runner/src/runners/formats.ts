// The two formats that any runner may print or write.
import type { Report, Tool } from '@prebrief/kit/edits';
import { parseJunit } from '../reports/junit.js';
import { parseTap } from '../reports/tap.js';

/** Several TAP or JUnit XML texts as one report. Nothing if none is either. */
export function readReports(texts: readonly string[]): Report | undefined {
  const reports = texts.flatMap((text) => parseTap(text) ?? parseJunit(text) ?? []);
  if (reports.length === 0) return undefined;
  return {
    passed: reports.flatMap(({ passed = [] }) => passed),
    skipped: reports.flatMap(({ skipped = [] }) => skipped),
    failures: reports.flatMap(({ failures = [] }) => failures),
    cutShort: reports.some(({ cutShort }) => cutShort),
  };
}

export const formats: Tool = {
  name: 'TAP and JUnit XML',
  isFallback: true,
  read: ({ output, written }) => readReports([output]) ?? readReports(written('**/*.{xml,tap}')),
};
