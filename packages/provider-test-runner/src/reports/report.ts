import * as z from 'zod';

const failure = z.object({
  /** Absolute, or relative to where the runner ran. */
  file: z.string().optional(),
  /** Absent when a whole file or run failed. */
  test: z.string().optional(),
  /** Used when no frame of `trace` is in `file`. */
  line: z.number().optional(),
  error: z.string(),
  expected: z.string().optional(),
  actual: z.string().optional(),
  /** Any text that holds `path:line` frames. */
  trace: z.string(),
});

export const report = z.object({
  passed: z.number(),
  failures: z.array(failure),
  /** The test files that ran. Absent when the whole suite did. */
  files: z.array(z.string()).optional(),
});

export type Failure = z.output<typeof failure>;
export type Report = z.output<typeof report>;

export function parseJson<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}
