import { appendAt, parseSettings, removeAt, type Scope, setAt } from '@prebrief/runtime';
import { asFirstReleased, HOOK_TIMEOUT_SECONDS, hookCommand } from './command.js';
import { type DeclaredHook, declaredHooks, wiredHooks } from './hooks.js';
import { consolidate, type Need } from './needs.js';

/** Removes a handler, and its group, event and `hooks` key where they hold nothing else. */
function removeHook(text: string, { path }: DeclaredHook): string {
  const isAlone = !declaredHooks(parseSettings(text)).some(
    (other) => other.event === path[1] && other.path[2] === path[2] && other.path[4] !== path[4],
  );
  return isAlone ? removeAt(text, path.slice(0, 3), 2) : removeAt(text, path);
}

/** Any other key, such as `if` or `async`, may keep the host from running a hook or from heeding it. */
const HARMLESS_KEYS = ['type', 'command', 'timeout', 'statusMessage'];

/** It is what `init` writes into that scope, or what 1.0.0 wrote. */
export const isGeneratedHook = ({ event, command, handler, output }: DeclaredHook, scope: Scope): boolean =>
  [hookCommand(event, output, scope), asFirstReleased(hookCommand(event, output, 'local'))].includes(command) &&
  handler.timeout === HOOK_TIMEOUT_SECONDS &&
  Object.keys(handler).every((key) => HARMLESS_KEYS.includes(key));

/** Rewording a hook where it stands keeps the diff to one line. */
const withPresentWording = (text: string, scope: Scope): string =>
  wiredHooks(parseSettings(text)).reduce((edited, hook) => {
    const command = hookCommand(hook.event, hook.output, scope);
    return isGeneratedHook(hook, scope) && hook.command !== command
      ? setAt(edited, [...hook.path, 'command'], command)
      : edited;
  }, text);

/** The settings text with exactly the hooks that meet these needs. With none, it is unwired. */
export function withWiring(original: string, needs: readonly Need[], scope: Scope): string {
  const text = withPresentWording(original, scope);
  const missing = consolidate(needs);
  const surplus = wiredHooks(parseSettings(text)).filter((hook) => {
    const index = missing.findIndex(
      ({ event, matcher, output = 1 }) => event === hook.event && matcher === hook.matcher && output === hook.output,
    );
    return index < 0 || !isGeneratedHook(hook, scope) || missing.splice(index, 1).length === 0;
  });
  // Adding first keeps the places of the hooks to remove, and of the keys around them.
  const added = missing.reduce((edited, { event, matcher, output }) => {
    const hooks = [{ type: 'command', command: hookCommand(event, output, scope), timeout: HOOK_TIMEOUT_SECONDS }];
    return appendAt(edited, ['hooks', event], matcher ? { matcher, hooks } : { hooks }, true);
  }, text);
  return surplus.reduceRight(removeHook, added);
}
