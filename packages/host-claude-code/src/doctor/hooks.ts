// Finds mistakes in the hooks that are the user's own, adopted or not, without running them.
import { spawnSync } from 'node:child_process';
import { accessSync, constants, existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, resolve } from 'node:path';
import type { Json } from '@prebrief/core';
import { type Hook, hookPath, lintMatcher, textAt } from '@prebrief/host-kit';
import { shellWord } from '@prebrief/kit/process';
import { leadingCommands, scriptIn } from '@prebrief/kit/shell';
import {
  about,
  asFinding,
  type Diagnosis,
  type Environment,
  type Examination,
  isJsonList,
  type KnownProblem,
  objectOr,
  oneLine,
  orElse,
  type ProjectDraft,
  problemOf,
  type SettingsFile,
} from '@prebrief/runtime';
import { adoptedEntryPath, originalCommand, prefixOf } from '../wiring/adopt.js';
import { plainHooks } from '../wiring/hooks.js';

/** After such a command, a program may be found in another way, or may be meant to be missing. */
const CHANGES_LOOKUP = /^(\.|source|eval|export|alias|command|type|which|hash|\[|test)$/;

/** Gives the words of the commands that a hook is sure to start, up to the first uncertain one. */
function commandsOf({ command, handler }: Hook): string[][] {
  if (isJsonList(handler.args)) return [[command, ...handler.args.map(String)]];
  const commands = leadingCommands(command);
  const uncertain = commands.findIndex(
    ({ words, assigned }) => assigned.includes('PATH') || CHANGES_LOOKUP.test(words[0] ?? ''),
  );
  return commands.slice(0, uncertain < 0 ? undefined : uncertain).map(({ words }) => words);
}

/** Gives the script that a hook's first command starts, directly or through an interpreter. */
export function scriptOf(
  hook: Hook,
  projectDir: string,
): { path: string; isDirect: boolean } | undefined {
  const [words = []] = commandsOf(hook);
  const script = scriptIn(words, { home: homedir(), project: projectDir });
  return script && { path: resolve(projectDir, script.path), isDirect: script.isDirect };
}

function isExecutable(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** `variables` are those of the settings, which the host adds for its hooks. */
export function checkCommand(hook: Hook, cwd: string, variables: Environment): KnownProblem[] {
  const { command, handler } = hook;
  const script = scriptOf(hook, cwd);
  const { path = '', isDirect } = script ?? {};
  if (script && !existsSync(path)) return [problemOf('hook-script-missing', { path })];
  if (isDirect && !isExecutable(path))
    return [problemOf('hook-not-executable', { path, word: shellWord(path) })];
  if (!command || handler.shell === 'powershell' || process.platform === 'win32') return [];

  const env = { ...process.env, PATH: hookPath().join(delimiter), ...variables };
  /** Gives the first line of the shell's complaint, if it has one. */
  function complaintOf(shell: string, ...args: string[]): string | undefined {
    const { status, stderr } = spawnSync(shell, args, { cwd, env, timeout: 10_000 });
    return status ? oneLine(String(stderr).replace(/\.?\n.*/s, ''), 200) : undefined;
  }
  const shell = handler.shell === 'bash' ? 'bash' : '/bin/sh';
  const text = isDirect ? textAt(path) : '';
  const [, scriptShell] = /^#! *(?:\S*\/env +)?((?:\S*\/)?(?:ba)?sh)\s/.exec(text) ?? [];
  // With `-n` a shell checks the syntax and runs nothing. A script with `shopt` is left out,
  // because that command can change the grammar only when it runs.
  const cause =
    (!handler.args && complaintOf(shell, '-n', '-c', command)) ||
    (scriptShell && !text.includes('shopt') && complaintOf(scriptShell, '-n', path));
  if (cause) return [problemOf('hook-syntax-error', { cause })];

  const programs = commandsOf(hook).map((words) => words.find((word) => word !== 'exec') ?? '');
  return [...new Set(programs)]
    .filter((program) => /^\w[\w.+-]*$/.test(program))
    .filter((program) => complaintOf(shell, '-c', 'command -v "$0"', program) !== undefined)
    .map((program) => problemOf('hook-program-missing', { program }));
}

/**
 * Finds a time-out that was probably written in milliseconds, although the host counts in seconds.
 * 1800 and 3600 look like seconds, while 1500 and 30000 look like milliseconds.
 */
export function checkTimeout(timeout: Json | undefined): KnownProblem[] {
  if (typeof timeout !== 'number' || timeout < 1000) return [];
  if (timeout % 500 !== 0 && timeout <= 7200) return [];
  const minutes = Math.round(timeout / 60);
  const seconds = Math.ceil(timeout / 1000);
  return [problemOf('hook-timeout-in-ms', { timeout, minutes, seconds })];
}

export function checkHooks(project: ProjectDraft, { files, prepared }: Examination): Diagnosis[] {
  const variables = files.flatMap(({ value }) => Object.entries(objectOr(value.env)));
  const env = Object.fromEntries(variables.map(([name, value]) => [name, String(value)]));

  function problemsOf(hook: Hook, { value }: SettingsFile): KnownProblem[] {
    const { event, matcher, handler } = hook;
    const adopted = prepared.find(
      ({ entry }) =>
        entry.adopted && entry.event === event && entry.options.command === originalCommand(hook),
    );
    if (!prefixOf(hook))
      return [
        ...(adopted ? [problemOf('hook-runs-twice', adopted.entry)] : []),
        ...checkCommand(hook, project.dir, env),
        ...checkTimeout(handler.timeout),
        ...lintMatcher(event, matcher),
      ];
    // An adopted hook steps aside wherever Prebrief is, so without a working entry nothing runs it.
    const restore = `${project.cli} uninstall && ${project.cli} init --yes`;
    if (!adoptedEntryPath(value, hook)) return [problemOf('hook-entry-gone', { restore })];
    if (!adopted?.fault) return [];
    const { provider } = adopted.entry;
    const install = adopted.fault.problem.detail?.install;
    const fix = install ? `Run: ${install}` : undefined;
    return [problemOf('hook-provider-unusable', { provider, restore }, { fix })];
  }

  const findingsByHook = files.flatMap((file) =>
    plainHooks(file.value).map((hook) => {
      const name = oneLine(originalCommand(hook) || String(hook.handler.type), 60);
      const place = `${file.file}, ${hook.event} hook "${name}":`;
      return problemsOf(hook, file).map((problem) => asFinding(about(place, problem)));
    }),
  );
  const count = findingsByHook.length;
  return count > 0 ? orElse(findingsByHook.flat(), `${count} checked.`) : [];
}
