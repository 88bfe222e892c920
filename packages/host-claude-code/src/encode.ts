// From a briefing to the output of a command hook.
import { HOOK_EVENTS, type HookEvent, type JsonObject } from '@prebrief/core';
import { specificOutput, textOf } from '@prebrief/host-kit';
import {
  type Briefing,
  defined,
  type Host,
  isEventName,
  joinLines,
  objectOr,
} from '@prebrief/runtime';
import { takesContextAtStop } from './versions.js';

/**
 * These are no fields of the host's. A provider must not pass them on, because the hook client or
 * the mod would take them for an answer, which would skip the rules for decisions.
 */
const RESERVED = ['stdout', 'resume', 'allow', 'ask', 'deny', 'block'];

const withoutReserved = (fields: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter(([key]) => !RESERVED.includes(key)));

/** Rewords what the host would misread on this event. */
function reworded(event: string, briefing: Briefing, hasStopContext: boolean): Briefing {
  const { decision, reason, model, deniedOn } = briefing;
  const isDenied = decision === 'deny';
  // A block after a batch ends the turn, while a deny after a call means to send the model back.
  if (event === 'PostToolBatch' && isDenied && !deniedOn?.includes(event))
    return { ...briefing, decision: 'continue', model: joinLines(reason, model) };
  if (event.endsWith('Stop') && !hasStopContext && model !== '') {
    const feedback = joinLines(isDenied ? reason : '', model);
    return { ...briefing, decision: 'deny', reason: feedback, model: '' };
  }
  // Nobody can be asked about a skill's command, and it must not run unasked.
  if (event === 'PreSkillShellCommand' && decision === 'ask') {
    const advice = "This needs the user's approval, so run it with a tool.";
    return { ...briefing, decision: 'deny', reason: joinLines(reason, advice) };
  }
  return briefing;
}

/** Gives the answer to the host's permission dialog. Without one, the dialog is shown. */
function requestDecision(briefing: Briefing, passed: JsonObject): JsonObject | undefined {
  const { decision: behavior, reason: message, updatedInput } = briefing;
  const { interrupt, updatedPermissions } = passed;
  if (behavior === 'deny') return defined({ behavior, message, interrupt });
  return behavior === 'allow' ? defined({ behavior, updatedInput, updatedPermissions }) : undefined;
}

/** Gives the fields of `hookSpecificOutput`. `passed` are those that providers have passed on. */
function specificFields(event: string, briefing: Briefing, passed: JsonObject): JsonObject {
  const { decision, reason, model, updatedInput } = briefing;
  const fields = { ...passed, additionalContext: model || undefined };
  if (event === 'PermissionRequest')
    return { ...fields, decision: requestDecision(briefing, objectOr(passed.decision)) };
  const isDenied = decision === 'deny';
  const isDeferred = passed.permissionDecision === 'defer' && !isDenied;
  const isRuled = traitsOf(event).permission && decision !== 'continue' && !isDeferred;
  return {
    ...fields,
    decision: undefined,
    updatedInput: isDenied ? undefined : updatedInput,
    ...(isRuled && { permissionDecision: decision, permissionDecisionReason: reason }),
  };
}

const traitsOf = (event: string): HookEvent => (isEventName(event) ? HOOK_EVENTS[event] : {});

export const encode: Host['encode'] = (payload, given, env) => {
  const event = String(payload.hook_event_name);
  const briefing = reworded(event, given, takesContextAtStop(env));
  const { deny, permission, context, fields } = traitsOf(event);
  const { hookSpecificOutput, ...top } = withoutReserved(briefing.hostOutput);
  const passed = withoutReserved(objectOr(hookSpecificOutput));
  const isDenied = briefing.decision === 'deny';
  // The host takes all that these hooks print: as instructions for a summary, and as a path.
  if (context === 'only-text' && !isDenied && top.continue !== false)
    return { stdout: briefing.model };
  if (event === 'WorktreeCreate') return { stdout: textOf(passed.worktreePath) ?? '' };

  // The host refuses the whole output for a `hookSpecificOutput` on an event that has none.
  const takesSpecific = permission || fields || (context && context !== 'only-text');
  const specific = takesSpecific ? specificFields(event, briefing, passed) : {};
  return defined({
    ...top,
    systemMessage: briefing.user || undefined,
    ...(isDenied && deny && !permission && { decision: 'block', reason: briefing.reason }),
    hookSpecificOutput: specificOutput(event, specific),
  });
};

/** Gives an output's context as its `parts`, or as one piece if it is not made of just those. */
export function piecesOf(output: JsonObject, parts: readonly string[] = []): string[] {
  const { additionalContext } = objectOr(output.hookSpecificOutput);
  if (typeof additionalContext !== 'string') return [];
  return parts.join('\n') === additionalContext ? [...parts] : [additionalContext];
}

/**
 * Shares an output among `count` hooks, because the host caps each hook's context. The first gets
 * everything but the pieces of context that the others carry.
 */
export function spread(
  { output, parts }: { output: JsonObject; parts?: string[] },
  count: number,
): JsonObject[] {
  const pieces = piecesOf(output, parts);
  if (pieces.length < 2) return [output];
  const specific = objectOr(output.hookSpecificOutput);
  const [first, ...others] = [
    ...pieces.slice(0, count - 1),
    pieces.slice(count - 1).join('\n'),
  ].filter(Boolean);
  return [
    { ...output, hookSpecificOutput: defined({ ...specific, additionalContext: first }) },
    ...others.map((additionalContext) => ({
      hookSpecificOutput: { hookEventName: specific.hookEventName, additionalContext },
    })),
  ];
}
