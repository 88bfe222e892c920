// Reads TAP 12 to 14, with subtests and YAML diagnostics.
import { inspect } from 'node:util';
import type { Failure, Report } from '@prebrief/kit/edits';
import { type EventLog, Parser, type Result } from 'tap-parser';
import { emptyReport, type OpenReport, sumOf } from './report.js';

/** Comments that the runner or the parser itself adds, and that say nothing of a failure. */
const NOT_A_CAUSE = /^# (?:Subtest|Node\.js v|test count\(|(?:tests|pass|fail|skip|todo) +\d)/;

const resultsIn = (events: EventLog): number => events.filter(([type]) => type === 'assert').length;

/** Nothing if the text holds no TAP. */
export function parseTap(given: string): Report | undefined {
  const text = given.replaceAll('\r', '');
  if (!/^(?:TAP version \d+|\d+\.\.\d+(?: #.*)?) *$/m.test(text)) return undefined;
  const report = emptyReport();
  // One output may hold the streams of several programs, and the parser would stop after the first
  // plan. So it gets no plans, which are counted here.
  const events = Parser.parse(`${text.replace(/^\d+\.\.\d+.*\n?/gm, '')}\n`);
  addEvents(events, [], report);
  report.cutShort ||= sumOf(text, /^\d+\.\.(\d+)/gm) !== resultsIn(events);
  return report;
}

/** The comments that follow an event, or with a `step` of -1 those that come before it. */
function commentsNear(events: EventLog, index: number, step: number): string {
  const near: string[] = [];
  for (let at = index + step; events[at] && events[at]?.[0] !== 'assert'; at += step) {
    const [type, text] = events[at] ?? [];
    if (type === 'comment' && !NOT_A_CAUSE.test(text)) near.push(text.slice(2));
  }
  return (step < 0 ? near.reverse() : near).join('');
}

function addEvents(events: EventLog, suites: readonly string[], report: OpenReport): void {
  let subtests: EventLog = [];
  for (const [index, [type, value]] of events.entries()) {
    if (type === 'child') {
      subtests = value;
      const [, plan] = subtests.find(([kind]) => kind === 'plan') ?? [];
      report.cutShort ||= (plan?.end ?? 0) !== resultsIn(subtests);
    }
    if (type === 'bailout' && suites.length === 0) {
      report.failures.push({ error: `Bail out! ${value}` });
      report.cutShort = true;
    }
    if (type !== 'assert') continue;
    const { ok, name, skip, todo, diag }: Result = value;
    const names = [...suites, name];
    const test = names.join(' > ');
    const knownFailures = report.failures.length;
    addEvents(subtests, names, report);
    // A suite that failed through its members, and a test cancelled with it, repeat another
    // failure.
    const isRepeat = diag?.failureType
      ? /subtestsFailed|cancelledByParent/.test(diag.failureType)
      : report.failures.length > knownFailures;
    if (skip || todo) report.skipped.push({ test });
    else if (ok && resultsIn(subtests) === 0) report.passed.push({ test });
    else if (!ok && !isRepeat) {
      // Node reports a file that doesn't load as a test with an exit code, after what it printed.
      const isFile = diag?.exitCode !== undefined && diag.location;
      const comments = commentsNear(events, index, isFile ? -1 : 1);
      const failure = failureOf(diag ?? {}, comments);
      report.failures.push(
        isFile ? { ...failure, line: undefined, error: comments } : { ...failure, test },
      );
    }
    subtests = [];
  }
}

function failureOf(fields: Record<string, unknown>, comments: string): Failure {
  const { location, at, error, message, details, stack } = fields;
  const textOf = (value: unknown): string =>
    typeof value === 'string' ? value : inspect(value, { depth: 8 });
  const place = textOf(location ?? at ?? '').slice(0, 1000);
  const [, path, line] =
    /^(?:[^(]*\()?(.+?):(\d+):\d+\)?$/.exec(place) ??
    /file(?:Name)?: '(.+?)',\s+line(?:Number)?: (\d+)/.exec(place) ??
    [];
  const values = [fields.expected ?? fields.wanted, fields.actual ?? fields.found ?? fields.got];
  // Quotes keep '5' and 5 apart.
  const isSameType = typeof values[0] === typeof values[1];
  const [expected, actual] = values.some((value) => value !== undefined)
    ? values.map((value) => (isSameType ? textOf(value) : inspect(value)))
    : [];
  // AVA gives what it has compared as texts under headings.
  const compared = Object.entries(Object(fields.values)).flat();
  const texts = [error ?? message, details, ...compared].filter(Boolean);
  return {
    file: path?.includes('node_modules') ? undefined : path,
    line: Number(line) || undefined,
    error: texts.map(textOf).join('\n') || comments.trim(),
    expected,
    actual,
    trace: textOf(stack ?? comments + place),
  };
}
