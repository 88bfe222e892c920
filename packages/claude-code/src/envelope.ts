// What the command door needs to know of the host. It runs on every event, so it imports almost nothing.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

export { hostLoads } from './setting-sources.js';

type Environment = Readonly<Record<string, string | undefined>>;

export const isDisabled = ({ PREBRIEF_DISABLE = '' }: Environment): boolean => !['', '0'].includes(PREBRIEF_DISABLE);

export function realPath(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return resolve(path);
  }
}

/** The nearest folder with project settings or Prebrief installed, not above the repository's root; else that root; else `start`. */
export function findProject(start: string, env: Environment): string {
  const home = realPath(env.HOME ?? env.USERPROFILE ?? '/');
  for (let dir = realPath(start); dir !== home && dirname(dir) !== dir; dir = dirname(dir)) {
    const marks = ['.claude/settings.json', '.claude/settings.local.json', 'node_modules/.bin/prebrief', '.git'];
    if (marks.some((mark) => existsSync(join(dir, mark)))) return dir;
  }
  return realPath(start);
}

function stringAt(payload: object, key: string): string | undefined {
  const value: unknown = Reflect.get(payload, key);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Which session process a payload belongs to. */
export function envelopeOf(
  payload: object,
  env: Environment,
): { sessionId: string; projectDir: string; ends: boolean } {
  const project = env.CLAUDE_PROJECT_DIR;
  return {
    sessionId: stringAt(payload, 'session_id') ?? env.CLAUDE_CODE_SESSION_ID ?? 'unknown',
    projectDir: project ? realPath(project) : findProject(stringAt(payload, 'cwd') ?? process.cwd(), env),
    ends: stringAt(payload, 'hook_event_name') === 'SessionEnd',
  };
}

/** Whether the mod handles this session's events. The generated hook checks this itself; a hand-written one doesn't. */
export const isClaimedByMod = (sessionId: string, env: Environment): boolean => env.PREBRIEF_MOD === sessionId;

/** The fields that say what event an oversized payload was. They come before the large ones. */
export function salvage(head: string): Record<string, string> {
  const fields = head.matchAll(/"(session_id|cwd|hook_event_name|tool_name|agent_id)"\s*:\s*("(?:[^"\\]|\\.)*")/g);
  return Object.fromEntries([...fields].reverse().map(([, key, value = '""']) => [key, String(JSON.parse(value))]));
}

/** Hook output that tells the user something and changes nothing. */
export const messageOutput = (message: string): string => JSON.stringify({ systemMessage: `Prebrief: ${message}` });
