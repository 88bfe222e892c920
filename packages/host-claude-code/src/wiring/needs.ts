import {
  type KnownProblem,
  matcherNames,
  type Prepared,
  problemOf,
  type SettingsFile,
  type Subscription,
  subscriptionsOf,
} from '@prebrief/runtime';
import { SUBAGENT_TOOLS, TOOLS_BY_KIND } from '../tools.js';
import { wiredHooks } from './hooks.js';

/** A host event that must reach Prebrief. An empty `matcher` means all tools. */
export interface Need {
  event: string;
  matcher: string;
  /** It is wired, but entries also work without it. */
  optional?: boolean;
}

const always = (event: string): Need => ({ event, matcher: '' });

/** Whatever is declared: the process's start and end, and prompts, which carry answers and notices. */
export const BASE_NEEDS = ['SessionStart', 'UserPromptSubmit', 'SessionEnd'].map(always);

function needsOf({ event, batch, matcher, toolKinds }: Subscription): Need[] {
  if (event === 'SubagentStart') return [{ event: 'PreToolUse', matcher: SUBAGENT_TOOLS.join('|') }];
  if (!event.includes('Tool')) return [always(event)];
  const tools = matcher ?? toolKinds?.flatMap((kind) => TOOLS_BY_KIND[kind] ?? []).join('|') ?? '';
  const need = { event: batch ? 'PostToolBatch' : event, matcher: tools === '*' ? '' : tools };
  // Feedback after a tool call may have to hold the end of the turn.
  return event === 'PreToolUse' ? [need] : [need, always('Stop'), always('SubagentStop')];
}

export const hookNeeds = (prepared: readonly Prepared[]): Need[] =>
  prepared
    .flatMap(({ entry, provider }) => subscriptionsOf(entry, provider?.traits))
    .flatMap((subscription) => needsOf(subscription).map((need) => ({ ...need, optional: subscription.optional })));

/** The fewest hook groups that meet the needs: per event, one for all, or one list of names and each pattern. */
export function consolidate(needs: readonly Need[]): Need[] {
  return [...new Set(needs.map(({ event }) => event))].flatMap((event) => {
    const matchers = [...new Set(needs.flatMap((need) => (need.event === event ? need.matcher : [])))];
    if (matchers.includes('') || event === 'PostToolBatch') return always(event);
    const names = [...new Set(matchers.flatMap((matcher) => matcherNames(matcher) ?? []))].sort();
    const patterns = matchers.filter((matcher) => !matcherNames(matcher));
    return [...(names.length > 0 ? [names.join('|')] : []), ...patterns].map((matcher) => ({ event, matcher }));
  });
}

export function unmet(needs: readonly Need[], wired: readonly Need[]): Need[] {
  return needs.filter(({ event, matcher }) => {
    const present = wired.flatMap((hook) => (hook.event === event ? hook.matcher : []));
    const names = present.flatMap((each) => matcherNames(each) ?? []);
    return !(
      present.includes('') ||
      present.includes(matcher) ||
      matcherNames(matcher)?.every((name) => names.includes(name))
    );
  });
}

/** Nothing where there is no wiring at all: then the payload came from a person or a script. */
export function missingWiring(
  prepared: readonly Prepared[],
  files: readonly SettingsFile[],
  cli: string,
): KnownProblem[] {
  const wired = files.flatMap(({ value }) => wiredHooks(value));
  const events = [
    ...new Set(unmet(hookNeeds(prepared), wired).flatMap(({ event, optional }) => (optional ? [] : event))),
  ];
  if (wired.length === 0 || events.length === 0) return [];
  const command = `${cli} init --yes${prepared.every(({ entry }) => entry.scope === 'user') ? ' --user' : ''}`;
  return [
    problemOf('wiring-incomplete', { events: events.join(', '), init: command }, { detail: { events, command } }),
  ];
}
