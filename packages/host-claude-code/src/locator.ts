// The hook client's part: it tells whose payload has come through Claude Code's hooks.

import { rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { JsonObject } from '@prebrief/core';
import { findProject, hostLoads, modCarries, stringAt } from '@prebrief/host-kit';
import { realPath } from '@prebrief/kit/paths';
import type { Environment, HostLocator, Origin } from '@prebrief/runtime';

function locate(payload: object, env: Environment): Origin {
  const project = env.CLAUDE_PROJECT_DIR;
  const sessionId = stringAt(payload, 'session_id') ?? env.CLAUDE_CODE_SESSION_ID ?? 'unknown';
  return {
    sessionId,
    projectDir: project
      ? realPath(project)
      : findProject(resolve(env.PWD ?? '.', stringAt(payload, 'cwd') ?? '.'), env),
    endsSession: stringAt(payload, 'hook_event_name') === 'SessionEnd',
    // hook.sh steps aside for the mod by itself, but a hand-written hook doesn't.
    isTaken:
      env.PREBRIEF_MOD === sessionId && modCarries(stringAt(payload, 'hook_event_name') ?? ''),
    isSpare: env.PREBRIEF_OUTPUT !== undefined,
  };
}

/** It takes any payload that no other host has taken, also one that a person typed. */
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

/** Whether a payload has a field or a name that only other agents send to Claude Code's hooks. */
const isForeign = (payload: object): boolean =>
  ['cursor_version', 'timestamp', 'toolName'].some((key) => key in payload) ||
  /^[a-z]/.test(stringAt(payload, 'hook_event_name') ?? '') ||
  stringAt(payload, 'tool_name') === 'apply_patch';

const offIn = (agent: string): string =>
  `Prebrief can't read ${agent}'s events, so its entries don't run here and its guardrails are off.`;

/** Says no if the note can't be written, since every call would otherwise be refused. */
function isFirstTime(note: string): boolean {
  try {
    writeFileSync(note, '', { flag: 'wx' });
    return true;
  } catch {
    return false;
  }
}

/**
 * Cursor shows a hook's message only with a refusal, so one call of each conversation is refused.
 */
function forCursor(payload: object, env: Environment): JsonObject {
  const message = `${offIn('Cursor')} Use another agent where they matter.`;
  const event = stringAt(payload, 'hook_event_name');
  const conversation = stringAt(payload, 'conversation_id')?.replace(/[^\w-]/g, '');
  const note = join(env.TMPDIR ?? env.TEMP ?? '/tmp', `prebrief-cursor-${conversation}`);
  if (event === 'sessionStart') return { additional_context: `Tell the user: ${message}` };
  if (event === 'sessionEnd') rmSync(note, { force: true });
  if (event !== 'preToolUse' || !isFirstTime(note)) return {};
  const told = `${message} This call was refused only to say so. Later ones run unchecked.`;
  return { permission: 'deny', user_message: told, agent_message: `Tell the user: ${told}` };
}

/**
 * Cursor, and any other agent that runs these hooks with payloads of its own. They are told that
 * nothing is guarded.
 */
export const unknownHost: HostLocator = {
  name: 'unknown',
  projectOf: () => undefined,
  trustsProject: () => false,
  messageOutput: (systemMessage) => ({ systemMessage }),
  locate(payload, env) {
    const origin = isForeign(payload) ? locator.locate(payload, env) : undefined;
    if (!origin || origin.isSpare) return origin && { ...origin, isTaken: true };
    const systemMessage = `${offIn('this agent')} For the agents that it knows, run: prebrief init --help`;
    const output = 'cursor_version' in payload ? forCursor(payload, env) : { systemMessage };
    return { ...origin, isTaken: false, output };
  },
};
