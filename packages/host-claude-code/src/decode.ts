import { existsSync } from 'node:fs';
import type { JsonObject, ProviderEvent } from '@prebrief/core';
import { type Decoded, type Host, isJsonList, isJsonObject } from '@prebrief/runtime';
import { inlineImageFor } from './inline-image.js';
import { SUBAGENT_TOOLS, textOf, toolCallOf } from './tools.js';
import { isAttended } from './versions.js';

const TASK_CHARACTERS = 200_000;
const MACHINE_PROMPT =
  /^\s*(Another Claude session sent a message[^\n]*\s*)?<((task-notification|teammate-message|cross-session-message|agent-message)[\s>]|channel source=)/;
const MACHINE_SOURCES = ['system', 'poll_event'];

/** The event that a hook payload stands for; nothing for one that providers don't hear. A missing field is empty. */
function eventOf(payload: JsonObject, cwd: string, attended: boolean): ProviderEvent | undefined {
  const text = (key: string): string => textOf(payload[key]) ?? '';
  const agent = text('agent_id') ? { id: text('agent_id'), type: textOf(payload.agent_type) } : undefined;
  const planning = payload.permission_mode === 'plan' || undefined;
  const common = { sessionId: text('session_id'), agent, attended, planning, raw: payload };
  const name = payload.hook_event_name;
  switch (name) {
    case 'SessionStart':
      return { ...common, name, source: text('source') || 'startup' };
    case 'UserPromptSubmit': {
      const source = text('source');
      const automated = MACHINE_SOURCES.includes(source) || (source !== 'user' && MACHINE_PROMPT.test(text('prompt')));
      return { ...common, name, automated, prompt: automated ? '' : text('prompt') };
    }
    case 'PreToolUse':
      return { ...common, name, tool: toolCallOf(payload, cwd) };
    case 'PostToolUse':
    case 'PostToolBatch': {
      const calls = isJsonList(payload.tool_calls) ? payload.tool_calls.filter(isJsonObject) : [payload];
      const tools = calls.map((call) => toolCallOf(call, cwd));
      const tool = tools.at(-1);
      return tool && { ...common, name: 'PostToolUse', tool, tools };
    }
    case 'PostToolUseFailure':
      return { ...common, name, tool: toolCallOf(payload, cwd), error: text('error') };
    case 'Stop':
    case 'SubagentStop':
      return { ...common, name, continued: payload.stop_hook_active === true };
    case 'SessionEnd':
      return { ...common, name, reason: text('reason') || 'other' };
    default:
      return undefined;
  }
}

/** The host's own SubagentStart has no task prompt, so ours is taken from the call that starts the subagent. */
function subagentOf(event: ProviderEvent, rewritten?: JsonObject): ReturnType<NonNullable<Decoded['subagent']>> {
  if (event.name !== 'PreToolUse' || !SUBAGENT_TOOLS.includes(event.tool.name)) return undefined;
  const { tool, ...common } = event;
  const input = rewritten ?? tool.input;
  const { prompt } = input;
  if (typeof prompt !== 'string') return undefined;
  const agentType = textOf(input.subagent_type) ?? 'general-purpose';
  const raw = { ...event.raw, hook_event_name: 'SubagentStart', agent_type: agentType, prompt };
  return {
    event: { ...common, name: 'SubagentStart', prompt, agentType, raw },
    room: TASK_CHARACTERS,
    inputWith: (context) => ({ ...input, prompt: `${prompt}\n\n${context}` }),
  };
}

export const decode: Host['decode'] = (payload, env, projectDir) => {
  const named = textOf(payload.cwd);
  const cwd = named && existsSync(named) ? named : projectDir;
  const event = eventOf(payload, cwd, isAttended(env));
  return (
    event && {
      event,
      cwd,
      isBatch: payload.hook_event_name === 'PostToolBatch',
      subagent: (input) => subagentOf(event, input),
      inlineImage: inlineImageFor(payload),
    }
  );
};
