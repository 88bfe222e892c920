// Reads SARIF 2.1, which an entry's own `command` may print.
import { fileURLToPath } from 'node:url';
import type { Failure, Report } from '@prebrief/kit/edits';
import { jsonIn } from '@prebrief/kit/text';
import * as z from 'zod';

const artifact = z.object({
  uri: z.string().optional(),
  uriBaseId: z.string().optional(),
  index: z.number().optional(),
});
const place = z.object({
  artifactLocation: artifact.optional(),
  region: z.object({ startLine: z.number().optional() }).optional(),
});
const rule = z.object({ id: z.string(), defaultConfiguration: z.object({ level: z.string().optional() }).optional() });

const result = z.object({
  ruleId: z.string().nullish(),
  ruleIndex: z.number().default(-1),
  kind: z.string().default('fail'),
  level: z.string().optional(),
  message: z.object({ text: z.string().optional(), markdown: z.string().optional(), id: z.string().optional() }),
  suppressions: z.array(z.object({ status: z.string().default('accepted') })).nullish(),
  locations: z.array(z.object({ physicalLocation: place.optional() })).default([]),
});

const run = z.object({
  tool: z.object({ driver: z.object({ rules: z.array(rule).nullish() }) }).optional(),
  originalUriBaseIds: z.record(z.string(), artifact).optional(),
  artifacts: z.array(z.object({ location: artifact.optional() })).optional(),
  results: z.array(result).nullish(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().optional() })).nullish(),
});

/** Nothing if the output holds no SARIF. */
export function readSarif(output: string): Report | undefined {
  const runs = z.object({ runs: z.array(run) }).safeParse(jsonIn(output)).data?.runs;
  if (!runs) return undefined;
  const invocations = runs.flatMap((each) => each.invocations ?? []);
  return {
    failures: runs.flatMap(findingsOf),
    cutShort: invocations.some(({ executionSuccessful }) => executionSuccessful === false),
  };
}

/** Notes, passes and suppressed results are no findings. */
function findingsOf({ tool, originalUriBaseIds, artifacts, results }: z.output<typeof run>): Failure[] {
  const rules = tool?.driver.rules ?? [];
  return (results ?? []).flatMap(({ ruleId, ruleIndex, kind, level, message, suppressions, locations }) => {
    const described = rules[ruleIndex] ?? rules.find(({ id }) => id === ruleId);
    const severity = level ?? described?.defaultConfiguration?.level ?? 'warning';
    if (kind !== 'fail' || (severity !== 'error' && severity !== 'warning')) return [];
    if (suppressions?.some(({ status }) => status === 'accepted')) return [];
    const { artifactLocation: given, region } = locations[0]?.physicalLocation ?? {};
    const { uri, uriBaseId = '' } = (given?.uri ? given : artifacts?.[given?.index ?? -1]?.location) ?? {};
    if (!uri) return [];
    return {
      file: pathOf(uri, originalUriBaseIds?.[uriBaseId]?.uri),
      line: region?.startLine || 1,
      isWarning: severity === 'warning',
      rule: ruleId ?? described?.id,
      error: message.text ?? message.markdown ?? message.id ?? '',
    };
  });
}

function pathOf(uri: string, base = ''): string {
  const whole = /^(file:|\/)/.test(uri) ? uri : base + uri;
  try {
    return whole.startsWith('file:') ? fileURLToPath(whole) : decodeURIComponent(whole);
  } catch {
    // Some tools put a plain path here.
    return whole.replace(/^file:\/\//, '');
  }
}
