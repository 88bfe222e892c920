import { HOOK_EVENTS, type HookEventName } from '@prebrief/core';
import type { Traits } from '../isolation/contract.js';
import type { Entry } from '../settings/schema.js';

/** A deny keeps something from happening, where on other events it sends the model back or does nothing. */
export const isRefusable = (event: HookEventName): boolean =>
  ['tool', 'action'].includes(HOOK_EVENTS[event].deny ?? '');

/** It blocks when it can't be run. An adopted hook does too: it has stepped aside, trusting Prebrief to run it. */
export const failsClosed = ({ onFailure, adopted, event }: Entry): boolean =>
  onFailure === 'block' || (adopted && isRefusable(event));

/** Whether a deny may come from this entry, by its own word or its provider's. */
export function canDeny(entry: Entry, traits?: Traits): boolean {
  const { deny } = HOOK_EVENTS[entry.event];
  return failsClosed(entry) || (deny !== undefined && (traits?.guards ?? deny === 'tool'));
}
