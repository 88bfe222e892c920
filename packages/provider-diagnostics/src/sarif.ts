import { fileURLToPath } from 'node:url';
import { jsonIn } from '@prebrief/kit/text';
import * as z from 'zod';
import type { ReportReader } from './reports.js';

const artifact = z.object({
  uri: z.string().optional(),
  uriBaseId: z.string().optional(),
  index: z.number().optional(),
});
const region = z.object({ startLine: z.number().optional(), startColumn: z.number().optional() });
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: z.string().optional() }).optional() });

const result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.number().optional(),
  kind: z.string().default('fail'),
  level: z.string().optional(),
  message: z.object({ text: z.string().optional(), markdown: z.string().optional(), id: z.string().optional() }),
  suppressions: z.array(z.object({ status: z.string().default('accepted') })).nullish(),
  locations: z
    .array(
      z.object({
        physicalLocation: z.object({ artifactLocation: artifact.optional(), region: region.optional() }).optional(),
      }),
    )
    .default([]),
});

const run = z.object({
  tool: z.object({ driver: z.object({ rules: z.array(rule).nullish() }) }).optional(),
  originalUriBaseIds: z.record(z.string(), artifact).optional(),
  artifacts: z.array(z.object({ location: artifact.optional() })).optional(),
  results: z.array(result).nullish(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().optional() })).nullish(),
});

const report = z.object({ runs: z.array(run) });

/** Whether the tool says that it did not run to the end. */
export const hasFailed = (text: string): boolean =>
  (report.safeParse(jsonIn(text)).data?.runs ?? []).some(({ invocations }) =>
    invocations?.some(({ executionSuccessful }) => executionSuccessful === false),
  );

/** SARIF 2.1. Notes, passes and suppressed results are no findings. */
export const readSarif: ReportReader = (text) =>
  report.safeParse(jsonIn(text)).data?.runs.flatMap(({ tool, originalUriBaseIds, artifacts, results }) => {
    const rules = tool?.driver.rules ?? [];
    const ruleById = new Map(rules.map((each) => [each.id, each]));
    return (results ?? []).flatMap(({ ruleId, ruleIndex = -1, kind, level, message, suppressions, locations }) => {
      const described = rules[ruleIndex] ?? ruleById.get(ruleId ?? '');
      const severity = level ?? described?.defaultConfiguration?.level ?? 'warning';
      if (kind !== 'fail' || (severity !== 'error' && severity !== 'warning')) return [];
      if (suppressions?.some(({ status }) => status === 'accepted')) return [];
      const { artifactLocation: given, region } = locations[0]?.physicalLocation ?? {};
      const { uri, uriBaseId = '' } = (given?.uri ? given : artifacts?.[given?.index ?? -1]?.location) ?? {};
      if (!uri) return [];
      return {
        file: pathOf(uri, originalUriBaseIds?.[uriBaseId]?.uri),
        line: region?.startLine || 1,
        column: region?.startColumn,
        severity,
        rule: ruleId ?? described?.id,
        message: message.text ?? message.markdown ?? message.id ?? '',
      };
    });
  });

function pathOf(uri: string, base = ''): string {
  const whole = /^(file:|\/)/.test(uri) ? uri : base + uri;
  try {
    return whole.startsWith('file:') ? fileURLToPath(whole) : decodeURIComponent(whole);
  } catch {
    // Some tools put a plain path here.
    return whole.replace(/^file:\/\//, '');
  }
}
