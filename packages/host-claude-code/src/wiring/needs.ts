// Which hooks the entries need.
//
// The hooks around a session and a turn are always wired. Any other is wired only while an entry
// hears its event, and only for the tools that entries name. Even a hook that steps aside for the
// mod costs a shell on each tool call, older hosts warn of events that they don't know, and a hook
// on WorktreeCreate takes the place of the host's own handling.
import { HOOK_EVENTS, type HookEventName } from '@prebrief/core';
import {
  initCommand,
  isEarlierLine,
  MONITOR,
  modCarries,
  SUBAGENT_TOOLS,
  TOOLS_BY_KIND,
} from '@prebrief/host-kit';
import {
  type Host,
  matcherNames,
  type Prepared,
  problemOf,
  type Subscription,
  subscriptionsOf,
} from '@prebrief/runtime';
import type { ToolsHeard } from '../mod/protocol.js';
import { isPluginOn, PLUGIN_HOOKS } from '../plugin/presence.js';
import { type Need, wiredHooks } from './hooks.js';

const ALWAYS = ['SessionStart', 'UserPromptSubmit', 'Stop', 'SubagentStop', 'SessionEnd'];

/**
 * Guards hear a skill's inline command through this event. Older hosts warn of it in the settings,
 * so the wiring of a user or a project has its hook in a folder that those hosts don't read.
 */
export const SKILL_COMMAND = 'PreSkillShellCommand';

/** Gives the host's event that brings what an entry has subscribed to. */
function hostEventOf({ event, batch, native }: Subscription): HookEventName {
  if (batch) return 'PostToolBatch';
  // Only the call that starts a subagent has its task.
  return event === 'SubagentStart' && !native ? 'PreToolUse' : event;
}

/** Gives the tools that a subscription names, or nothing for all. A pattern counts as all. */
function toolsOf({ event, as, matcher, toolKinds }: Subscription): string[] | undefined {
  if (event === 'SubagentStart') return SUBAGENT_TOOLS;
  if (as === 'PostToolBatch') return undefined;
  if (matcher !== undefined) return matcherNames(matcher);
  return toolKinds?.flatMap((kind) => TOOLS_BY_KIND[kind] ?? []);
}

/**
 * Gives one need for each event that an entry hears, or for each of the event's tools. A hook on a
 * batch takes no matcher, whereas the mod can look at the batch's tools.
 */
function needsOfEntries(prepared: readonly Prepared[], isForMod = false): Need[] {
  return prepared
    .flatMap(({ entry, provider }) => subscriptionsOf(entry, provider?.traits))
    .flatMap((subscription): Need[] => {
      const event = hostEventOf(subscription);
      if (event === 'FileChanged') return [{ event, matcher: subscription.matcher }];
      const hasTools = event.includes(isForMod ? 'Tool' : 'ToolUse');
      const tools = hasTools ? toolsOf(subscription) : undefined;
      return tools?.map((matcher) => ({ event, matcher })) ?? [{ event }];
    });
}

/** Each adopted hook that can add context gets an output, and its event's other entries share one. */
function furtherOutputs(prepared: readonly Prepared[], needs: readonly Need[]): Need[] {
  const others = needsOfEntries(prepared.filter(({ entry }) => !entry.adopted));
  const outputs = new Map(others.map(({ event }) => [event, 1]));
  return prepared.flatMap(({ entry: { event, adopted } }) => {
    const { context = 'only-text' } = HOOK_EVENTS[event];
    if (!adopted || context === 'only-text') return [];
    const output = (outputs.get(event) ?? 0) + 1;
    outputs.set(event, output);
    return needs.filter((need) => need.event === event).map((need) => ({ ...need, output }));
  });
}

/** Whether a wired hook is sure to bring what is needed. */
export function covers(hook: Need, { event, matcher, output = 1 }: Need): boolean {
  if (hook.event !== event || (hook.output ?? 1) !== output) return false;
  if (event === 'FileChanged') return hook.matcher === matcher;
  return !hook.matcher || matcherNames(hook.matcher)?.some((tool) => tool === matcher) === true;
}

/** Gives the fewest hooks for these needs: one for each output of an event, with all its tools. */
export function merged(needs: readonly Need[]): Need[] {
  const hooks = new Map<string, Need>();
  for (const { event, matcher, output = 1 } of needs) {
    const key = `${event} ${output} ${event === 'FileChanged' && matcher}`;
    const before = hooks.get(key) ?? { matcher };
    const names = `${before.matcher}|${matcher}`.split('|');
    const both = before.matcher && matcher ? [...new Set(names)].join('|') : undefined;
    hooks.set(key, { event, matcher: before.matcher === matcher ? matcher : both, output });
  }
  return [...hooks.values()];
}

/** Gives the hooks to add for these entries, beside those that are `wired` elsewhere. */
export function needsOf(prepared: readonly Prepared[], wired: readonly Need[]): Need[] {
  const needs = [...ALWAYS.map((event) => ({ event })), ...needsOfEntries(prepared)];
  const all = [...needs, ...furtherOutputs(prepared, needs)];
  return merged(all.filter((need) => !wired.some((hook) => covers(hook, need))));
}

/** A matcher also takes these tools under their other names. */
const ALL_NAMES = [SUBAGENT_TOOLS, ['Bash', MONITOR]];

/** Gives the tool calls that the mod must send. It keeps all others inside the host. */
export function toolsHeard(prepared: readonly Prepared[]): ToolsHeard {
  const needs = needsOfEntries(prepared, true);
  // Only this event says how a command has ended. If the agent ran the tests itself, that can save
  // Prebrief from running them again.
  if (prepared.some(({ provider }) => provider?.traits.tracksEdits))
    needs.push({ event: 'PostToolUse', matcher: 'Bash' });
  const namesOf = (tool: string) => ALL_NAMES.find((names) => names.includes(tool)) ?? tool;
  return Object.fromEntries(
    merged(needs).map(({ event, matcher }) => [
      event,
      matcher?.split('|').flatMap(namesOf) ?? true,
    ]),
  );
}

/** Where nothing is wired, the payload came from a person or a script, and nothing is missing. */
export const missingWiring: Host['missingWiring'] = (prepared, files, cli, transport) => {
  const earlier = files.find(
    (file) => !file.isFixed && wiredHooks([file]).some(({ command }) => isEarlierLine(command)),
  );
  const wired = [...wiredHooks(files), ...(isPluginOn(files) ? PLUGIN_HOOKS : [])];
  if (wired.length === 0) return [];
  if (earlier) {
    const init = initCommand(cli, earlier.scope);
    return [problemOf('wiring-earlier', { file: earlier.file, init })];
  }

  const isCarried = (event: string): boolean => transport === 'mod' && modCarries(event);
  const events = needsOf(prepared, wired)
    .filter(({ event, output }) => output === 1 && event !== SKILL_COMMAND && !isCarried(event))
    .map(({ event }) => event);
  if (events.length === 0) return [];
  const isUsers = prepared.every(({ entry }) => entry.scope === 'user');
  const command = initCommand(cli, isUsers ? 'user' : 'project');
  const values = { events: events.join(', '), init: command };
  return [problemOf('wiring-incomplete', values, { detail: { events, command } })];
};
