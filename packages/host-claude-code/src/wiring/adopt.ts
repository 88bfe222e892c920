// Adopting moves a plain hook under Prebrief. Its command becomes an entry, and the hook itself
// gets a prefix that lets it run only where Prebrief doesn't.
import type { JsonObject } from '@prebrief/core';
import {
  type Hook,
  hooksIn,
  mainLocalPlace,
  managedPlaces,
  powerShellExit,
} from '@prebrief/host-kit';
import { runCommand, throughShell } from '@prebrief/kit/process';
import { patternMistake } from '@prebrief/kit/text';
import {
  appendAt,
  type Conversation,
  type Environment,
  isEventName,
  isJsonList,
  type JsonPath,
  MAX_TIMEOUT_MS,
  matcherPattern,
  objectOr,
  oneLine,
  type ProjectDraft,
  parseSettings,
  projectCli,
  removeAt,
  type Scope,
  SETTINGS_KEY,
  SettingsStore,
  setAt,
} from '@prebrief/runtime';
import { isPluginOn } from '../plugin/presence.js';
import { plainHooks, ROUTES } from './hooks.js';

/** The fields of a handler that an entry has an equivalent of. */
const KEPT_FIELDS = ['type', 'command', 'timeout', 'onFailure'];

/** The prefix as this release or an earlier one wrote it. */
const PREFIX = /^(?=.*prebrief).*?(" runs|command -v node >\/dev\/null\)) && exit 0(; |\n)/;

/** Gives the prefix of an adopted hook, and an empty text for any other hook. */
export const prefixOf = ({ command }: Hook): string => PREFIX.exec(command)?.[0] ?? '';

export const originalCommand = ({ command }: Hook): string => command.replace(PREFIX, '');

const withCommand = (text: string, { path }: Hook, command: string): string =>
  setAt(text, [...path, 'command'], command);

/** The command goes on a line of its own, so that PowerShell runs it too. */
function withPrefix(text: string, hook: Hook, scope: Scope): string {
  const { search = '', path } = ROUTES[scope];
  const prefix = `${powerShellExit()}${search}/bin/sh ${path} runs && exit 0\n`;
  return prefixOf(hook) === prefix ? text : withCommand(text, hook, prefix + originalCommand(hook));
}

const adoptedHooks = (text: string): Hook[] => plainHooks(parseSettings(text)).filter(prefixOf);

/** Gives the settings' text with this release's prefix before each adopted hook. */
export const withPresentPrefixes = (text: string, scope: Scope): string =>
  adoptedHooks(text).reduce((edited, hook) => withPrefix(edited, hook, scope), text);

/** Gives the matcher for the hook's entry, which has none where the hook hears everything. */
const matcherOf = ({ matcher }: Hook): string | undefined =>
  typeof matcher === 'string' && !['', '*'].includes(matcher) ? matcher : undefined;

/** Says why a hook would behave differently under Prebrief. `all` has every scope's hooks. */
function obstacleOf(hook: Hook, all: readonly Hook[]): string | undefined {
  const { event, handler, command } = hook;
  const matcher = matcherOf(hook);
  const field = Object.keys(handler).find((key) => !KEPT_FIELDS.includes(key));
  const same = all.filter((other) => other.event === event && originalCommand(other) === command);
  // The host doesn't run a handler that stands outside a group.
  if (handler.type !== 'command' || !command || hook.path.length < 5)
    return 'it is not a command hook';
  if (event === 'SessionEnd')
    return 'Prebrief ends whatever a script leaves running when the session ends';
  if (!isEventName(event)) return `Prebrief has no ${event} event`;
  if (field) return `Prebrief has no equivalent of "${field}"`;
  if (matcher && patternMistake(matcherPattern(matcher)))
    return 'its matcher is not a valid regular expression';
  if (matcher && event.endsWith('Switch'))
    return "the host tries its matcher on a name of the model that the payload doesn't have";
  if (Number(handler.timeout) > 600) return 'its time-out is over ten minutes';
  if (same.length > 1)
    return 'it is declared more than once, and only the host merges repeated hooks';
  return undefined;
}

function entryFor(hook: Hook, provider: string): JsonObject {
  const { timeout, onFailure } = hook.handler;
  return {
    provider,
    command: hook.command,
    matcher: matcherOf(hook),
    // Without a time-out of its own, the host gives a hook ten minutes.
    timeoutMs: Math.min(Number(timeout) * 1000 || MAX_TIMEOUT_MS, MAX_TIMEOUT_MS),
    onFailure: onFailure === 'block' ? onFailure : undefined,
    repair: false,
    $adopted: true,
  };
}

/**
 * Adopts the project's hooks as entries of `provider`. Names each, with the reason if it is left.
 */
export function adopt(
  project: ProjectDraft,
  provider: string,
): { hook: string; whyLeft?: string }[] {
  // The host also runs the hooks of these files, which no command edits.
  const others = new SettingsStore([...mainLocalPlace(project.dir), ...managedPlaces()]);
  others.read();
  const all = [...project.files(), ...others.files].flatMap(({ value }) => plainHooks(value));

  function adoptOne(hook: Hook, scope: Scope) {
    const { event, command, handler } = hook;
    const whyLeft = obstacleOf(hook, all);
    const list = [SETTINGS_KEY, `on${event}`];
    if (!whyLeft)
      project.edit(scope, (text) =>
        appendAt(withPrefix(text, hook, scope), list, entryFor(hook, provider)),
      );
    return { hook: `${event}: ${oneLine(command || `(${handler.type})`, 100)}`, whyLeft };
  }
  return (['project', 'local'] as const).flatMap((scope) =>
    project
      .files([scope])
      .flatMap(({ value }) => plainHooks(value))
      .filter((hook) => !prefixOf(hook))
      .map((hook) => adoptOne(hook, scope)),
  );
}

/** Finds the entry that `adopt` made for a hook, unless it was removed or given another command. */
export function adoptedEntryPath(settings: JsonObject, hook: Hook): JsonPath | undefined {
  const key = `on${hook.event}`;
  const list = objectOr(settings[SETTINGS_KEY])[key];
  const index = (isJsonList(list) ? list.map(objectOr) : []).findIndex(
    ({ $adopted, command }) => $adopted === true && command === originalCommand(hook),
  );
  return index < 0 ? undefined : [SETTINGS_KEY, key, index];
}

function withHookRestored(text: string, hook: Hook): string {
  const entry = adoptedEntryPath(parseSettings(text), hook);
  const restored = withCommand(text, hook, originalCommand(hook));
  return entry ? removeAt(restored, entry, 2) : restored;
}

/** Puts all adopted hooks back as they were, and removes their entries. */
export const withRestored = (text: string): string =>
  adoptedHooks(text).reduce(withHookRestored, text);

/** Does the same for the one hook whose entry is at `path`. */
export const restore = (text: string, path: JsonPath): string =>
  adoptedHooks(text)
    .filter((hook) => adoptedEntryPath(parseSettings(text), hook)?.join() === path.join())
    .reduce(withHookRestored, text);

/**
 * Whether the adopted hooks of an event run by themselves, so that their entries must not run too.
 * An adopted hook begins with a prefix that exits if it finds Prebrief, and it finds the plugin's
 * Prebrief only if the mod has put that on PATH. So this tries one hook's prefix.
 */
export async function adoptedHooksRun(
  { settings, setup }: Conversation,
  event: unknown,
  env: Environment,
): Promise<boolean> {
  const cwd = setup.projectDir;
  if (!isPluginOn(settings.files) || projectCli(cwd)) return false;
  const prefix = settings.files
    .flatMap(({ value }) => hooksIn(value))
    .filter((hook) => hook.event === event)
    .map(prefixOf)
    .find(Boolean);
  if (!prefix) return false;
  const deadline = Date.now() + 10_000;
  const ran = await runCommand({ ...throughShell(`${prefix}exit 1`), cwd, env, deadline });
  return ran.exitCode === 1;
}
