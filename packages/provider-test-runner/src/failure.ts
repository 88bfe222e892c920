import { createHash } from 'node:crypto';
import { sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { projectFrames, toPath } from './frames.js';
import { shownPath } from './paths.js';
import { linesOf, withoutFrames } from './reports/output.js';
import type { Failure, Test } from './reports/report.js';

const MOST_FRAMES = 6;
const LONGEST_TEXT = 20_000;
const TEST_FILE = /[._-](?:test|spec)\.\w+$|[/\\]test_[^/\\]+$/;

/** What differs between two runs of the same failure. */
const INCIDENTAL = new RegExp(
  [
    /\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d?:\d\d:\d\d(?:\.\d+)?/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]{6,}|\b1\d{12}\b/,
    /(?<![\d.])\d+(?:\.\d+)? ?(?:[nµum]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?)\b/,
    /\b(?:duration\w{0,9}|time|elapsed|seed|pid)[ :="]{1,3}[\d.]+/,
    /(?<=\.[a-z]{1,6}|localhost|127\.0\.0\.1)(?::\d+)+|\bline \d+|^[ >]{0,6}\d+ [|│].*/,
    /(?:\/tmp|\/var\/folders)\/\S+|^ +(?:Compiling|Finished|Blocking) .*|-[\da-f]{16}\b|\(node:\d+\)|' \(\d+\) (?=has|panicked)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gim',
);

/** What the model is told. */
export type FailureContent = {
  file?: string;
  test?: string;
  line?: number;
  error: string;
  expected?: string;
  actual?: string;
  stack?: string[];
};

export interface Described {
  /** The same for one test, or one file that doesn't load, however it fails. */
  identity: string;
  /** The same for a test of one name that fails in one way, in whatever file. */
  way: string;
  /** The test as a report's lists of passed and skipped tests would have it. */
  listed: Test;
  /** The same for one test that fails in one way, whatever its timings and line numbers. */
  fingerprint: string;
  path?: string;
  /** The test file that makes it run again, if `path` need not. */
  runsWith?: string;
  content: FailureContent;
}

export function describeFailure(failure: Failure, dir: string, top: string, cwd: string): Described {
  const frames = projectFrames(failure.trace, dir, top);
  const likeliest = frames.find(({ file }) => TEST_FILE.test(file)) ?? frames[0];
  const path = failure.file ? toPath(dir, failure.file) : likeliest?.file;
  const tidy = (text: string): string =>
    linesOf(clip(text, LONGEST_TEXT))
      .join('\n')
      .replaceAll(`${pathToFileURL(cwd).href}/`, '')
      .replaceAll(cwd + sep, '');
  const content: FailureContent = {
    file: path && shownPath(cwd, path),
    test: failure.test && tidy(failure.test),
    line: frames.find(({ file }) => file === path)?.line ?? failure.line,
    error: tidy(failure.error),
    expected: failure.expected && tidy(visible(failure.expected)),
    actual: failure.actual && tidy(visible(failure.actual)),
    stack: frames
      .slice(0, MOST_FRAMES)
      .map(({ file, line, column }) => [shownPath(cwd, file), line, column ?? []].flat().join(':')),
  };
  if (frames.length === 0) content.stack = undefined;
  // Of a run that names no test, any line of the output may be the one that is new.
  const said =
    failure.test || failure.file
      ? [failure.error, failure.expected, failure.actual]
      : linesOf(withoutFrames(failure.trace)).sort();
  const gist = said.map((text = '') => text.slice(0, LONGEST_TEXT).replace(INCIDENTAL, '#').replace(/\s+/g, ' '));
  const way = digest([failure.test, [...new Set(gist)]]);
  const fingerprint = digest([path, failure.group, way]);
  const file = failure.file && path;
  const identity =
    failure.test || file || failure.group
      ? JSON.stringify([failure.group || file, failure.group === 'build' && file, failure.test])
      : fingerprint;
  return {
    identity,
    way,
    fingerprint,
    path,
    runsWith: failure.runsWith,
    content,
    listed: { file, group: failure.group, test: failure.test, isPart: failure.isPart },
  };
}

/** The first line of its error, without numbers, addresses and whatever else differs from run to run. */
export const headlineOf = (failure?: Described): string | undefined =>
  failure?.content.error.split('\n')[0]?.replace(INCIDENTAL, '0').replace(/\d+/g, '0');

const digest = (parts: unknown): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);

/** Colour codes in a compared value are part of it, and may be all that differs. */
const visible = (value: string): string => value.replaceAll('\u001b', '\\u001b');

/** The file, package or target that a test belongs to. Empty where the runner doesn't say. */
export const scopeOf = ({ file, group }: Test): string => group ?? file ?? '';

export const keyOfTest = (test: Test): string => `${scopeOf(test)}\0${test.test}`;

/** Keeps the start and the end. It cuts between words, so that a secret stays whole and can be redacted. */
export function clip(text: string, room: number): string {
  if (text.length <= room) return text;
  const half = Math.max(0, Math.floor((room - 3) / 2));
  const isWord = (at: number): boolean => /[^\s"',(){}[\]<>]/.test(text[at] ?? '');
  let [end, start] = [half, text.length - half];
  while (end > 0 && isWord(end) && isWord(end - 1)) end--;
  while (isWord(start) && isWord(start - 1)) start++;
  return `${text.slice(0, end)} … ${text.slice(start)}`;
}
