import type { JsonObject } from '@prebrief/core';
import { textOf } from '@prebrief/host-kit';
import { isJsonList, isJsonObject } from '@prebrief/runtime';
import { isEarlierCommand, isHookCommand, NOTICE, outputOf } from './command.js';

/** One handler in a settings file's `hooks`. */
export interface DeclaredHook {
  event: string;
  /** Empty for all. */
  matcher: string;
  handler: JsonObject;
  /** Empty unless it is a command hook. */
  command: string;
  /** Above 1 for a spare hook of Prebrief's. */
  output: number;
  path: readonly ['hooks', string, number, 'hooks', number];
}

/** The notice for teammates is left out: it neither calls Prebrief nor is the user's. */
export function declaredHooks({ hooks }: JsonObject): DeclaredHook[] {
  return Object.entries(isJsonObject(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    (isJsonList(groups) ? groups : []).flatMap((group, groupIndex) => {
      if (!isJsonObject(group) || !isJsonList(group.hooks)) return [];
      const matcher = (textOf(group.matcher) ?? '').replace(/^\*$/, '');
      return group.hooks.flatMap((handler, index): DeclaredHook | [] => {
        if (!isJsonObject(handler) || handler.command === NOTICE) return [];
        const command = (handler.type === 'command' && textOf(handler.command)) || '';
        return {
          event,
          matcher,
          handler,
          command,
          output: outputOf(command),
          path: ['hooks', event, groupIndex, 'hooks', index],
        };
      });
    }),
  );
}

/** The hooks that call Prebrief. */
export const wiredHooks = (settings: JsonObject): DeclaredHook[] =>
  declaredHooks(settings).filter(({ command }) => isHookCommand(command));

export const hasEarlierHooks = (settings: JsonObject): boolean =>
  declaredHooks(settings).some(({ command }) => isEarlierCommand(command));
