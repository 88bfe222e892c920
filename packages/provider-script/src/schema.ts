import {
  type ContextBlock,
  HOOK_EVENTS,
  type HookEventName,
  type Json,
  type JsonObject,
} from '@prebrief/core';
import * as z from 'zod';

export const isObject = (value: unknown): value is JsonObject =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

// Each description completes "<field> must be …", and is what the model is told to expect.
const text = z.string().describe('a string');
const words = z.string().regex(/\S/).describe('a string that is not empty');
const flag = z.boolean().describe('true or false');
const object = z.custom<JsonObject>(isObject).describe('an object');
const json = z.custom<Json>().describe('text or JSON');
const oneOf = <const Values extends readonly [string, ...string[]]>(values: Values) =>
  z.enum(values).describe(`one of ${values.join(', ')}`);

export const TOP_LEVEL = {
  decision: text.describe('one of block, approve, continue, continue_with_feedback'),
  reason: text,
  systemMessage: text,
  continue: flag,
  stopReason: text,
  suppressOutput: flag,
  terminalSequence: text,
  userInteraction: object.describe(
    '{prompt, choices: [{label, action, context?, default?}], remember?}',
  ),
  feedback_content: z.array(json).describe('an array of text, image and tool_result blocks'),
  update_session_state: object,
  increment_session_state: z.record(z.string(), z.number()).describe('an object of numbers'),
  hookSpecificOutput: object,
};

export const HOOK_SPECIFIC = {
  hookEventName: text,
  permissionDecision: text.describe('one of allow, deny, ask, defer'),
  permissionDecisionReason: text,
  updatedInput: object,
  additionalContext: z
    .union([text, z.array(json), object])
    .describe(
      'a string, or an array of {label, type, content, priority?, display?, summary?, id?}',
    ),
  updatedToolOutput: json,
  updatedMCPToolOutput: json,
  classifierContext: text,
  sessionTitle: text,
  suppressOriginalPrompt: flag,
  initialUserMessage: text,
  watchPaths: z.array(text).describe('an array of strings'),
  reloadSkills: flag,
  retry: flag,
  displayContent: text,
  worktreePath: text,
  action: oneOf(['accept', 'decline', 'cancel']),
  content: object,
};

/** Both levels are read with every field, so that one on the wrong level can be moved. */
export const outputSchema = z
  .object({
    ...TOP_LEVEL,
    ...HOOK_SPECIFIC,
    async: flag,
    asyncTimeout: z.number().describe('a number'),
  })
  .partial();
export type Output = z.infer<typeof outputSchema>;

export const blockSchema = z
  .object({
    label: words,
    type: words,
    content: json,
    source: words,
    priority: oneOf(['low', 'normal', 'high']),
    display: oneOf(['model', 'user', 'both']),
    summary: text,
    id: words,
    aside: flag,
    untrusted: flag,
    reference: text,
  } satisfies Record<keyof ContextBlock, z.ZodType>)
  .partial();

export const questionSchema = z
  .object({
    prompt: words,
    choices: z.array(object).min(1).describe('an array of one or more objects'),
    remember: flag,
  })
  .partial();

export const choiceSchema = z
  .object({
    label: words,
    action: oneOf(['PREPEND_CONTEXT', 'CONTINUE', 'ABORT']),
    context: text,
    default: flag,
  })
  .partial();

export const imageSourceSchema = z.object({
  type: z.literal('base64'),
  media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  data: words,
});

/** The fields that Prebrief adds to those of a plain hook. */
export const PREBRIEF_FIELDS = [
  'userInteraction',
  'feedback_content',
  'update_session_state',
  'increment_session_state',
];

/** Whether the event is a permission dialog, whose `decision` is an object. */
export const answersDialog = (event: HookEventName): boolean =>
  HOOK_EVENTS[event].fields?.includes('decision') ?? false;

/** Whether plain text reaches the model. */
export const takesText = (event: HookEventName): boolean =>
  HOOK_EVENTS[event].context?.endsWith('text') ?? false;

const HOST_FIELDS = new Set(Object.values(HOOK_EVENTS).flatMap(({ fields = [] }) => fields));

export function appliesTo(event: HookEventName, field: string): boolean {
  const { context, permission = false, deny, fields = [] } = HOOK_EVENTS[event];
  if (field === 'userInteraction') return event === 'UserPromptSubmit' || event === 'PreToolUse';
  if (field === 'feedback_content' || field === 'additionalContext') return context !== undefined;
  if (field.startsWith('permissionDecision')) return permission;
  if (field === 'updatedInput') return deny === 'tool';
  return field in TOP_LEVEL || !HOST_FIELDS.has(field) || fields.includes(field);
}

/** The output that a script may give on this event, as the model is told it. */
export function expectedOutput(event: HookEventName): JsonObject {
  const describe = (fields: Record<string, z.ZodType>): JsonObject =>
    Object.fromEntries(
      Object.entries(fields).flatMap(([name, { description }]) =>
        appliesTo(event, name) ? [[name, description]] : [],
      ),
    );
  return {
    ...describe(TOP_LEVEL),
    hookSpecificOutput: { ...describe(HOOK_SPECIFIC), hookEventName: event },
  };
}
