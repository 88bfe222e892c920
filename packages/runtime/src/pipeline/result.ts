// Checks what a provider returned or pushed.
import type { Json, JsonObject, News, ProviderResult } from '@prebrief/core';
import * as z from 'zod/mini';
import { isJsonObject, nestsDeeperThan, pathText } from '../json.js';
import { type Fault, faultOf } from '../problems/fault.js';
import { keyHint } from '../settings/declarations.js';
import { displaySchema, prioritySchema } from '../settings/schema.js';
import { startOf } from '../text.js';

const MAX_DEPTH = 200;
/** The Messages API's limit for one image. */
const MAX_IMAGE_BYTES = 5 * 1024 * 1024;

const text = z.string('must be a string');
const optionalText = z.optional(text);
const flag = z.optional(z.boolean('must be true or false'));
const object = z.optional(z.custom<JsonObject>(isJsonObject, 'must be an object'));
const list = <Item extends z.ZodMiniType>(item: Item) => z.array(item, 'must be a list');
const optionalList = <Item extends z.ZodMiniType>(item: Item) => z.optional(list(item));
const oneOf = <const Values extends readonly string[]>(...values: Values) =>
  z.enum(values, `must be one of ${values.join(', ')}`);

const block = z.object(
  {
    label: text,
    type: text,
    content: z.custom<Json>((value) => value !== undefined, 'must be text or JSON'),
    source: optionalText,
    priority: z.optional(prioritySchema),
    display: z.optional(displaySchema),
    summary: optionalText,
    id: optionalText,
    aside: flag,
    untrusted: flag,
    reference: optionalText,
  },
  'must be an object with label, type and content',
);

const choice = z.object({
  label: text,
  action: oneOf('PREPEND_CONTEXT', 'CONTINUE', 'ABORT'),
  context: optionalText,
  default: flag,
});

const question = z.object({
  prompt: text,
  choices: list(choice).check(z.minLength(1, 'must not be empty')),
  remember: flag,
});

const image = z.object({
  type: z.literal('image'),
  mediaType: oneOf('image/png', 'image/jpeg', 'image/gif', 'image/webp'),
  data: text.check(
    z.refine((data) => data !== '' && !/[^\w+/=\s-]/.test(data), 'must be base64'),
    z.refine((data) => data.length * 0.75 <= MAX_IMAGE_BYTES + 2, 'must be 5 MB at most'),
  ),
});

const attachment = z.discriminatedUnion(
  'type',
  [z.object({ type: z.literal('text'), text }), image],
  'must be "text" or "image"',
);

const problem = z.object({
  message: text,
  code: optionalText,
  fix: optionalText,
  detail: object,
  outcome: z.optional(oneOf('failed', 'late', 'misconfigured')),
});

const failure = z.object({
  name: text,
  age: oneOf('new', 'older', 'unknown', 'flaky'),
  message: optionalText,
});

const verdict = z.object({
  outcome: oneOf('passed', 'failed', 'not-checked'),
  summary: text,
  fix: optionalText,
  files: list(text),
  failures: optionalList(failure),
});

const status = z.object(
  { state: oneOf('running', 'passing', 'failing'), summary: text },
  'must be an object with state and summary',
);

const newsSchema = z.strictObject(
  {
    blocks: optionalList(block),
    userMessage: optionalText,
    problems: optionalList(problem),
    status: z.nullish(status),
    decision: z.optional(
      z.literal('continue_with_feedback', 'must be continue_with_feedback, or be left out'),
    ),
  },
  'must be an object such as { blocks }',
) satisfies z.ZodMiniType<News>;

const resultSchema = z.strictObject(
  {
    ...newsSchema.shape,
    decision: z.optional(oneOf('continue', 'continue_with_feedback', 'allow', 'ask', 'deny')),
    reason: optionalText,
    userInteraction: z.optional(question),
    attachments: optionalList(attachment),
    updatedInput: object,
    stateUpdate: object,
    verdicts: optionalList(verdict),
    notes: optionalList(text),
    hostOutput: object,
  },
  'must be nothing, a list of blocks, or an object such as { blocks }',
) satisfies z.ZodMiniType<ProviderResult>;

/** An invalid value gives a fault. Of an invalid result, a deny or an ask still counts. */
export function parseResult(
  json: string,
  kind: 'result' | 'news',
): { result: ProviderResult; fault?: Fault } {
  const isResult = kind === 'result';
  const schema = isResult ? resultSchema : newsSchema;
  let value: unknown = JSON.parse(json);
  if (isResult) value = Array.isArray(value) ? { blocks: value } : (value ?? {});
  const parsed = nestsDeeperThan(value, MAX_DEPTH) ? undefined : schema.safeParse(value);
  if (parsed?.success) return { result: parsed.data };

  const unknownKey = (key: string): string =>
    `${kind}.${key} is not a known key. ${keyHint(key, Object.keys(schema.shape))}`;
  const mistakes = parsed?.error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map(unknownKey)
      : `${kind}${pathText(issue.path)} ${issue.message}.`,
  ) ?? [`it nests more than ${MAX_DEPTH} levels deep.`];
  const fault = faultOf(
    `${kind}-invalid`,
    { mistakes: mistakes.slice(0, 3).join(' ') },
    { detail: { received: startOf(json, 500) } },
  );
  const { decision, reason } = isResult && isJsonObject(value) ? value : {};
  if (decision !== 'deny' && decision !== 'ask') return { result: {}, fault };
  return { result: { decision, reason: text.safeParse(reason).data }, fault };
}
