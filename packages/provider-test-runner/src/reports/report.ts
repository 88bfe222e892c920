import { jsonIn } from '@prebrief/kit/text';
import * as z from 'zod';

const test = z.object({
  /** Absolute, or relative to where the runner ran. */
  file: z.string().optional(),
  /** What makes a name unique where passing tests have no file: a Go package, a Cargo target, or nothing. */
  group: z.string().optional(),
  /** Absent when a whole file or run failed. */
  test: z.string().optional(),
  /** It is listed only while it fails, as a hook, a subtest or an unhandled error is. */
  isPart: z.boolean().optional(),
});

const failure = test.extend({
  /** Used when no frame of `trace` is in `file`. */
  line: z.number().optional(),
  error: z.string(),
  expected: z.string().optional(),
  actual: z.string().optional(),
  /** Any text that holds `path:line` frames. */
  trace: z.string(),
  /** The absolute path of a test file that makes it run again, where its own place may be any file, or none. */
  runsWith: z.string().optional(),
});

export const report = z.object({
  passed: z.array(test),
  skipped: z.array(test),
  failures: z.array(failure),
  /** The test files that ran. Absent where the runner doesn't say. */
  files: z.array(z.string()).optional(),
  /** The runner failed only for something that is no failure here, such as a snapshot that it was not let write. */
  excused: z.boolean().optional(),
  /** The command names no tests, so its exit code and output are all that is known. */
  exitCodeOnly: z.boolean().optional(),
  /** It ends before the run did. */
  cutShort: z.boolean().optional(),
});

export type Test = z.output<typeof test>;
export type Failure = z.output<typeof failure>;
export type Report = z.output<typeof report>;

export const emptyReport = (): Report => ({ passed: [], skipped: [], failures: [] });

/** Nothing for no reports. */
export function joinReports(reports: readonly Report[]): Report | undefined {
  if (reports.length === 0) return undefined;
  return {
    passed: reports.flatMap(({ passed }) => passed),
    skipped: reports.flatMap(({ skipped }) => skipped),
    failures: reports.flatMap(({ failures }) => failures),
    files: reports.every(({ files }) => files) ? reports.flatMap(({ files = [] }) => files) : undefined,
    excused: reports.some(({ excused }) => excused),
    cutShort: reports.some(({ cutShort }) => cutShort),
  };
}

export const parseJson = <T>(schema: z.ZodType<T>, text: string): T | undefined => schema.safeParse(jsonIn(text)).data;
