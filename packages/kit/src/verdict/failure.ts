// Brings a failure from any tool into the one form in which it is compared and told.
import { resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { isInside, relativePath, stampOf } from '../paths/index.js';
import { digest } from '../text/digest.js';
import { clip, LONGEST_LINE, linesOf, possiblePaths, withoutFrames } from './text.js';
import type { Failure, Test } from './tool.js';

const MOST_FRAMES = 6;
/** Of a longer trace, only the start and the end are searched for frames. */
const MOST_TRACE_LINES = 400;
const LONGEST_TEXT = 200_000;
const LIBRARY = /(?:^|\/)(?:node_modules|site-packages|\.?venv|vendor|\.yarn)\//;

/** A file that holds tests, by its name. */
export const TEST_FILE: RegExp =
  /[._-](?:test|spec|cy)\.\w+$|[/\\](?:test_[^/\\]+|tests?\.\w+|\w+Tests?\.\w+)$/;

/** Dates, ids, durations, line numbers and temporary paths, which differ from run to run. */
const INCIDENTAL = new RegExp(
  [
    /\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d\d?:\d\d:\d\d(?:\.\d+)?/,
    /\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b0x[\da-f]{6,}|\b1\d{9}(?:\d{3})?\b|@[\da-f]{6,8}\b/,
    /(?<![\d.])\d+(?:\.\d+)? ?(?:[nµum]?s|(?:milli)?sec(?:ond)?s?|min(?:ute)?s?)\b/,
    /\b(?:duration\w{0,9}|time|elapsed|seed|pid|goroutine)[ :="]{1,3}[\d.]+/,
    /(?<=\.[a-z]{1,6}|localhost|127\.0\.0\.1)(?::\d+)+|\bline \d+|^[ >]{0,6}\d+ [|│].*/,
    /(?:\/private)?(?:\/tmp|\/var\/folders)\/[^\s'"]+|-[\da-f]{16}\b|\(node:\d+\)|' \(\d+\) (?=has|panicked)/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'gim',
);

/**
 * A failure in the form in which it is compared and told. Its texts have paths from the tree's
 * root.
 */
export interface Described extends Omit<Failure, 'file' | 'trace'> {
  /** `file` is a test file that doesn't load, and `run` a failure that names nothing. */
  scope: 'test' | 'finding' | 'file' | 'run';
  /** The build that it comes from, if it has kept the command from starting. */
  failedBuild?: string;
  /** Absolute. */
  file?: string;
  /** The project's own frames, as `path:line`. */
  stack: string[];
  /** The text of a finding's line, by which it is recognised after it has moved. */
  source?: string;
  /** The same for one test or one finding, however it fails and wherever its line is. */
  identity: string;
  /** The same for two failures that differ only in timings, addresses and line numbers. */
  way: string;
}

/** Where a failure was seen. */
interface Origin {
  dir: string;
  root: string;
  /** The lines of a file, as the run had it. */
  linesIn(file: string): readonly string[];
}

export function toPath(dir: string, name: string): string {
  try {
    return name.startsWith('file://') ? fileURLToPath(name) : resolve(dir, name);
  } catch {
    // AVA writes a relative path as a URL.
    return resolve(dir, name.replace('file://', ''));
  }
}

/** The frames of a trace in any language that are in the project's own files. */
function framesIn(trace: string, { dir, root }: Origin): { file: string; line: number }[] {
  const lines = linesOf(trace);
  lines.splice(MOST_TRACE_LINES / 2, lines.length - MOST_TRACE_LINES);
  return lines.flatMap((text) => {
    const [, printed = '', line] =
      /^(.*?\.\w+)(?::|", line )(\d+)/.exec(text.slice(0, LONGEST_LINE)) ?? [];
    const file = possiblePaths(printed)
      .map((path) => toPath(dir, path))
      .find(stampOf);
    const isOwn = file && isInside(root, file) && !LIBRARY.test(relativePath(root, file));
    return isOwn ? { file, line: Number(line) } : [];
  });
}

function scopeOf({ test, file, line, group }: Failure): Described['scope'] {
  if (test) return 'test';
  if (file && line) return 'finding';
  return file || group ? 'file' : 'run';
}

export const identityOf = ({ file, group, test }: Test, dir: string): string =>
  JSON.stringify([group || (file && toPath(dir, file)), test]);

export function describe(failure: Failure, origin: Origin): Described {
  const { dir, root } = origin;
  const { trace = '', ...given } = failure;
  const frames = framesIn(trace, origin);
  const likeliest = frames.find(({ file }) => TEST_FILE.test(file)) ?? frames[0];
  const file = failure.file ? toPath(dir, failure.file) : likeliest?.file;
  const line = frames.find((frame) => frame.file === file)?.line ?? failure.line;
  const places = frames.map((frame) => `${relativePath(root, frame.file)}:${frame.line}`);

  const tidy = (text: string): string =>
    linesOf(clip(text, LONGEST_TEXT))
      .join('\n')
      .replaceAll(`${pathToFileURL(root).href}/`, '')
      .replaceAll(root + sep, '');
  const error = tidy(withoutFrames(failure.error) || failure.error || 'The test failed.');
  // Colour codes in a compared value are part of it, and may be all that differs.
  const [expected, actual] = [failure.expected, failure.actual].map(
    (value) => value && tidy(value.replaceAll('\u001b', '\\u001b')),
  );

  const scope = scopeOf(failure);
  const isFinding = scope === 'finding';
  const source = isFinding && file && line ? origin.linesIn(file)[line - 1]?.trim() : undefined;
  // A finding's message quotes line numbers and counts, which change though the finding doesn't.
  const gistOf = (text = ''): string =>
    text.replace(isFinding ? /\b\d+\b/g : INCIDENTAL, '#').replace(/\s+/g, ' ');
  const way = digest([failure.rule, [error, expected, actual].map(gistOf)].flat());
  return {
    ...given,
    test: failure.test && tidy(failure.test),
    error,
    expected,
    actual,
    scope,
    file,
    line,
    source,
    stack: [...new Set(places)].slice(0, MOST_FRAMES),
    identity: isFinding ? JSON.stringify([file, source, way]) : identityOf(failure, dir),
    way,
  };
}
