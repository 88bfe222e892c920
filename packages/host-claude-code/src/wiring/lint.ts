import { accessSync, constants, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import type { Finding, Json, Problem } from '@prebrief/core';
import { shellWord } from '@prebrief/kit/process';
import { nearest } from '@prebrief/kit/text';
import { type Entry, isJsonList, matcherNames } from '@prebrief/runtime';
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

function lintScript(hook: DeclaredHook, projectDir: string): Finding[] {
  const script = scriptOf(hook, projectDir);
  if (!script) return [];
  if (!existsSync(script.path))
    return [{ message: `its script ${script.path} doesn't exist.`, fix: 'Create it, or correct the command.' }];
  try {
    if (script.isDirect) accessSync(script.path, constants.X_OK);
    return [];
  } catch {
    return [
      { message: `its script ${script.path} is not executable.`, fix: `Run: chmod +x ${shellWord(script.path)}` },
    ];
  }
}

/** 1800 and 3600 are likely seconds; 1500 and 30000 are not. */
function lintTimeout(timeout: Json | undefined): Finding[] {
  if (typeof timeout !== 'number' || timeout < 1000 || (timeout % 500 !== 0 && timeout <= 7200)) return [];
  const message = `its timeout of ${timeout} looks like milliseconds, but counts seconds: ${Math.round(timeout / 60)} minutes.`;
  return [{ message, fix: `Set "timeout": ${Math.ceil(timeout / 1000)}.` }];
}

export function lintMatcher(event: string, matcher: Json | undefined): Finding[] {
  const finding = (message: string, fix: string): Finding[] => [
    { message: `its matcher ${JSON.stringify(matcher)} ${message}`, fix },
  ];
  if (matcher === undefined || matcher === '' || matcher === '*' || matcher === '.*') return [];
  if (typeof matcher !== 'string') return finding('is not a string.', 'Write it as in "Edit|Write".');
  if (event === 'UserPromptSubmit' || event === 'Stop')
    return finding(`is ignored: ${event} hooks always run.`, 'Remove it, and filter in the script.');
  const isAboutTools = /ToolUse|^Permission/.test(event);
  const [, ruled] = /^(\w+)\((?!\?)[^|]*\)$/.exec(matcher) ?? [];
  if (isAboutTools && ruled && TOOLS.includes(ruled)) {
    return finding(
      "is a permission rule, but a matcher sees only the tool's name.",
      `Use "${ruled}", and filter in the script.`,
    );
  }
  try {
    new RegExp(matcher);
  } catch {
    return finding(
      'is not a valid regular expression.',
      'Use tool names, as in "Edit|Write", or a regular expression, as in "mcp__.*".',
    );
  }
  return (isAboutTools ? (matcherNames(matcher) ?? []) : []).flatMap((name) => {
    if (/^mcp__/.test(name) && name.split('__').length === 2)
      return finding('names a server and no tool.', `Use "${name}__.*".`);
    const meant = TOOLS.includes(name) ? undefined : nearest(name, TOOLS);
    // Newer hosts have tools that this list lacks, so only a near miss counts.
    return meant && Math.abs(meant.length - name.length) <= 1
      ? finding(`has "${name}", which is no tool.`, `Write "${meant}".`)
      : [];
  });
}

/** The usual mistakes in a plain hook. `matcher` is as written. */
export const lintHook = (hook: DeclaredHook, matcher: Json | undefined, projectDir: string): Finding[] => [
  ...lintScript(hook, projectDir),
  ...lintTimeout(hook.handler.timeout),
  ...lintMatcher(hook.event, matcher),
];

/** Entries whose matcher is most likely a slip, and would leave a guard silently off. */
export const lintEntries = (entries: readonly Entry[]): Problem[] =>
  entries
    .filter(({ event, enabled }) => event.includes('Tool') && enabled !== false)
    .flatMap(({ event, matcher, file, location }) =>
      lintMatcher(event, matcher).map(({ message, fix }) => ({ message: `${file}: ${location}: ${message} ${fix}` })),
    );
