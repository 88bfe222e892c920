import { homedir, tmpdir } from 'node:os';
import type { ProviderContext, ToolCall } from '@prebrief/core';
import { isInside, relativePath } from '@prebrief/kit/paths';
import { isFoundIn } from '@prebrief/kit/text';
import { type Runner, runnerOf } from './disk/programs.js';
import { lossOf } from './loss/index.js';
import { stored } from './once.js';
import type { Options } from './options.js';
import { isCommand } from './rules/command.js';
import { guardedBy, withVariable } from './rules/guarded.js';
import { shownBy } from './rules/reads.js';
import { textsOf } from './rules/texts.js';
import { changedBy } from './rules/writes.js';
import type { Command, Variables } from './shell/command.js';
import { withFullOptions } from './shell/git.js';
import { commandsOf } from './shell/line.js';

/**
 * All entries get an event at the same moment, so its line is parsed once for them all. The result
 * depends on the disk, and so is forgotten as soon as they have it.
 */
const justRead = new Map<string, Promise<Command[]>>();

function commandsIn(
  { id, name, command = '' }: ToolCall,
  { event, cwd }: ProviderContext<Options>,
  env: Variables,
  run: Runner,
): Promise<Command[]> {
  // In PowerShell a backslash separates folders, and escapes nothing.
  const line = name === 'PowerShell' ? command.replaceAll('\\', '/') : command;
  if (justRead.size === 0) setImmediate(() => justRead.clear());
  return stored(justRead, [event.sessionId, id, cwd, line].join('\0'), async () => {
    const commands: Command[] = [];
    for (const each of commandsOf(line, cwd, env)) commands.push(await withFullOptions(each, run));
    return commands;
  });
}

/** What the entry matches in the event, in words for the user: a command, a file or a loss. */
export async function findMatch(context: ProviderContext<Options>): Promise<string | undefined> {
  const { event, options, cwd, projectDir } = context;
  const { command, paths, reads, discards, pattern, ignoreCase } = options;
  const fits = async (texts: readonly string[]): Promise<boolean> =>
    pattern === undefined || isFoundIn(new RegExp(pattern, ignoreCase ? 'im' : 'm'), texts);
  const hasPattern = async (): Promise<boolean> =>
    pattern === undefined || fits(textsOf(event, projectDir, cwd));
  if (!command && !paths && !reads && !discards) return (await hasPattern()) ? pattern : undefined;
  if (!('tool' in event)) return undefined;

  const { tool } = event;
  const home = context.env.HOME ?? homedir();
  const temporary = context.env.TMPDIR ?? tmpdir();
  const run = runnerOf(context);
  const env = { ...context.env, HOME: home, TMPDIR: temporary };
  const commands = await commandsIn(tool, context, env, run);
  if (command) {
    for (const rule of [command].flat()) {
      const named = commands.filter((each) => isCommand(each, rule, options));
      const texts = named.flatMap(({ words, input }) => [words.join(' '), ...input]);
      if (named.length > 0 && (await fits(texts))) return rule;
    }
    return undefined;
  }

  if (discards) {
    return (await hasPattern())
      ? lossOf(discards, commands, { projectDir, home, temporary, run })
      : undefined;
  }
  const globs = (paths ?? reads ?? []).flatMap((glob) => withVariable(glob, context.env));
  const guarded = guardedBy(globs, { projectDir, home, ignoreCase });
  const file = await (reads ? shownBy : changedBy)(tool, commands, guarded, { cwd, run });
  if (!file || !(await hasPattern())) return undefined;
  return isInside(cwd, file) ? relativePath(cwd, file) : file;
}
