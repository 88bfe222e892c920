import type { HookEventName } from '@prebrief/core';
import { nearest } from '@prebrief/kit/text';
import { EVENT_NAMES } from '@prebrief/runtime';

/** Accepts `SessionStart`, `onSessionStart`, `session-start` and the like. */
export function eventNamed(typed: string): HookEventName {
  const folded = typed.toLowerCase().replace(/[-_]/g, '').replace(/^on/, '');
  const event = EVENT_NAMES.find((name) => name.toLowerCase() === folded);
  if (event) return event;
  const meant = nearest(folded, EVENT_NAMES);
  throw new Error(
    `"${typed}" is not an event. ${meant ? `Did you mean ${meant}? ` : ''}The events are ${EVENT_NAMES.join(', ')}.`,
  );
}
