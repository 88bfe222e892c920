import type { EventName, JsonObject } from '@prebrief/core';
import { patternMistake } from '@prebrief/kit/text';
import {
  EVENT_NAMES,
  eventKey,
  isJsonList,
  isJsonObject,
  MAX_TIMEOUT_MS,
  matcherPattern,
  parseSettings,
  SETTINGS_KEY,
} from '@prebrief/runtime';
import { ADOPTED_PREFIX, isHookCommand } from './command.js';
import { type DeclaredHook, declaredHooks } from './hooks.js';
import { appendAt, type JsonPath, removeAt, setAt } from './json-edit.js';

const KEPT_FIELDS = ['type', 'command', 'timeout', 'onFailure', 'statusMessage'];

export const isAdopted = ({ command }: DeclaredHook): boolean => command.startsWith(ADOPTED_PREFIX);
export const originalCommand = ({ command }: DeclaredHook): string => command.replace(ADOPTED_PREFIX, '');

const adoptableEvent = (event: string): EventName | undefined =>
  EVENT_NAMES.find((name) => name === event && name !== 'SubagentStart' && name !== 'SessionEnd');

/** Why a hook would behave differently under Prebrief. `all` are the hooks of every scope. */
function obstacleOf(hook: DeclaredHook, all: readonly DeclaredHook[]): string | undefined {
  const { event, matcher, handler, command } = hook;
  const field = Object.keys(handler).find((key) => !KEPT_FIELDS.includes(key));
  const twins = all.filter((other) => other.event === event && originalCommand(other) === command);
  if (!command) return 'it is not a command hook';
  if (event === 'SubagentStart') return "Prebrief's SubagentStart comes before the subagent has an id";
  if (event === 'SessionEnd') return 'Prebrief ends whatever a script leaves running when the session ends';
  if (!adoptableEvent(event)) return `Prebrief has no ${event} event`;
  if (field) return `Prebrief has no equivalent of "${field}"`;
  if (patternMistake(matcherPattern(matcher))) return 'its matcher is not a valid regular expression';
  if (Number(handler.timeout) > 600) return 'its time-out is over ten minutes';
  if (twins.length > 1) return 'it is declared more than once, and only the host merges such twins';
  return undefined;
}

function entryFor({ matcher, command, handler }: DeclaredHook, provider: string): JsonObject {
  // Without a time-out of its own, the host gives a hook ten minutes.
  const timeoutMs = Math.min(Number(handler.timeout) * 1000 || MAX_TIMEOUT_MS, MAX_TIMEOUT_MS);
  const onFailure = handler.onFailure === 'block' ? 'block' : undefined;
  return { provider, command, matcher: matcher || undefined, timeoutMs, onFailure, $adopted: true };
}

/** Declares each command hook as an entry of `provider`, and leaves the hook to run only where Prebrief doesn't. */
export function withAdopted(
  text: string,
  provider: string,
  all: readonly DeclaredHook[],
): { text: string; adopted: DeclaredHook[]; left: { hook: DeclaredHook; why: string }[] } {
  const result: ReturnType<typeof withAdopted> = { text, adopted: [], left: [] };
  for (const hook of declaredHooks(parseSettings(text))) {
    if (isHookCommand(hook.command) || isAdopted(hook)) continue;
    const [why, event] = [obstacleOf(hook, all), adoptableEvent(hook.event)];
    if (why) result.left.push({ hook, why });
    else if (event) {
      result.text = setAt(result.text, [...hook.path, 'command'], ADOPTED_PREFIX + hook.command);
      result.text = appendAt(result.text, [SETTINGS_KEY, eventKey(event)], entryFor(hook, provider));
      result.adopted.push(hook);
    }
  }
  return result;
}

/** The entry that `adopt` made for this hook, unless it was since removed or given another command. */
export function adoptedEntryPath(settings: JsonObject, hook: DeclaredHook): JsonPath | undefined {
  const key = `on${hook.event}`;
  const list = isJsonObject(settings[SETTINGS_KEY]) ? settings[SETTINGS_KEY][key] : undefined;
  const isIt = (entry: unknown): boolean =>
    isJsonObject(entry) && entry.$adopted === true && entry.command === originalCommand(hook);
  const index = isJsonList(list) ? list.findIndex(isIt) : -1;
  return index < 0 ? undefined : [SETTINGS_KEY, key, index];
}

/** Puts adopted hooks back as they were, and removes their entries. */
export function withRestored(text: string, which: (hook: DeclaredHook) => boolean = () => true): string {
  return declaredHooks(parseSettings(text))
    .filter((hook) => isAdopted(hook) && which(hook))
    .reduce((edited, hook) => {
      const entry = adoptedEntryPath(parseSettings(edited), hook);
      const restored = setAt(edited, [...hook.path, 'command'], originalCommand(hook));
      return entry ? removeAt(restored, entry, 2) : restored;
    }, text);
}
