import * as z from 'zod';
import { comparisonIn, linesOf, withoutFrames } from './output.js';
import { emptyReport, type Failure, parseJson, type Report } from './report.js';

const compared = z.object({ expected: z.unknown(), actual: z.unknown() }).partial();
const test = z.object({
  ancestorTitles: z.array(z.string()),
  title: z.string(),
  status: z.string(),
  location: z.object({ line: z.number() }).nullish(),
  failureMessages: z.array(z.string()).nullish(),
  failureDetails: z.array(z.object({ matcherResult: compared.optional() }).catch({})).optional(),
});
const results = z.object({
  testResults: z.array(
    z.object({ name: z.string(), status: z.string(), message: z.string(), assertionResults: z.array(test) }),
  ),
});

/** What `--ci` says of a snapshot that has no earlier version. The test goes on after it. */
const UNWRITTEN = /^New snapshot was not written/m;

/** Reads what `jest --json` writes. Nothing if the text is something else. */
export function parseJest(text: string): Report | undefined {
  const files = parseJson(results, text)?.testResults;
  if (!files) return undefined;
  const report: Report = { ...emptyReport(), files: files.map(({ name }) => name) };
  for (const { name: file, status, message, assertionResults } of files) {
    for (const each of assertionResults) {
      const named = { file, test: [...each.ancestorTitles, each.title].join(' > ') };
      const first = each.failureMessages?.findIndex((said) => !UNWRITTEN.test(withoutFrames(said))) ?? 0;
      const isExcused = each.status === 'failed' && first < 0 && Boolean(each.failureMessages?.length);
      if (isExcused) report.excused = true;
      if (each.status === 'failed' && !isExcused) report.failures.push({ ...named, ...failureOf(each, first) });
      else report[each.status === 'passed' || isExcused ? 'passed' : 'skipped'].push(named);
    }
    const isExplained = assertionResults.some((each) => each.status === 'failed');
    if (status === 'failed' && !isExplained) report.failures.push({ file, error: causeIn(message), trace: message });
  }
  return report;
}

/** Before a syntax error, Jest prints a page of general advice that ends with `Details:`. */
function causeIn(message: string): string {
  const cause =
    linesOf(message).join('\n').replace('● Test suite failed to run', '').split('    Details:').at(-1) ?? '';
  return withoutFrames(cause).replace(/^ {4}/gm, '');
}

function failureOf(failed: z.output<typeof test>, index: number): Failure {
  const trace = failed.failureMessages?.[index] ?? '';
  const error = withoutFrames(trace) || 'The test failed.';
  const { expected, actual } = failed.failureDetails?.[index]?.matcherResult ?? {};
  // The message comes first: JSON has lost `undefined`, `NaN` and the contents of a Map.
  // But there the values' own colour codes can't be told from Jest's.
  const said = JSON.stringify([expected, actual]).includes('\\u001b') ? {} : comparisonIn(error);
  return {
    line: failed.location?.line,
    error,
    expected: said.expected ?? JSON.stringify(expected),
    actual: said.actual ?? JSON.stringify(actual),
    trace,
  };
}
