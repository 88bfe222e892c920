import * as z from 'zod';
import { report } from '../reports/report.js';

export const request = z.object({ changed: z.union([z.array(z.string()), z.literal('all')]) });

export const reply = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('report'), report, reusable: z.boolean() }),
  /** Only a new process is sure to give the verdict of a cold run. */
  z.object({ kind: z.literal('stale') }),
  z.object({ kind: z.literal('broken'), reason: z.string() }),
]);

export type Reply = z.output<typeof reply>;
