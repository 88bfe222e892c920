// The process of a running host, and its command line. The hook client reads these too.

import { readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { isAlive } from '@prebrief/kit/process';
import type { Environment } from '@prebrief/runtime';
import { textAt } from './files.js';

/** Gives the id of the running Claude Code, which tells it to its hooks. */
export const hostPidOf = (env: Environment): number | undefined =>
  /^[1-9]\d*$/.test(env.CLAUDE_PID ?? '') ? Number(env.CLAUDE_PID) : undefined;

/** Gives one column of `ps` for a process, or an empty text if `ps` can't say. */
function askPs(pid: number, column: string): string {
  // Only systems without /proc need this module, which is slow to load.
  const { spawnSync }: typeof import('node:child_process') = require('node:child_process');
  return String(spawnSync('/bin/ps', ['-ww', '-o', `${column}=`, '-p', `${pid}`]).stdout ?? '');
}

/** `ps` joins arguments with spaces. So an argument is a word, or JSON up to its likely end. */
const ARGUMENT = /(?:--[\w-]+=)?\{.*?\}(?=\s+-|\s+[^\s,\]}][^}]*$|\s*$)|\S+/gs;

export function argumentsOf(pid: number | undefined): string[] {
  if (!pid) return [];
  if (process.platform === 'linux') return textAt(`/proc/${pid}/cmdline`).split('\0');
  return askPs(pid, 'args').match(ARGUMENT) ?? [];
}

/**
 * Gives the last value of a flag on the command line of the running Claude Code. Node's `parseArgs`
 * won't do, because it stops at an unknown flag's value such as "- be well-mannered".
 */
export function hostFlag(env: Environment, flag: string): string | undefined {
  const args = argumentsOf(hostPidOf(env));
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const index = flags.findLastIndex((arg) => arg === flag || arg.startsWith(`${flag}=`));
  return flags[index] === flag ? (flags[index + 1] ?? '') : flags[index]?.slice(flag.length + 1);
}

/** Gives all the values of a flag that takes several, such as `--deny a "b(c d)",e`. */
export function flagValues(args: readonly string[], ...flags: string[]): string[] {
  let isAfterFlag = false;
  return args.flatMap((arg) => {
    const [name = ''] = arg.split('=');
    if (arg.startsWith('-')) isAfterFlag = flags.includes(name);
    const values = arg.startsWith('-') ? arg.slice(name.length + 1) : arg;
    return isAfterFlag ? (values.match(/[^\s,(]+(?:\([^)]*\))?/g) ?? []) : [];
  });
}

/**
 * Tells whether Claude Code loads a scope's settings. It can be told not to, as for someone else's
 * checkout, and then that checkout must not run code through Prebrief either.
 */
export function hostLoads(env: Environment): (scope: string) => boolean {
  const sources = hostFlag(env, '--setting-sources')?.split(',');
  return (scope) => sources?.some((source) => source.trim() === scope) ?? true;
}

export interface HostProcess {
  pid: number;
  args: string[];
  /** Its input is a terminal. */
  hasTerminal: boolean;
}

/** Gives the host that is, or has started, the process with this id. */
export type HostFinder = (pid: string | number | undefined) => HostProcess | undefined;

/** How many shells and version managers may stand between a host and its hook. */
const MAX_WRAPPERS = 6;

function parentOf(pid: number): number {
  if (process.platform !== 'linux') return Number(askPs(pid, 'ppid'));
  return Number(/^PPid:\s*(\d+)/m.exec(textAt(`/proc/${pid}/status`))?.[1]);
}

function hasTerminal(pid: number): boolean {
  if (process.platform !== 'linux') return /^\s*[^\s?]/.test(askPs(pid, 'tty'));
  try {
    return /^\/dev\/(pts|tty)/.test(readlinkSync(`/proc/${pid}/fd/0`));
  } catch {
    return false;
  }
}

/** Whether the program, or the script that Node runs, is named for the host. */
function runs(name: string, args: readonly string[]): boolean {
  const [path = '', script = ''] = args.filter((arg) => !arg.startsWith('-'));
  const program = basename(path);
  return program.startsWith(name) || (program.startsWith('node') && script.includes(name));
}

/**
 * Makes a finder for a host that doesn't tell its hooks its id. A host that was found is remembered
 * for as long as it lives.
 */
export function hostFinder(name: string): HostFinder {
  const known = new Map<number, HostProcess>();
  return (start) => {
    for (const pid of known.keys()) if (!isAlive(pid)) known.delete(pid);
    let pid = Number(start);
    for (let step = 0; !known.has(pid) && pid > 0 && step < MAX_WRAPPERS; step++) {
      const args = argumentsOf(pid);
      if (runs(name, args)) known.set(pid, { pid, args, hasTerminal: hasTerminal(pid) });
      else pid = parentOf(pid);
    }
    return known.get(pid);
  };
}

/** Whether a host has no terminal, or was given its prompt with `-p`. */
export const isPipedOrPrompted = ({ args, hasTerminal }: HostProcess): boolean =>
  !hasTerminal || args.some((arg) => /^(-p|--prompt)(=|$)/.test(arg));
