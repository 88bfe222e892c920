import { accessSync, constants, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { HOOK_EVENTS, type Json } from '@prebrief/core';
import { shellWord } from '@prebrief/kit/process';
import { nearest } from '@prebrief/kit/text';
import {
  about,
  type Entry,
  isEventName,
  isJsonList,
  type KnownProblem,
  matcherNames,
  problemOf,
} from '@prebrief/runtime';
import type { DeclaredHook } from './hooks.js';

const TOOLS = (
  'Agent AskUserQuestion Bash Edit ExitPlanMode Glob Grep LS LSP Monitor MultiEdit NotebookEdit NotebookRead ' +
  'PowerShell Read Skill Task TodoRead TodoWrite WebFetch WebSearch Write'
).split(' ');
const INTERPRETER = /(^|\/)((ba|z)?sh|node|python[\d.]*|ruby|perl|php|pwsh|deno|bun|npx|tsx|uv|run|env|exec)$/;

/** The script that a hook starts, where that can be told without a shell. */
export function scriptOf(
  { command, handler }: Pick<DeclaredHook, 'command' | 'handler'>,
  projectDir: string,
): { path: string; isDirect: boolean } | undefined {
  const written = isJsonList(handler.args)
    ? [command, ...handler.args.map(String)]
    : [...command.matchAll(/ *((?:"[^"]*"|'[^']*'|\\.|[^\s"'\\;&|<>()])+)/gy)].map(([, word = '']) =>
        word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, '$1$2$3'),
      );
  const words = written.filter((word) => !/^\w+=/.test(word));
  const index = words.findIndex((word) => !INTERPRETER.test(word));
  const word = words[index] ?? '';
  const [, base = '', rest = ''] = /^(~(?=\/)|\$\{?(?:HOME|CLAUDE_PROJECT_DIR)\b\}?)?(.*)$/s.exec(word) ?? [];
  const isFile = index === 0 ? word.includes('/') : /^[^-@].*\.([cm]?[jt]s|sh|py|rb|pl|php|ps1)$/.test(word);
  if (!isFile || /[$`*?]|:\/\//.test(rest)) return undefined;
  const start = base.includes('PROJECT') ? projectDir : base && homedir();
  return { path: resolve(projectDir, start + rest), isDirect: index === 0 };
}

function lintScript(hook: DeclaredHook, projectDir: string): KnownProblem[] {
  const script = scriptOf(hook, projectDir);
  if (!script) return [];
  const { path, isDirect } = script;
  if (!existsSync(path)) return [problemOf('hook-script-missing', { path })];
  try {
    if (isDirect) accessSync(path, constants.X_OK);
    return [];
  } catch {
    return [problemOf('hook-not-executable', { path, word: shellWord(path) })];
  }
}

/** 1800 and 3600 are likely seconds; 1500 and 30000 are not. */
function lintTimeout(timeout: Json | undefined): KnownProblem[] {
  if (typeof timeout !== 'number' || timeout < 1000 || (timeout % 500 !== 0 && timeout <= 7200)) return [];
  const [minutes, seconds] = [Math.round(timeout / 60), Math.ceil(timeout / 1000)];
  return [problemOf('hook-timeout-in-ms', { timeout, minutes, seconds })];
}

export function lintMatcher(event: string, written: Json | undefined): KnownProblem[] {
  if (written === undefined || written === '' || written === '*' || written === '.*') return [];
  const matcher = JSON.stringify(written);
  if (typeof written !== 'string') return [problemOf('matcher-not-text', { matcher })];
  if (isEventName(event) && !HOOK_EVENTS[event].subject) return [problemOf('matcher-ignored', { matcher, event })];
  const isAboutTools = isEventName(event) && HOOK_EVENTS[event].subject === 'tool_name';
  const [, tool] = /^(\w+)\((?!\?)[^|]*\)$/.exec(written) ?? [];
  if (isAboutTools && tool && TOOLS.includes(tool)) return [problemOf('matcher-permission-rule', { matcher, tool })];
  try {
    new RegExp(written);
  } catch {
    return [problemOf('matcher-invalid', { matcher })];
  }
  return (isAboutTools ? (matcherNames(written) ?? []) : []).flatMap((name) => {
    if (/^mcp__/.test(name) && name.split('__').length === 2)
      return problemOf('matcher-server-only', { matcher, name });
    const meant = TOOLS.includes(name) ? undefined : nearest(name, TOOLS);
    // Newer hosts have tools that this list lacks, so only a near miss counts.
    const isNear = meant && Math.abs(meant.length - name.length) <= 1;
    return isNear ? problemOf('matcher-unknown-tool', { matcher, name, meant }) : [];
  });
}

/** The usual mistakes in a plain hook. `matcher` is as written. */
export const lintHook = (hook: DeclaredHook, matcher: Json | undefined, projectDir: string): KnownProblem[] => [
  ...lintScript(hook, projectDir),
  ...lintTimeout(hook.handler.timeout),
  ...lintMatcher(hook.event, matcher),
];

/** Entries whose matcher is most likely a slip, and would leave a guard silently off. */
export const lintEntries = (entries: readonly Entry[]): KnownProblem[] =>
  entries
    .filter(({ event, enabled }) => HOOK_EVENTS[event].subject === 'tool_name' && enabled !== false)
    .flatMap(({ event, matcher, file, location }) =>
      lintMatcher(event, matcher).map((problem) => about(`${file}: ${location}:`, problem)),
    );
