import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { realPath } from '@prebrief/kit/paths';
import type { Environment, HostLocator, Origin } from '@prebrief/runtime';
import { modCarries } from './mod/events.js';
import { hostLoads } from './setting-sources.js';

/** The nearest folder with project settings or Prebrief installed, not above the repository's root; else that root; else `start`. */
export function findProject(start: string, env: Environment): string {
  const home = realPath(env.HOME ?? env.USERPROFILE ?? '/');
  for (let dir = realPath(start); dir !== home && dirname(dir) !== dir; dir = dirname(dir)) {
    const marks = ['.claude/settings.json', '.claude/settings.local.json', 'node_modules/.bin/prebrief', '.git'];
    if (marks.some((mark) => existsSync(join(dir, mark)))) return dir;
  }
  return realPath(start);
}

export function stringAt(payload: object, key: string): string | undefined {
  const value: unknown = Reflect.get(payload, key);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

function locate(payload: object, env: Environment): Origin {
  const project = env.CLAUDE_PROJECT_DIR;
  const sessionId = stringAt(payload, 'session_id') ?? env.CLAUDE_CODE_SESSION_ID ?? 'unknown';
  return {
    sessionId,
    projectDir: project ? realPath(project) : findProject(stringAt(payload, 'cwd') ?? process.cwd(), env),
    endsSession: stringAt(payload, 'hook_event_name') === 'SessionEnd',
    // The generated hook checks this itself; a hand-written one doesn't.
    isTaken: env.PREBRIEF_MOD === sessionId && modCarries(stringAt(payload, 'hook_event_name') ?? ''),
    isSpare: env.PREBRIEF_OUTPUT !== undefined,
  };
}

/** It takes any payload for its own, also one that a person typed. */
export const locator: HostLocator = {
  name: 'claude-code',
  locate,
  projectOf: (env) => env.CLAUDE_PROJECT_DIR,
  trustsProject: (env) => hostLoads(env)('project'),
  messageOutput: (systemMessage) => ({ systemMessage }),
  mod: {
    envOf: (hostPid) => ({ CLAUDE_PID: String(hostPid) }),
    locate: (request, env) => locate({ session_id: stringAt(request, 'session') }, env),
  },
};
