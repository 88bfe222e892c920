// The hook client's part of a translated host, which is one whose events are translated into Claude
// Code's. It may import almost nothing.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { ancestors, realPath } from '@prebrief/kit/paths';
import type { Environment, HostLocator, Owner } from '@prebrief/runtime';
import { findProject, stringAt } from '../project.js';

/** What sets one host's way of starting its hooks apart. */
interface Locating {
  name: string;
  /** Where a project has its wiring. */
  file: string;
  /** The variable that names the folder in which the session was started. Default: `PWD`. */
  startVariable?: string;
  /** Whether the user has told the host, for good, to trust this folder. */
  isTrusted(dir: string, env: Environment): boolean;
  /** Whose wiring started this hook. Nothing under another host. Default: as its line is marked. */
  ownerOf?(env: Environment): Owner | undefined;
  /** Default: a `systemMessage`. */
  messageOutput?(message: string): JsonObject;
  /** Nothing for another host's payload. Default: its `session_id`. */
  sessionOf?(payload: object): string | undefined;
}

export type TranslatedLocator = HostLocator & Required<Locating>;

/** The value of `PREBRIEF_HOST` in a hook line. */
export const markOf = (name: string, owner: Owner): string =>
  owner === 'user' ? `${name}:user` : name;

export const markedOwner = (name: string, env: Environment): Owner | undefined =>
  (['project', 'user'] as const).find((owner) => env.PREBRIEF_HOST === markOf(name, owner));

/**
 * Gives the nearest folder above the start that has both this host's hooks and settings. A package
 * in between, with an install or settings of its own, is not the project.
 */
function projectDirOf({ file, startVariable }: TranslatedLocator, env: Environment): string {
  const start = realPath(env[startVariable] ?? env.PWD ?? '.');
  const home = realPath(env.HOME ?? '/');
  for (const dir of ancestors(start)) {
    if (dir === home) break;
    if (existsSync(join(dir, file)) && existsSync(join(dir, '.claude/settings.json'))) return dir;
    if (existsSync(join(dir, '.git'))) break;
  }
  return findProject(start, env);
}

/** A host runs a project's own hooks only once it trusts the project. */
export const trustsProject = (host: TranslatedLocator, dir: string, env: Environment): boolean =>
  host.ownerOf(env) === 'project' || host.isTrusted(dir, env);

export function translatedLocator(locating: Locating): TranslatedLocator {
  const host: TranslatedLocator = {
    startVariable: 'PWD',
    ownerOf: (env) => markedOwner(host.name, env),
    messageOutput: (systemMessage) => ({ systemMessage }),
    sessionOf: (payload) => stringAt(payload, 'session_id') ?? 'unknown',
    ...locating,
    locate(payload, env) {
      const sessionId = host.ownerOf(env) && host.sessionOf(payload);
      if (!sessionId) return undefined;
      return {
        sessionId,
        projectDir: projectDirOf(host, env),
        endsSession: stringAt(payload, 'hook_event_name') === 'SessionEnd',
        // One output carries all, so the spare hooks of Claude Code's wiring have nothing to do.
        isTaken: env.PREBRIEF_OUTPUT !== undefined,
      };
    },
    projectOf: (env) => host.ownerOf(env) && projectDirOf(host, env),
    trustsProject: (env) => trustsProject(host, projectDirOf(host, env), env),
  };
  return host;
}
