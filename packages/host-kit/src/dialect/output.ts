import type { Json, JsonObject, ProviderResult } from '@prebrief/core';
import {
  type Decided,
  defined,
  isJsonList,
  isJsonObject,
  joinLines,
  type LiftedResult,
  type OutputFormat,
  objectOr,
  plain,
  strictest,
} from '@prebrief/runtime';
import { textOf, unlessEmpty } from './values.js';

/** Gives the decision that one of the host's words stands for, if it is one. */
function decided(word: Json | undefined, reason: Json | undefined): Decided[] {
  const decision = word === 'block' ? 'deny' : word === 'approve' ? 'allow' : word;
  const isDecision = decision === 'deny' || decision === 'ask' || decision === 'allow';
  return isDecision ? [{ decision, reason: textOf(reason) }] : [];
}

/**
 * Moves decisions, context, messages and rewritten input out of `hostOutput` into the result's own
 * fields, so that the same rules hold for them however a provider has spelt them.
 */
function lift(result: ProviderResult, provider: string): LiftedResult {
  if (!result.hostOutput) return result;
  const { decision, reason, systemMessage, hookSpecificOutput, ...top } = result.hostOutput;
  const {
    permissionDecision,
    permissionDecisionReason,
    additionalContext,
    updatedInput,
    ...specific
  } = objectOr(hookSpecificOutput);
  const { behavior, message, updatedInput: requested, ...request } = objectOr(specific.decision);
  const halts = top.continue === false;
  const stopReason = textOf(top.stopReason);
  const lifted: LiftedResult = {
    ...result,
    halts,
    updatedInput: [result.updatedInput, updatedInput, requested].find(isJsonObject),
    hostOutput: defined({
      ...top,
      // A later entry's `true` must not undo an earlier one's halt.
      continue: halts ? false : undefined,
      stopReason: stopReason && plain(stopReason),
      hookSpecificOutput: unlessEmpty({
        ...specific,
        decision: unlessEmpty(request),
        permissionDecision: permissionDecision === 'defer' ? 'defer' : undefined,
      }),
    }),
  };

  const content = textOf(additionalContext);
  if (content)
    lifted.blocks = [...(result.blocks ?? []), { type: 'hook_output', label: provider, content }];
  const forUser = textOf(systemMessage);
  if (forUser) lifted.userMessage = joinLines(result.userMessage, forUser);
  const stated = [
    ...decided(decision, reason),
    ...decided(permissionDecision, permissionDecisionReason),
    ...decided(behavior, message),
  ];
  const own: Decided = { decision: result.decision ?? 'continue', reason: result.reason };
  return stated.length > 0 ? { ...lifted, ...strictest([own, ...stated]) } : lifted;
}

/** Later entries win, except that lists of paths add up and a refusal stays. */
function mergeFields(earlier: JsonObject, later: JsonObject): JsonObject {
  const merged = { ...earlier, ...later };
  for (const [key, before] of Object.entries(earlier)) {
    const after = later[key];
    if (key.endsWith('Paths') && isJsonList(before) && isJsonList(after))
      merged[key] = [...before, ...after];
    if (key === 'action' && before === 'decline') merged[key] = before;
  }
  return merged;
}

function merge(earlier: JsonObject, later: JsonObject): JsonObject {
  const specific = mergeFields(
    objectOr(earlier.hookSpecificOutput),
    objectOr(later.hookSpecificOutput),
  );
  return defined({ ...earlier, ...later, hookSpecificOutput: unlessEmpty(specific) });
}

export const outputFormat: OutputFormat = {
  lift,
  merge,
  isActedOn: (field) => /^updated|Paths?$|^(content|action|permissionDecision)$/.test(field),
};
