import { join } from 'node:path';
import {
  markedOwner,
  stringAt,
  type TranslatedLocator,
  translatedLocator,
  valueAt,
} from '@prebrief/host-kit';
import { isInside, realPath } from '@prebrief/kit/paths';
import type { Environment, Owner } from '@prebrief/runtime';

export const homeOf = (env: Environment): string =>
  env.COPILOT_HOME || join(env.HOME ?? '/', '.copilot');

function ownerOf(env: Environment): Owner | undefined {
  if (
    !env.COPILOT_CLI ||
    !env.COPILOT_PROJECT_DIR ||
    env.COPILOT_PROJECT_DIR !== env.CLAUDE_PROJECT_DIR
  )
    return undefined;
  if (env.PREBRIEF_HOST) return markedOwner('copilot', env);
  // This hook was written for Claude Code. It is a project's, or else a plugin's and so the user's.
  return env.COPILOT_HOOK_DIR || env.CLAUDE_PLUGIN_ROOT ? 'user' : 'project';
}

function isTrusted(dir: string, env: Environment): boolean {
  const folders = valueAt(join(homeOf(env), 'config.json'), 'trustedFolders');
  return (
    Array.isArray(folders) && folders.some((folder) => isInside(realPath(String(folder)), dir))
  );
}

export const locator: TranslatedLocator = translatedLocator({
  name: 'copilot',
  file: '.github/hooks/prebrief.json',
  ownerOf,
  startVariable: 'COPILOT_PROJECT_DIR',
  isTrusted,
  // Copilot CLI ignores `systemMessage`.
  messageOutput: (message) => ({ type: 'progress', message }),
  sessionOf(payload) {
    // Claude Code, started from inside Copilot CLI, has its variables too.
    if ('transcript_path' in payload && !('timestamp' in payload)) return undefined;
    // A subagent's `session_id` is its own id.
    return (
      stringAt(payload, 'parent_agent_id') ??
      stringAt(payload, 'session_id') ??
      stringAt(payload, 'sessionId') ??
      'unknown'
    );
  },
});
