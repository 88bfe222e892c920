import { homedir } from 'node:os';
import type { ProviderContext } from '@prebrief/core';
import { findMatches } from '@prebrief/kit/text';
import { isCommand } from './command-rule.js';
import type { Options } from './options.js';
import { isGuarded } from './path-rule.js';
import { effectsOf } from './shell/effects.js';
import { filesWrittenBy, subjectsOf } from './subjects.js';

/** Whether the event meets all that the entry asks for. */
export function matches({ event, options, cwd, projectDir, env }: ProviderContext<Options>): boolean {
  const { command, flags, paths, pattern, ignoreCase } = options;
  const fits = (text: string): boolean =>
    pattern === undefined || findMatches(new RegExp(pattern, ignoreCase ? 'im' : 'm'), text).length > 0;
  const hasPattern = (): boolean => pattern === undefined || subjectsOf(event, projectDir, cwd).some(fits);
  if (!command && !paths) return hasPattern();
  if (!('tool' in event)) return false;

  const home = env.HOME ?? homedir();
  const { commands, written } = effectsOf(event.tool.command ?? '', cwd, home);
  if (command) return commands.some((words) => isCommand(words, command, flags) && fits(words.join(' ')));
  const files = new Set([...filesWrittenBy(event.tool, cwd), ...written]);
  return [...files].some((file) => isGuarded(file, paths ?? [], { projectDir, home, ignoreCase })) && hasPattern();
}
