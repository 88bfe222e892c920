import type { Json, JsonObject, ProviderEvent } from '@prebrief/core';
import { canonical, isJsonList, isJsonObject } from '../json.js';
import { succeeded } from './run.js';
import type { Run, Verdict } from './types.js';

export interface Ruling extends Verdict {
  /** What the user is told, if the host doesn't show the reason itself. */
  userLine?: string;
}

const STRICTEST_FIRST = ['deny', 'ask', 'allow', 'continue_with_feedback'] as const;

const guardReason = (why: string): string => `Blocked, because a guard with "onFailure": "block" failed. ${why}`;

/** Blocking a stop makes the turn go on, so a broken guard may do that only once. */
const canBlock = (event: ProviderEvent): boolean =>
  event.name !== 'SessionStart' && event.name !== 'SessionEnd' && !('continued' in event && event.continued);

export function rulingOf(run: Run, event: ProviderEvent): Ruling {
  const { decision = 'continue', userMessage } = run.result;
  if (decision === 'deny') {
    const reason = run.result.reason || userMessage || `Denied by ${run.entry.provider}, which gave no reason.`;
    return { decision, reason, userLine: userMessage ?? (event.name === 'PreToolUse' ? reason : undefined) };
  }
  if (!succeeded(run) && run.entry.onFailure === 'block' && event.name === run.entry.event && canBlock(event)) {
    const cause = run.problems.find((problem) => problem.outcome) ?? run.problems[0];
    return { decision: 'deny', reason: guardReason(cause?.message ?? ''), userLine: userMessage };
  }
  // A run that went wrong grants nothing.
  const granted = decision === 'allow' && !succeeded(run) ? 'continue' : decision;
  return { decision: granted, reason: run.result.reason, userLine: userMessage };
}

export function strictest(verdicts: readonly Verdict[]): Verdict {
  const decision = STRICTEST_FIRST.find((each) => verdicts.some((verdict) => verdict.decision === each));
  if (!decision) return { decision: 'continue' };
  const reasons = verdicts.flatMap((verdict) => (verdict.decision === decision && verdict.reason) || []);
  return { decision, reason: [...new Set(reasons)].join('\n') || undefined };
}

/** Each entry saw the same input, so what each changed in it is applied, in settings order. */
export function rewriteInput(runs: readonly Run[], event: ProviderEvent): JsonObject | undefined {
  const rewrites = runs.map(({ result }) => result.updatedInput).filter(isJsonObject);
  if (event.name !== 'PreToolUse' || rewrites.length === 0) return undefined;
  const original = event.tool.input;
  const input = new Map(Object.entries(original));
  for (const rewrite of rewrites) {
    for (const key of new Set([...Object.keys(original), ...Object.keys(rewrite)])) {
      if (rewrite[key] === undefined) input.delete(key);
      else if (canonical(rewrite[key]) !== canonical(original[key])) input.set(key, rewrite[key]);
    }
  }
  return Object.fromEntries(input);
}

export const hostOutputOf = (runs: readonly Run[]): JsonObject =>
  runs.reduce<JsonObject>((all, { result }) => mergeHostOutput(all, result.hostOutput ?? {}), {});

/** Later entries win, except that lists add up and `continue: false` stays. */
export function mergeHostOutput(earlier: JsonObject, later: JsonObject, nested = false): JsonObject {
  const merge = (key: string, a: Json | undefined, b: Json | undefined): Json | undefined => {
    if (!nested && isJsonObject(a) && isJsonObject(b)) return mergeHostOutput(a, b, true);
    if (isJsonList(a) && isJsonList(b) && key.endsWith('Paths')) return [...a, ...b];
    return key === 'continue' && a === false ? a : b;
  };
  return { ...earlier, ...Object.fromEntries(Object.entries(later).map(([k, v]) => [k, merge(k, earlier[k], v)])) };
}
