import { appendAt, parseSettings, removeAt } from '@prebrief/runtime';
import { HOOK_TIMEOUT_SECONDS, hookCommand } from './command.js';
import { type DeclaredHook, declaredHooks, wiredHooks } from './hooks.js';
import { consolidate, type Need } from './needs.js';

/** Removes a handler, and its group, event and `hooks` key where they hold nothing else. */
function removeHook(text: string, { path }: DeclaredHook): string {
  const isAlone = !declaredHooks(parseSettings(text)).some(
    (other) => other.event === path[1] && other.path[2] === path[2] && other.path[4] !== path[4],
  );
  return isAlone ? removeAt(text, path.slice(0, 3), 2) : removeAt(text, path);
}

export const isCurrentHook = ({ event, command, handler, output }: DeclaredHook): boolean =>
  command === hookCommand(event, output) && handler.timeout === HOOK_TIMEOUT_SECONDS;

/** The settings text with exactly the hooks that meet these needs. With none, it is unwired. */
export function withWiring(text: string, needs: readonly Need[]): string {
  const missing = consolidate(needs);
  const surplus = wiredHooks(parseSettings(text)).filter((hook) => {
    const index = missing.findIndex(
      ({ event, matcher, output = 1 }) => event === hook.event && matcher === hook.matcher && output === hook.output,
    );
    return index < 0 || !isCurrentHook(hook) || missing.splice(index, 1).length === 0;
  });
  // Adding first keeps the places of the hooks to remove, and of the keys around them.
  const added = missing.reduce((edited, { event, matcher, output }) => {
    const hooks = [{ type: 'command', command: hookCommand(event, output), timeout: HOOK_TIMEOUT_SECONDS }];
    return appendAt(edited, ['hooks', event], matcher ? { matcher, hooks } : { hooks }, true);
  }, text);
  return surplus.reduceRight(removeHook, added);
}
