import type { Environment } from '@prebrief/runtime';

export const OLDEST_TESTED = '2.1.150';
export const FIRST_WITH_MODS = '2.1.287';
const FIRST_WITH_STOP_CONTEXT = '2.1.163';

export const isOlder = (version: string, than: string): boolean =>
  version.localeCompare(than, 'en', { numeric: true }) < 0;

/** The host's version, as it tells the processes that it starts. */
export const hostVersionOf = (env: Environment): string | undefined =>
  /^claude-code[_/](\d+)[-.](\d+)[-.](\d+)/
    .exec(env.AI_AGENT ?? '')
    ?.slice(1)
    .join('.');

export function takesContextAtStop(env: Environment): boolean {
  const version = hostVersionOf(env);
  return version ? !isOlder(version, FIRST_WITH_STOP_CONTEXT) : !env.CLAUDE_CODE_ENTRYPOINT || Boolean(env.CLAUDE_PID);
}

/** Older hosts don't say whether a person is there, but name their interactive entry point. */
export const isAttended = (env: Environment): boolean =>
  env.CLAUDE_CODE_SESSION_ATTENDED ? env.CLAUDE_CODE_SESSION_ATTENDED === '1' : env.CLAUDE_CODE_ENTRYPOINT === 'cli';

export const hostPidOf = (env: Environment): number | undefined =>
  /^[1-9]\d*$/.test(env.CLAUDE_PID ?? '') ? Number(env.CLAUDE_PID) : undefined;
