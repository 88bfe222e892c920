// Prebrief's hooks in a host's own file. Teams commit these lines, and Codex asks again when one changes.
import type { Json, JsonObject } from '@prebrief/core';
import {
  appendAt,
  canonical,
  isJsonList,
  type JsonPath,
  type Owner,
  objectOr,
  removeAt,
  setAt,
} from '@prebrief/runtime';
import { markOf, valueIn } from '../translated/locator.js';
import { mainCheckoutCli } from './reach.js';

export interface Hook {
  event: string;
  handler: JsonObject;
  path: JsonPath;
}

const ABSENT =
  'Prebrief is set up here but cannot run, so its guards are off: it needs node, and prebrief 1.1 or later. Install or update the dependencies of the project, or prebrief globally.';

/**
 * A project's line runs the nearest install at or above `start`, or else the one on PATH, or the main checkout's.
 * The user's line runs only that on PATH, since nothing says yet that the project is trusted. `absent` makes the
 * output for when there is none, or only 1.0.0, which would take the host for Claude Code, and refuses `--any-host`.
 */
export function hookLine(name: string, owner: Owner, start: string, absent?: (message: string) => JsonObject): string {
  const find = `pb=${start}; while [ "$pb" ] && [ ! -x "$pb/node_modules/.bin/prebrief" ]; do pb=\${pb%/*}; done; pb=\${pb:+$pb/node_modules/.bin/}prebrief; type "$pb" >/dev/null 2>&1 || pb=${mainCheckoutCli('.')}; `;
  const [lead, program] = owner === 'project' ? [find, '"$pb"'] : ['', 'prebrief'];
  const run = absent
    ? `${program} hook --any-host 2>/dev/null || echo '${JSON.stringify(absent(ABSENT))}'`
    : `exec ${program} hook; exit 0`;
  return `${lead}type node ${program} >/dev/null 2>&1 && PREBRIEF_HOST=${markOf(name, owner)} ${run}`;
}

const itemsOf = (value: unknown): [number, Json][] => (Array.isArray(value) ? [...value.entries()] : []);

/** Ours of any version, in a group or directly under their event. None in a text that can't be read. */
export function hooksIn(text: string, name: string): Hook[] {
  const isOurs = ({ command, bash }: JsonObject): boolean => String(command ?? bash).includes(`PREBRIEF_HOST=${name}`);
  return Object.entries(valueIn(text, 'hooks') ?? {})
    .flatMap(([event, items]) =>
      itemsOf(items).flatMap(([index, item]): Hook[] => {
        const [path, { hooks }] = [['hooks', event, index], objectOr(item)];
        if (!isJsonList(hooks)) return [{ event, handler: objectOr(item), path }];
        return hooks.map((handler, at) => ({ event, handler: objectOr(handler), path: [...path, 'hooks', at] }));
      }),
    )
    .filter(({ handler }) => isOurs(handler));
}

const handlerIn = (item: JsonObject): JsonObject => (isJsonList(item.hooks) ? objectOr(item.hooks[0]) : item);

const inGroup = (text: string, { path }: Hook, key: string): unknown =>
  valueIn(text, ...path.slice(0, 3).map(String), key);

const isAlone = (text: string, hook: Hook): boolean => itemsOf(inGroup(text, hook, 'hooks')).length <= 1;

/** Removes its group, event and `hooks` key too, where they hold nothing else. */
const withoutHook = (text: string, hook: Hook): string =>
  isAlone(text, hook) ? removeAt(text, hook.path.slice(0, 3), 2) : removeAt(text, hook.path);

/** The text with exactly one hook for each of `wanted`, which has the item for each event's list. Others keep their places. */
export function withHooks(text: string, name: string, wanted: Readonly<Record<string, JsonObject>>): string {
  const present = hooksIn(text, name);
  const hearsAsWanted = (hook: Hook): boolean => inGroup(text, hook, 'matcher') === wanted[hook.event]?.matcher;
  // The matcher of a group with other hooks is theirs, so ours leaves it.
  const usable = present.filter((hook) => wanted[hook.event] && (hearsAsWanted(hook) || isAlone(text, hook)));
  const kept = usable.filter((hook) => usable.find(({ event }) => event === hook.event) === hook);
  const edited = Object.entries(wanted).reduce((before, [event, item]) => {
    const hook = kept.find((each) => each.event === event);
    if (!hook) return appendAt(before, ['hooks', event], item, true);
    if (!hearsAsWanted(hook)) return setAt(before, hook.path.slice(0, 3), item);
    return canonical(hook.handler) === canonical(handlerIn(item)) ? before : setAt(before, hook.path, handlerIn(item));
  }, text);
  return present.filter((hook) => !kept.includes(hook)).reduceRight(withoutHook, edited);
}
