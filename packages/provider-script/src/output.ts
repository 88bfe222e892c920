import type { EventName, JsonObject } from '@prebrief/core';
import { readVerdicts, type Verdict } from './decision.js';
import { readFields } from './fields.js';
import { type Flaws, invalid, missing } from './flaws.js';
import { appliesTo, HOOK_SPECIFIC, isObject, type Output, outputSchema, TOP_LEVEL } from './schema.js';

export interface Reading {
  /** The valid fields of both levels that apply to the event. */
  fields: Output;
  verdicts: Verdict[];
}

const EFFECTS = [
  'permissionDecision',
  'decision',
  'updatedInput',
  'additionalContext',
  'userInteraction',
  'feedback_content',
  'update_session_state',
  'increment_session_state',
];

/** Reads one JSON document, and repairs what it can. */
export function readOutput(document: JsonObject, event: EventName, flaws: Flaws): Reading {
  const { hookSpecificOutput, ...outer } = readFields(withoutEcho(document), outputSchema, '', flaws);
  const inner = readFields(hookSpecificOutput ?? {}, outputSchema, 'hookSpecificOutput.', flaws);
  const all = { ...outer, ...inner };

  if (Object.keys(outer).some((name) => name in HOOK_SPECIFIC && !(name in inner))) {
    flaws.warn(missing('hookSpecificOutput structure'));
  }
  for (const name of Object.keys(inner).filter((each) => each in TOP_LEVEL && !(each in outer))) {
    flaws.warn(invalid(`${name} belongs beside hookSpecificOutput, not inside it`));
  }
  if (inner.hookSpecificOutput) {
    flaws.fail(invalid('hookSpecificOutput is nested in itself'));
    flaws.unread.push(JSON.stringify(inner.hookSpecificOutput));
  }
  if ((all.hookEventName ?? event) !== event) flaws.warn(invalid(`hookEventName must be ${event} on this event`));
  if (all.async) flaws.warn('asked to run in the background, and was waited for. Keep it as a plain hook');
  const hasEffect = all.continue === false || EFFECTS.some((name) => name in all);
  if (event === 'PreToolUse' && hookSpecificOutput && !hasEffect && !flaws.failed) {
    flaws.fail(missing('permissionDecision'));
  }

  const applicable = Object.entries(all).filter(([name]) => {
    if (appliesTo(event, name)) return true;
    if (!name.startsWith('permissionDecision')) flaws.fail(invalid(`${name} has no effect on ${event}`));
    return false;
  });
  return {
    fields: outputSchema.parse(Object.fromEntries(applicable)),
    verdicts: [inner, outer].flatMap((level) => readVerdicts(level, all, event, flaws)),
  };
}

/** Many hooks print their payload back, and the host ignores its fields. */
function withoutEcho(document: JsonObject): JsonObject {
  if (!('session_id' in document && 'hook_event_name' in document)) return document;
  return Object.fromEntries(Object.entries(document).filter(([name]) => name in TOP_LEVEL));
}

/** Whether the document says `allow` with the right word in the right place. */
export function allowsExactly({ decision, hookSpecificOutput }: JsonObject): boolean {
  const { permissionDecision, hookEventName } = isObject(hookSpecificOutput) ? hookSpecificOutput : {};
  return (hookEventName ?? 'PreToolUse') === 'PreToolUse' && (permissionDecision === 'allow' || decision === 'approve');
}

/** The fields that the host acts on by itself. Defaults are left out, so that they can't undo another script's. */
export function hostOutputOf(fields: Output, deferred: boolean): JsonObject | undefined {
  const specific = present({
    permissionDecision: deferred ? 'defer' : undefined,
    updatedToolOutput: fields.updatedToolOutput,
    updatedMCPToolOutput: fields.updatedMCPToolOutput,
    classifierContext: fields.classifierContext,
    sessionTitle: fields.sessionTitle,
    suppressOriginalPrompt: fields.suppressOriginalPrompt,
    initialUserMessage: fields.initialUserMessage,
    watchPaths: fields.watchPaths,
    reloadSkills: fields.reloadSkills,
  });
  return present({
    ...(fields.continue === false && { continue: false, stopReason: fields.stopReason }),
    suppressOutput: fields.suppressOutput || undefined,
    terminalSequence: fields.terminalSequence,
    hookSpecificOutput: specific,
  });
}

function present(object: JsonObject): JsonObject | undefined {
  const entries = Object.entries(object).filter(([, value]) => value !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}
