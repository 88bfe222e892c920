import type { EventName, ProviderEvent, ToolCall } from '@prebrief/core';
import type { Traits } from '../isolation/contract.js';
import { asFault } from '../problems/fault.js';
import { matches } from '../settings/matcher.js';
import type { Entry } from '../settings/schema.js';
import type { Prepared } from './prepare.js';
import type { Trigger } from './types.js';

export type Selected = Prepared & { event: ProviderEvent };

/** One way in which an entry hears events. A transport derives its wiring from these. */
export interface Subscription {
  event: EventName;
  batch: boolean;
  matcher?: string;
  toolKinds?: Traits['toolKinds'];
  /** The entry also works without it, so wiring that lacks it is no problem. */
  optional?: boolean;
}

/** What `tracksEdits` adds. With these, the user's edits can be told from the agent's, and a subagent's from both. */
const AROUND_EDITS: readonly Subscription[] = [
  { event: 'UserPromptSubmit', batch: false },
  { event: 'PreToolUse', batch: false, toolKinds: ['write', 'command'], optional: true },
  { event: 'PostToolUse', batch: true, optional: true },
  { event: 'Stop', batch: false, optional: true },
  { event: 'SubagentStop', batch: false, optional: true },
];

export function subscriptionsOf(entry: Entry, traits?: Traits): Subscription[] {
  const events = new Set([entry.event, ...(traits?.companions?.[entry.event] ?? [])]);
  const asked = [...events].map((event) => {
    const matcher = event === entry.event ? entry.matcher : undefined;
    const batch = event === 'PostToolUse' && traits?.batch === true;
    return { event, batch, matcher, toolKinds: matcher === undefined ? traits?.toolKinds : undefined };
  });
  return [...asked, ...(traits?.tracksEdits ? AROUND_EDITS.filter(({ event }) => !events.has(event)) : [])];
}

/** The entries that hear this event, each with the event as it should see it. */
export function select(
  prepared: readonly Prepared[],
  trigger: Pick<Trigger, 'event' | 'batch' | 'aliases'>,
): Selected[] {
  return prepared.flatMap((each): Selected | [] => {
    const traits = each.provider?.traits;
    const subscription = subscriptionsOf(each.entry, traits).find(({ event }) => event === trigger.event.name);
    if (!subscription || (trigger.batch !== undefined && trigger.batch !== subscription.batch)) return [];
    if (each.fault && subscription.event !== each.entry.event) return [];
    try {
      const event = narrow(trigger, subscription);
      return event ? { ...each, event: traits?.rawPayload ? event : { ...event, raw: undefined } } : [];
    } catch (error) {
      return { ...each, fault: asFault(error), event: trigger.event };
    }
  });
}

function narrow(
  { event, aliases }: Pick<Trigger, 'event' | 'aliases'>,
  { matcher, toolKinds, batch }: Subscription,
): ProviderEvent | undefined {
  const wants = ({ name, kind }: ToolCall): boolean =>
    (matches(matcher, name) || matches(matcher, aliases?.[name] ?? name)) &&
    (toolKinds?.some((wanted) => wanted === kind) ?? true);
  if (event.name === 'PostToolUse') {
    const tools = (batch ? event.tools : [event.tool]).filter(wants);
    const tool = tools.at(-1);
    return tool && { ...event, tool, tools };
  }
  if ('tool' in event) return wants(event.tool) ? event : undefined;
  const subject = subjectOf(event);
  return subject === undefined || matches(matcher, subject) ? event : undefined;
}

/** What a matcher is tried on where there is no tool. */
function subjectOf(event: ProviderEvent): string | undefined {
  if (event.name === 'SessionStart') return event.source;
  if (event.name === 'SessionEnd') return event.reason;
  if (event.name === 'SubagentStart') return event.agentType;
  return event.name === 'SubagentStop' ? (event.agent?.type ?? '') : undefined;
}
