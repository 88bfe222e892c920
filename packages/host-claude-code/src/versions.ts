import type { Environment } from '@prebrief/runtime';

export const OLDEST_TESTED = '2.1.150';
export const FIRST_WITH_MODS = '2.1.287';
const FIRST_WITH_STOP_CONTEXT = '2.1.163';

/** `localeCompare` could compare the numbers too, but its first call takes 5 ms. */
const sortable = (version: string): string =>
  version.replace(/\d+/g, (digits) => digits.padStart(10, '0'));

export const isOlder = (version: string, than: string): boolean =>
  sortable(version) < sortable(than);

/** The host's version, as it tells the processes that it starts. */
export const hostVersionOf = (env: Environment): string | undefined =>
  /^claude-code[_/](\d+)[-.](\d+)[-.](\d+)/
    .exec(env.AI_AGENT ?? '')
    ?.slice(1)
    .join('.');

export function takesContextAtStop(env: Environment): boolean {
  const version = hostVersionOf(env);
  return version
    ? !isOlder(version, FIRST_WITH_STOP_CONTEXT)
    : !env.CLAUDE_CODE_ENTRYPOINT || Boolean(env.CLAUDE_PID);
}
