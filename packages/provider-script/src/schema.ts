import type { EventName, Json, JsonObject } from '@prebrief/core';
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
  userInteraction: object.describe('{prompt, choices: [{label, action, context?, default?}], remember?}'),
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
    .describe('a string, or an array of {label, type, content, priority?, display?, summary?, id?}'),
  updatedToolOutput: json,
  updatedMCPToolOutput: json,
  classifierContext: text,
  sessionTitle: text,
  suppressOriginalPrompt: flag,
  initialUserMessage: text,
  watchPaths: z.array(text).describe('an array of strings'),
  reloadSkills: flag,
};

/** Both levels are read with every field, so that one on the wrong level can be moved. */
export const outputSchema = z
  .object({ ...TOP_LEVEL, ...HOOK_SPECIFIC, async: flag, asyncTimeout: z.number().describe('a number') })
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
    untrusted: flag,
    reference: text,
  })
  .partial();

export const questionSchema = z
  .object({
    prompt: words,
    choices: z.array(object).min(1).describe('an array of one or more objects'),
    remember: flag,
  })
  .partial();

export const choiceSchema = z
  .object({ label: words, action: oneOf(['PREPEND_CONTEXT', 'CONTINUE', 'ABORT']), context: text, default: flag })
  .partial();

export const imageSourceSchema = z.object({
  type: z.literal('base64'),
  media_type: z.enum(['image/png', 'image/jpeg', 'image/gif', 'image/webp']),
  data: words,
});

/** Where plain text reaches the model. */
export const TEXT_EVENTS: readonly EventName[] = ['SessionStart', 'UserPromptSubmit'];
export const STOP_EVENTS: readonly EventName[] = ['Stop', 'SubagentStop'];
export const FEEDBACK_EVENTS: readonly EventName[] = ['PostToolUse', 'PostToolUseFailure', ...STOP_EVENTS];
export const BLOCKABLE_EVENTS: readonly EventName[] = ['UserPromptSubmit', 'PreToolUse', ...FEEDBACK_EVENTS];
const CONTEXT_EVENTS: readonly EventName[] = ['SessionStart', 'SubagentStart', ...BLOCKABLE_EVENTS];

const ONLY_ON = new Map<string, readonly EventName[]>([
  ['userInteraction', ['UserPromptSubmit', 'PreToolUse']],
  ['feedback_content', CONTEXT_EVENTS],
  ['additionalContext', CONTEXT_EVENTS],
  ['permissionDecision', ['PreToolUse']],
  ['permissionDecisionReason', ['PreToolUse']],
  ['updatedInput', ['PreToolUse']],
  ['updatedToolOutput', ['PostToolUse']],
  ['updatedMCPToolOutput', ['PostToolUse']],
  ['classifierContext', ['PostToolUse']],
  ['sessionTitle', ['SessionStart', 'UserPromptSubmit']],
  ['suppressOriginalPrompt', ['UserPromptSubmit']],
  ['initialUserMessage', ['SessionStart']],
  ['watchPaths', ['SessionStart']],
  ['reloadSkills', ['SessionStart']],
]);

export const appliesTo = (event: EventName, field: string): boolean => ONLY_ON.get(field)?.includes(event) ?? true;

/** The output that a script may give on this event, in few enough words for the model's context. */
export function expectedOutput(event: EventName): JsonObject {
  const describe = (fields: Record<string, z.ZodType>): JsonObject =>
    Object.fromEntries(
      Object.entries(fields).flatMap(([name, { description }]) =>
        appliesTo(event, name) ? [[name, description]] : [],
      ),
    );
  return { ...describe(TOP_LEVEL), hookSpecificOutput: { ...describe(HOOK_SPECIFIC), hookEventName: event } };
}
