// Prebrief's hooks in Claude Code's settings. Teams commit them, so they name nothing of a machine.
import type { JsonObject } from '@prebrief/core';
import {
  type Hook,
  hookLine,
  hooksIn,
  isEarlierLine,
  PLUGIN_IS_ON,
  powerShellExit,
  type Route,
  routeFrom,
  textOf,
  USER_FOLDER,
  USER_ROUTE,
  withHooks,
} from '@prebrief/host-kit';
import { defined, type Scope, type SettingsFile } from '@prebrief/runtime';
import { locator } from '../locator.js';

/** The local file also holds in worktrees and subfolders, so its hooks search for the script. */
export const ROUTES: Record<Scope | 'plugin', Route> = {
  user: USER_ROUTE,
  project: { path: '"$CLAUDE_PROJECT_DIR/.claude/prebrief/hook.sh"' },
  local: routeFrom('$CLAUDE_PROJECT_DIR', 'local'),
  plugin: { path: '"${CLAUDE_PLUGIN_ROOT}/hooks/hook.sh"' },
};

/** A hook must outwait every provider's deadline. */
const TIMEOUT_SECONDS = 600;

/** A hook of Prebrief's, apart from its wording. */
export interface Need {
  event: string;
  /** Names of tools, or for FileChanged of the files to watch. Default: all tools. */
  matcher?: string;
  /**
   * The host caps each hook's context, so an event has a further hook for each adopted hook. They
   * are numbered from 2. Default: 1, for the main hook.
   */
  output?: number;
}

/** Gives the item for an event's list of hooks. */
function groupFor({ event, matcher, output = 1 }: Need, scope: Scope | 'plugin') {
  const command =
    output > 1
      ? hookLine(ROUTES[scope], event, `PREBRIEF_OUTPUT=${output} `)
      : hookLine(ROUTES[scope], event, '', locator.messageOutput);
  return defined({ matcher, hooks: [{ type: 'command', command, timeout: TIMEOUT_SECONDS }] });
}

/** Gives the `hooks` of a plugin that hears these events. */
export const hooksOn = (events: readonly string[], scope: Scope | 'plugin'): JsonObject =>
  Object.fromEntries(events.map((event) => [event, [groupFor({ event }, scope)]]));

const NOT_INSTALLED = locator.messageOutput(
  'This project has entries for Prebrief, which is not running, so its guards are off. Install its plugin.',
);

/**
 * The only hook of a project that is left to the plugin. It tells a teammate who has no Prebrief.
 */
const NOTICE =
  `${powerShellExit(NOT_INSTALLED)}u=${USER_FOLDER}; [ "$PREBRIEF_PLUGIN" ] || [ -f "$u/prebrief/hook.sh" ] || ` +
  `grep -qs '${PLUGIN_IS_ON}' "$u/settings.json" .claude/settings.local.json || echo '${JSON.stringify(NOT_INSTALLED)}'`;

/**
 * Whether a command hands events to Prebrief, as this release, an earlier one or a user wrote it.
 */
const callsPrebrief = (command: string): boolean =>
  /^echo '.*prebrief(\.local)?\/hook\.sh.* \|\| exit \d$/.test(command) ||
  isEarlierLine(command) ||
  /^(npx (-\S+ )*)?(\S*\/)?prebrief"? hook$/.test(command.trim());

const isOurs = (command: string): boolean => callsPrebrief(command) || command === NOTICE;

/** Gives the hooks of these settings that are the user's own, adopted or not. */
export const plainHooks = (settings: JsonObject): Hook[] =>
  hooksIn(settings).filter(({ command }) => !isOurs(command));

/** Gives the hooks of these settings that call Prebrief. */
export const wiredHooks = (files: readonly SettingsFile[]): (Hook & Need)[] =>
  files
    .flatMap(({ value }) => hooksIn(value))
    .filter(({ command }) => callsPrebrief(command))
    .map((hook) => ({
      ...hook,
      matcher: textOf(hook.matcher),
      output: Number(/PREBRIEF_OUTPUT=(\d+)/.exec(hook.command)?.[1] ?? 1),
    }));

/** Gives the settings' text with exactly these hooks of Prebrief's. */
export const withWiring = (text: string, needs: readonly Need[], scope: Scope): string =>
  withHooks(
    text,
    isOurs,
    needs.map((need) => ({ event: need.event, item: groupFor(need, scope) })),
  );

/** Gives the settings' text with no hook of Prebrief's but the notice. */
export const withNotice = (text: string): string =>
  withHooks(text, isOurs, [
    { event: 'SessionStart', item: { hooks: [{ type: 'command', command: NOTICE }] } },
  ]);
