import * as z from 'zod';
import { comparisonIn, withoutFrames } from './output.js';
import { type Failure, parseJson, type Report } from './report.js';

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

/** Reads what `jest --json` writes. Nothing if the text is something else. */
export function parseJest(text: string): Report | undefined {
  const files = parseJson(results, text)?.testResults;
  if (!files) return undefined;
  const failures = files.flatMap(({ name, status, message, assertionResults }): Failure[] => {
    const failed = assertionResults.filter((each) => each.status === 'failed');
    if (failed.length > 0 || status !== 'failed') return failed.map((each) => failureOf(name, each));
    return [{ file: name, error: causeIn(message), trace: message }];
  });
  const passed = files.flatMap((file) => file.assertionResults).filter(({ status }) => status === 'passed').length;
  return { passed, failures, files: files.map(({ name }) => name) };
}

/** Before a syntax error, Jest prints a page of general advice that ends with `Details:`. */
function causeIn(message: string): string {
  const cause = message.replace('● Test suite failed to run', '').split('    Details:').at(-1) ?? '';
  return withoutFrames(cause).replace(/^ {4}/gm, '');
}

function failureOf(file: string, failed: z.output<typeof test>): Failure {
  const trace = failed.failureMessages?.[0] ?? '';
  const error = withoutFrames(trace) || 'The test failed.';
  const { expected, actual } = failed.failureDetails?.[0]?.matcherResult ?? {};
  // The message comes first: JSON has lost `undefined`, `NaN` and the contents of a Map.
  const said = comparisonIn(error);
  return {
    file,
    test: [...failed.ancestorTitles, failed.title].join(' > '),
    line: failed.location?.line,
    error,
    expected: said.expected ?? JSON.stringify(expected),
    actual: said.actual ?? JSON.stringify(actual),
    trace,
  };
}
