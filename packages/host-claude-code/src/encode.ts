import type { JsonObject } from '@prebrief/core';
import { type Briefing, defined, joinLines, objectOr } from '@prebrief/runtime';

const BLOCKABLE = ['UserPromptSubmit', 'PostToolUse', 'PostToolUseFailure', 'PostToolBatch', 'Stop', 'SubagentStop'];

/** Fields that providers pass through come on top. */
export function hookOutputOf(hookEventName: string, reply: Briefing, takesContextAtStop: boolean): JsonObject {
  const { hookSpecificOutput: passed, ...top } = reply.hostOutput;
  let { decision, reason, model } = reply;
  const isOldStop = /Stop$/.test(hookEventName) && !takesContextAtStop && model !== '';
  // A block after a batch would end the turn, where a deny after a tool call means to send the model back.
  if (hookEventName === 'PostToolBatch' && decision === 'deny')
    [decision, model] = ['continue', joinLines(reason, model)];
  if (isOldStop) [decision, reason, model] = ['deny', joinLines(decision === 'deny' ? reason : '', model), ''];

  const passedSpecific = objectOr(passed);
  const isPermission = hookEventName === 'PreToolUse' && ['deny', 'ask', 'allow'].includes(decision);
  const deferWins = passedSpecific.permissionDecision === 'defer' && decision !== 'deny';
  const specific = {
    ...passedSpecific,
    ...defined({
      hookEventName,
      additionalContext: model || undefined,
      updatedInput: decision === 'deny' ? undefined : reply.updatedInput,
      ...(isPermission && !deferWins && { permissionDecision: decision, permissionDecisionReason: reason }),
    }),
  };
  return {
    ...top,
    ...(reply.user && { systemMessage: reply.user }),
    ...(decision === 'deny' && BLOCKABLE.includes(hookEventName) && { decision: 'block', reason }),
    ...(Object.keys(specific).length > 1 && hookEventName !== 'SessionEnd' && { hookSpecificOutput: specific }),
  };
}
