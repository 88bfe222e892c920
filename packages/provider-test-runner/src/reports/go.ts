// Reads what `go test` prints: plainly, with `-v`, or with `-json`.
//
//   --- FAIL: TestTotal (0.00s)
//       cart_test.go:13: got 4, want 5
//   FAIL	example.com/shop/cart	0.002s
import { join, posix } from 'node:path';
import { type Failure, findingsIn, type Report } from '@prebrief/kit/edits';
import { stampOf } from '@prebrief/kit/paths';
import { emptyReport, type OpenReport } from './report.js';

const PACKAGE_END = /^(ok {2}|FAIL|\? {3})\t(\S+)(.*)\n?/gm;
const LOGGED = /^ +([^\s:/]+\.go):(\d+): ?/;
const PANIC = /^(?:panic|fatal error): .*/ms;

/**
 * The text that the events of `-json` stand for. Packages run side by side, so each one's lines are
 * gathered.
 */
function withoutEvents(output: string): string {
  const packages = new Map<string, string>();
  const rest = output.replace(/^\{"(?:Time|ImportPath|Action)":.*\}$/gm, (line) => {
    try {
      const { Package = '', Test, Output } = JSON.parse(line);
      const heading = Test ? `=== NAME ${Test}\n` : '';
      if (Output) packages.set(Package, (packages.get(Package) ?? '') + heading + Output);
    } catch {
      // A test may print anything.
    }
    return '';
  });
  return [rest, ...packages.values()].join('\n');
}

/** Nothing if no package has ended in the text. `dir` is where the command ran. */
export function parseGo(output: string, dir: string): Report | undefined {
  const text = withoutEvents(output);
  const ends = [...text.matchAll(PACKAGE_END)];
  if (ends.length === 0) return undefined;
  const report = emptyReport();
  // A package and its tests are compiled apart, and both may report one error.
  const errors = new Set(text.match(/^\S+\.go:\d+:\d+: .*/gm));
  const findings = /\[(?:build|setup) failed\]/.test(text)
    ? findingsIn([...errors].join('\n'), dir)
    : [];
  let start = 0;
  for (const { 0: whole, 1: result, 2: group = '', 3: remark = '', index } of ends) {
    const section = text.slice(start, index);
    start = index + whole.length;
    const isUnbuilt = remark.includes(' failed]');
    const known = report.failures.length;
    const hasEnded = readTests(section, group, dir, report);
    if (result !== 'FAIL') continue;
    report.cutShort ||= isUnbuilt || !hasEnded;
    if (report.failures.length > known || (isUnbuilt && findings.length > 0)) continue;
    const error = withoutGoroutines(PANIC.exec(section)?.[0] ?? section.slice(-2000));
    report.failures.push({ group, error: error || `${group} failed.`, trace: section });
  }
  report.failures.push(...findings);
  // Without `-v`, a package that passes doesn't say how many tests it has.
  const isCounted = /^=== RUN /m.test(text) || ends.every(([, result]) => result?.startsWith('?'));
  return isCounted ? report : { failures: report.failures, cutShort: report.cutShort };
}

/** Adds the tests of one package to the report, and says whether their process got to its end. */
function readTests(section: string, group: string, dir: string, report: OpenReport): boolean {
  const said = new Map<string, string[]>();
  const results = new Map<string, string>();
  const [panic = ''] = (!/^(?:FAIL|PASS)$/m.test(section) && PANIC.exec(section)) || [];
  let current = '';
  for (const line of section.slice(0, section.length - panic.length).split('\n')) {
    const [, result, name] = /(?:^=== [A-Z]+ +|--- (PASS|FAIL|SKIP): )(\S+)/.exec(line) ?? [];
    if (/^(?:FAIL|PASS)$/.test(line)) current = '';
    else if (!name) said.get(current)?.push(line);
    else {
      current = name;
      if (!said.has(name)) said.set(name, []);
      if (result) results.set(name, result);
    }
  }
  const hasEnded = /^FAIL$/m.test(section);
  // `log.Fatal` and `os.Exit` end the process in the middle of a test, which then has no result.
  if (current && !results.has(current)) results.set(current, 'FAIL');
  const failed = [...results].flatMap(([test, result]) => (result === 'FAIL' ? test : []));
  const panicked = failed.findLast((test) => `${test}/`.startsWith(`${current}/`));
  // Subtests are counted in their parent's place, so the total stays the same when one fails.
  const parents = new Set([...results.keys()].map((test) => posix.dirname(test)));
  for (const [test, result] of results) {
    const lines = said.get(test) ?? [];
    // A test that has failed only through its subtests is no failure of its own.
    const isOnlyParent =
      failed.some((other) => other.startsWith(`${test}/`)) &&
      !lines.some((line) => LOGGED.test(line));
    if (result === 'SKIP') report.skipped.push({ group, test });
    else if (result === 'PASS' && !parents.has(test)) report.passed.push({ group, test });
    else if (result === 'FAIL' && !isOnlyParent)
      report.failures.push(failureOf(group, test, lines, test === panicked ? panic : '', dir));
  }
  return hasEnded;
}

const withoutGoroutines = (text: string): string =>
  text.split(/^(?:goroutine \d+ |\[signal )/m)[0]?.trim() ?? '';

function failureOf(
  group: string,
  test: string,
  lines: readonly string[],
  panic: string,
  dir: string,
): Failure {
  // The last message is the likeliest to be the failure: earlier ones may come from `t.Log`.
  const [, name, line] = lines.map((each) => LOGGED.exec(each)).findLast(Boolean) ?? [];
  // A package's folder is the end of its import path.
  const steps = group.split('/');
  const file =
    name && [...steps, ''].map((_, from) => join(dir, ...steps.slice(from), name)).find(stampOf);
  // Go indents a test's messages. The other lines are what the code under test has printed.
  const messages = name ? lines.filter((each) => each.startsWith('    ')) : lines;
  const said = [
    ...messages.map((each) => each.replace(LOGGED, '').trim()),
    withoutGoroutines(panic),
  ];
  const error = said.join('\n');
  return { file, group, test, line: Number(line) || undefined, error, trace: panic };
}
