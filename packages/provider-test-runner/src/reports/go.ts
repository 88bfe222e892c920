import { join } from 'node:path';
import * as z from 'zod';
import { comparisonIn, linesOf } from './output.js';
import { type Failure, parseJson, type Report } from './report.js';

const event = z.object({
  Action: z.string(),
  Package: z.string().default(''),
  ImportPath: z.string().optional(),
  FailedBuild: z.string().optional(),
  Test: z.string().optional(),
  Output: z.string().default(''),
});

const PROGRESS = /^\s*(?:=== [A-Z]+ |--- [A-Z]+: |FAIL(?:\t|$)|PASS$|exit status \d+$|# )/;

/**
 * Reads what `go test -json` prints. Tests name their files relative to their package, whose folder `dirOf` gives.
 * Before Go 1.24, compiler errors are in `stderr`.
 */
export function parseGo(text: string, stderr: string, dirOf: (importPath: string) => string): Report {
  const outputs = new Map<string, string>();
  const explained = new Set<string>();
  const report: Report = { passed: 0, failures: [] };
  for (const line of linesOf(text)) {
    const parsed = line.startsWith('{') ? parseJson(event, line) : undefined;
    if (!parsed) continue;
    const { Action, Package, ImportPath, FailedBuild, Test, Output } = parsed;
    const key = ImportPath ?? (Test ? `${Package}\n${Test}` : Package);
    outputs.set(key, (outputs.get(key) ?? '') + Output);
    if (Action === 'pass' && Test) report.passed++;
    if (Action !== 'fail') continue;

    const output = outputs.get(FailedBuild ?? key) ?? '';
    outputs.delete(FailedBuild ?? key);
    const said = linesOf(output).filter((each) => each.trim() && !PROGRESS.test(each));
    const isEcho = explained.has(FailedBuild ?? key) && (!Test || said.length === 0);
    explained.add(FailedBuild ?? Package);
    if (Test?.includes('/')) explained.add(`${Package}\n${Test.slice(0, Test.lastIndexOf('/'))}`);
    if (isEcho) continue;
    if (Test) report.failures.push(failureOf(Test, said, dirOf(Package)));
    else {
      const trace = said.join('\n') || stderr.trim() || `${Package} failed.`;
      report.failures.push({ error: withoutGoroutines(trace), trace });
    }
  }
  return report;
}

const withoutGoroutines = (text: string): string => text.split(/^goroutine \d+ /m)[0]?.trim() ?? '';

function failureOf(test: string, said: readonly string[], dir: string): Failure {
  const logged = /^ +([^\s:/]+\.go):(\d+): ?/;
  // The last message is the likeliest to be the failure: earlier ones may come from t.Log.
  const place = said.map((line) => logged.exec(line)).findLast(Boolean);
  const error = withoutGoroutines(said.map((line) => line.replace(logged, '').trim()).join('\n')) || 'The test failed.';
  return {
    file: place?.[1] && join(dir, place[1]),
    test,
    line: Number(place?.[2]) || undefined,
    error,
    ...comparisonIn(error),
    trace: said.join('\n'),
  };
}
