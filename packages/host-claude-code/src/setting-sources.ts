import { readFileSync } from 'node:fs';
import type { Environment } from '@prebrief/runtime';
import { hostPidOf } from './versions.js';

/** The scopes that a command line tells the host to load, or nothing if it loads all. */
function sourcesIn(args: readonly string[]): string[] | undefined {
  const flags = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  const index = flags.findLastIndex((arg) => /^--setting-sources(=|$)/.test(arg));
  if (index < 0) return undefined;
  return (flags[index]?.split('=')[1] ?? flags[index + 1] ?? '').split(',').map((source) => source.trim());
}

function argumentsOf(pid: number): string[] {
  try {
    if (process.platform === 'linux') return readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    const { execFileSync }: typeof import('node:child_process') = require('node:child_process');
    return execFileSync('/bin/ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' })
      .trim()
      .split(' ');
  } catch {
    return [];
  }
}

/**
 * Whether the host loads a scope's settings. It can be told not to, as for someone else's checkout, and then that
 * checkout must not run code through Prebrief either. Only the host's command line says so.
 */
export function hostLoads(env: Environment): (scope: string) => boolean {
  const pid = hostPidOf(env);
  const sources = pid ? sourcesIn(argumentsOf(pid)) : undefined;
  return (scope) => sources?.includes(scope) ?? true;
}
