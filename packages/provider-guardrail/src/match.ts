import { homedir, tmpdir } from 'node:os';
import type { ProviderContext, ToolCall } from '@prebrief/core';
import { isInside, relativePath } from '@prebrief/kit/paths';
import { findMatches } from '@prebrief/kit/text';
import { isCommand } from './command-rule.js';
import { isFolder } from './folders.js';
import { lossOf } from './loss/index.js';
import type { Options } from './options.js';
import { type Guarded, guardedBy } from './path-rule.js';
import { type Runner, runnerOf } from './programs.js';
import { shownBy } from './read-rule.js';
import type { Command, Variables } from './shell/command.js';
import { commandsOf } from './shell/line.js';
import { writtenBy } from './shell/writes.js';
import { filesNamedBy, subjectsOf } from './subjects.js';

/** All entries get an event at once, and share one reading of its line. It is forgotten before the disk can change. */
const justRead = new Map<string, Command[]>();

function commandsIn({ name, command = '' }: ToolCall, sessionId: string, cwd: string, env: Variables): Command[] {
  // In PowerShell a backslash separates folders, and escapes nothing.
  const line = name === 'PowerShell' ? command.replaceAll('\\', '/') : command;
  const key = `${sessionId}\0${cwd}\0${env.HOME}\0${line}`;
  const commands = justRead.get(key) ?? commandsOf(line, cwd, env);
  if (justRead.size === 0) setImmediate(() => justRead.clear());
  justRead.set(key, commands);
  return commands;
}

/** The first guarded file that the commands would write or delete. */
async function changedBy(commands: readonly Command[], guarded: Guarded, run: Runner): Promise<string | undefined> {
  for (const command of commands) {
    const { files = [], trees = [] } = await writtenBy(command, run);
    // A glob such as `vendor/**` covers a folder only by what is in it, and the folder may be empty.
    const isGuardedFolder = (path: string): boolean => isFolder(path) && guarded.has(`${path}/*`);
    const changed =
      [...files, ...trees].find(guarded.has) ?? trees.find(isGuardedFolder) ?? trees.flatMap(guarded.within)[0];
    if (changed) return changed;
  }
  return undefined;
}

/** What in the event meets all that the entry asks for, in words for the user. */
export async function findMatch(context: ProviderContext<Options>): Promise<string | undefined> {
  const { event, options, cwd, projectDir } = context;
  const { command, paths, reads, discards, pattern, ignoreCase } = options;
  const fits = (text: string): boolean =>
    pattern === undefined || findMatches(new RegExp(pattern, ignoreCase ? 'im' : 'm'), text).length > 0;
  const hasPattern = (): boolean => pattern === undefined || subjectsOf(event, projectDir, cwd).some(fits);
  if (!command && !paths && !reads && !discards) return hasPattern() ? pattern : undefined;
  if (!('tool' in event)) return undefined;

  const { tool } = event;
  const home = context.env.HOME ?? homedir();
  const temporary = context.env.TMPDIR ?? tmpdir();
  const commands = commandsIn(tool, event.sessionId, cwd, { ...context.env, HOME: home, TMPDIR: temporary });
  if (command) {
    const isMatch = (each: Command, rule: string): boolean =>
      isCommand(each, rule, options) && [each.words.join(' '), ...each.input].some(fits);
    return [command].flat().find((rule) => commands.some((each) => isMatch(each, rule)));
  }

  const run = runnerOf(context);
  if (discards) return hasPattern() ? lossOf(discards, commands, { projectDir, home, temporary, run }) : undefined;
  const guarded = guardedBy(paths ?? reads ?? [], { projectDir, home, ignoreCase });
  const file = reads
    ? await shownBy(tool, commands, guarded, { cwd, run })
    : (filesNamedBy(tool, 'write', cwd).find(guarded.has) ?? (await changedBy(commands, guarded, run)));
  if (!file || !hasPattern()) return undefined;
  return isInside(cwd, file) ? relativePath(cwd, file) : file;
}
