import type { Json, JsonObject, ProviderEvent } from '@prebrief/core';
import { canonical, isJsonList, isJsonObject } from '../json.js';
import type { Entry } from '../settings/schema.js';
import { succeeded } from './run.js';
import type { Decided, Run } from './types.js';

export interface Ruling extends Decided {
  /** What the user is told, if the host doesn't show the reason itself. */
  userLine?: string;
}

const STRICTEST_FIRST = ['deny', 'ask', 'allow', 'continue_with_feedback'] as const;

/** An adopted hook counts where it could refuse something: it has stepped aside, trusting Prebrief to run it. */
export const isGuard = ({ onFailure, adopted, event }: Entry): boolean =>
  onFailure === 'block' || (adopted && (event === 'PreToolUse' || event === 'UserPromptSubmit'));

/** Blocking a stop makes the turn go on, so a broken guard may do that only once. */
const canBlock = (event: ProviderEvent): boolean =>
  event.name !== 'SessionStart' && event.name !== 'SessionEnd' && !('continued' in event && event.continued);

export function rulingOf(run: Run, event: ProviderEvent): Ruling {
  const { decision = 'continue', userMessage } = run.result;
  if (decision === 'deny') {
    const reason = run.result.reason || userMessage || `Denied by ${run.entry.provider}, which gave no reason.`;
    return { decision, reason, userLine: userMessage ?? (event.name === 'PreToolUse' ? reason : undefined) };
  }
  const failsClosed = run.entry.onFailure === 'block' ? !succeeded(run) : isGuard(run.entry) && run.faulted;
  if (failsClosed && event.name === run.entry.event && canBlock(event)) {
    const cause = run.problems.find((problem) => problem.outcome) ?? run.problems[0];
    const what =
      run.entry.onFailure === 'block' ? 'a guard with "onFailure": "block" failed' : 'an adopted hook could not be run';
    return { decision: 'deny', reason: `Blocked, because ${what}. ${cause?.line ?? ''}`, userLine: userMessage };
  }
  // A run that went wrong grants nothing.
  const granted = decision === 'allow' && !succeeded(run) ? 'continue' : decision;
  return { decision: granted, reason: run.result.reason, userLine: userMessage };
}

export function strictest(all: readonly Decided[]): Decided {
  const decision = STRICTEST_FIRST.find((each) => all.some((one) => one.decision === each));
  if (!decision) return { decision: 'continue' };
  const reasons = all.flatMap((one) => (one.decision === decision && one.reason) || []);
  return { decision, reason: [...new Set(reasons)].join('\n') || undefined };
}

/** Each entry saw the same input, so what each changed in it is applied, in settings order. */
export function rewriteInput(runs: readonly Run[], event: ProviderEvent): JsonObject | undefined {
  const rewrites = runs
    .filter(succeeded)
    .map(({ result }) => result.updatedInput)
    .filter(isJsonObject);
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
