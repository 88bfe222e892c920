// From a payload of Claude Code's to the event that providers hear.

import { existsSync } from 'node:fs';
import type { AnyEvent, JsonObject } from '@prebrief/core';
import {
  type Decoded,
  defined,
  type Environment,
  type Host,
  isEventName,
  isJsonObject,
  joinLines,
  objectOr,
} from '@prebrief/runtime';
import { MONITOR, SUBAGENT_TOOLS, toolCallOf } from './tools.js';
import { objectsIn, textOf } from './values.js';

/**
 * The host takes one image inline, in place of a Bash call's output, which then travels as a block.
 */
const inlineImageFor =
  ({ hook_event_name, tool_name, tool_response: response }: JsonObject): Decoded['inlineImage'] =>
  ({ mediaType, data }, hostOutput, save) => {
    const isTaken = 'updatedToolOutput' in objectOr(hostOutput.hookSpecificOutput);
    if (
      isTaken ||
      hook_event_name !== 'PostToolUse' ||
      tool_name !== 'Bash' ||
      !isJsonObject(response)
    )
      return;
    // These results say more than their output does.
    if (response.isImage || response.interrupted || response.backgroundTaskId) return;

    const content = joinLines(textOf(response.stdout), textOf(response.stderr));
    const reference =
      content && (textOf(response.persistedOutputPath) ?? save('output', 'txt', content));
    const block = {
      type: 'command_output',
      label: 'Output of the command',
      source: 'Bash',
      content,
      reference,
    };
    const stdout = `data:${mediaType};base64,${Buffer.from(data, 'base64').toString('base64')}`;
    const updatedToolOutput = { stdout, stderr: '', interrupted: false, isImage: true };
    return {
      text: '[Image: shown as the result of this Bash call.]',
      blocks: content ? [{ ...block, priority: 'high' }] : [],
      hostOutput: { hookSpecificOutput: { updatedToolOutput } },
    };
  };

/** How much context may be added to a subagent's task. */
const TASK_CHARACTERS = 200_000;
/** How a prompt that no person wrote begins, for the payloads that don't give their `source`. */
const MACHINE_PROMPT =
  /^\s*(Another Claude session sent a message[^\n]*\s*)?<((task-notification|teammate-message|cross-session-message|agent-message)[\s>]|channel source=)/;
const MACHINE_SOURCES = ['system', 'poll_event'];

/** Older hosts don't say whether a person is there, but name their interactive entry point. */
export const isAttended = (env: Environment): boolean =>
  env.CLAUDE_CODE_SESSION_ATTENDED
    ? env.CLAUDE_CODE_SESSION_ATTENDED === '1'
    : env.CLAUDE_CODE_ENTRYPOINT === 'cli';

/** Gives the event that a payload stands for, if providers hear it. A missing field is empty. */
function eventOf(payload: JsonObject, cwd: string, attended: boolean): AnyEvent | undefined {
  const text = (key: string): string => textOf(payload[key]) ?? '';
  const agent = text('agent_id')
    ? { id: text('agent_id'), type: textOf(payload.agent_type) }
    : undefined;
  const planning = payload.permission_mode === 'plan' || undefined;
  const common = { sessionId: text('session_id'), agent, attended, planning, raw: payload };
  const name = payload.hook_event_name;
  if (!isEventName(name)) return undefined;
  switch (name) {
    case 'SessionStart':
      return { ...common, name, source: text('source') || 'startup' };
    case 'UserPromptSubmit': {
      const source = text('source');
      const automated =
        MACHINE_SOURCES.includes(source) ||
        (source !== 'user' && MACHINE_PROMPT.test(text('prompt')));
      return { ...common, name, automated, prompt: automated ? '' : text('prompt') };
    }
    case 'PreToolUse': {
      const tool = toolCallOf(payload, cwd);
      const command = tool.name === MONITOR ? textOf(tool.input.command) : undefined;
      return {
        ...common,
        name,
        tool: command === undefined ? tool : { ...tool, kind: 'command', command },
      };
    }
    case 'PostToolUse':
    case 'PostToolBatch': {
      const calls = objectsIn(payload.tool_calls ?? [payload]);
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
    case 'SubagentStart':
      return { ...common, name, prompt: '', agentType: text('agent_type') };
    case 'PermissionDenied':
    case 'PermissionRequest':
    case 'PreSkillShellCommand':
      return { ...common, name, details: payload, tool: toolCallOf(payload, cwd) };
    default:
      return { ...common, name, details: payload };
  }
}

/** Gives a skill's inline command or a Monitor's command as a Bash call, so that guards see it. */
function disguiseOf(event: AnyEvent, cwd: string): AnyEvent | undefined {
  if (event.name === 'PreSkillShellCommand') {
    const { details: _, ...call } = event;
    return { ...call, name: 'PreToolUse', raw: { ...event.raw, hook_event_name: 'PreToolUse' } };
  }
  // The host does this itself for a plain hook whose matcher takes Bash and not Monitor.
  if (event.name !== 'PreToolUse' || event.tool.name !== MONITOR || event.tool.kind !== 'command')
    return undefined;
  const { command, description } = event.tool.input;
  const raw = { ...event.raw, tool_name: 'Bash', tool_input: defined({ command, description }) };
  return { ...event, raw, tool: toolCallOf(raw, cwd) };
}

/**
 * The host's own SubagentStart has no task, so ours comes from the call that starts the subagent.
 */
function subagentOf(
  event: AnyEvent,
  rewritten?: JsonObject,
): ReturnType<NonNullable<Decoded['subagent']>> {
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
      isNative: event.name === 'SubagentStart',
      disguised: disguiseOf(event, cwd),
      subagent: (input) => subagentOf(event, input),
      inlineImage: inlineImageFor(payload),
    }
  );
};
