import * as z from 'zod';
import { withoutFrames } from './output.js';
import { parseJson, type Report } from './report.js';

const text = z
  .unknown()
  .transform((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
  .optional();
const test = z.object({
  fullTitle: z.string(),
  file: z.string().nullish(),
  err: z.object({ message: text, stack: text, expected: text, actual: text }).catch({}),
});
const results = z.object({ passes: z.array(test), pending: z.array(test), failures: z.array(test) });

/** Reads what Mocha's JSON reporter prints, amid the tests' own output. */
export function parseMocha(output: string): Report[] {
  return [...output.matchAll(/\{\r?\n {2}"stats": \{.*?\n\}/gs)].flatMap(([json]) => {
    const parsed = parseJson(results, json);
    if (!parsed) return [];
    const named = ({ file, fullTitle }: z.output<typeof test>) => ({
      file: file ?? undefined,
      group: '',
      test: fullTitle,
    });
    return {
      passed: parsed.passes.map(named),
      skipped: parsed.pending.map(named),
      failures: parsed.failures.map((each) => {
        const { message, stack = '', expected, actual } = each.err;
        return {
          ...named(each),
          isPart: /"(?:before|after) (?:each|all)" hook/.test(each.fullTitle),
          error: message || withoutFrames(stack) || 'The test failed.',
          expected,
          actual,
          trace: stack,
        };
      }),
    };
  });
}
