import { join } from 'node:path';
import * as z from 'zod';
import { comparisonIn, linesOf } from './output.js';
import { emptyReport, type Failure, parseJson, type Report } from './report.js';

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
  const running = new Map<string, { group: string; test: string }>();
  const report = emptyReport();
  for (const line of linesOf(text)) {
    const parsed = line.startsWith('{') ? parseJson(event, line) : undefined;
    if (!parsed) continue;
    const { Action, Package, ImportPath, FailedBuild, Test, Output } = parsed;
    const key = ImportPath ?? (Test ? `${Package}\n${Test}` : Package);
    outputs.set(key, (outputs.get(key) ?? '') + Output);
    if (Test && Action === 'run') running.set(key, { group: Package, test: Test });
    else if (/^(?:pass|skip|fail)$/.test(Action)) running.delete(key);
    if (Test && (Action === 'pass' || Action === 'skip')) {
      report[Action === 'pass' ? 'passed' : 'skipped'].push({ group: Package, test: Test });
      outputs.delete(key);
    }
    if (Action !== 'fail') continue;

    // log.Fatal and os.Exit end the process in the middle of a test, which then has no result of its own.
    const cutShort = Test ? undefined : [...running].findLast(([, { group }]) => group === Package);
    if (cutShort && !explained.has(`${Package}\npanic`)) {
      const said = saidIn(`${outputs.get(cutShort[0])}${outputs.get(key)}`);
      report.failures.push({ ...failureOf(cutShort[1].test, said, dirOf(Package)), group: Package });
      continue;
    }

    const output = outputs.get(FailedBuild ?? key) ?? '';
    outputs.delete(FailedBuild ?? key);
    const said = saidIn(output);
    if (/^panic: /m.test(output) && Test) explained.add(`${Package}\npanic`);
    const isEcho = explained.has(FailedBuild ?? key) && (!Test || said.length === 0);
    explained.add(FailedBuild ?? Package);
    if (Test?.includes('/')) explained.add(`${Package}\n${Test.slice(0, Test.lastIndexOf('/'))}`);
    if (isEcho) continue;
    // A subtest's panic is printed under the test that started it.
    const last = report.failures.at(-1);
    const subtest = last?.trace === '' && last.test?.startsWith(`${Test}/`) ? report.failures.pop()?.test : undefined;
    if (Test) report.failures.push({ ...failureOf(subtest ?? Test, said, dirOf(Package)), group: Package });
    else {
      const trace = said.join('\n') || stderr.trim() || `${Package} failed.`;
      report.failures.push({ group: Package, error: withoutGoroutines(trace), trace });
    }
  }
  return report;
}

const saidIn = (output: string): string[] => linesOf(output).filter((line) => line.trim() && !PROGRESS.test(line));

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
