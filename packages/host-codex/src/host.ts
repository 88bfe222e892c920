import type { JsonObject } from '@prebrief/core';
import {
  type Answer,
  patchCalls,
  type Reading,
  renamedCall,
  specificOutput,
  textOf,
  translatedHost,
} from '@prebrief/host-kit';
import { defined, type Host, objectOr } from '@prebrief/runtime';
import { locator } from './locator.js';
import { permit } from './permit.js';

export const EVENTS = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'SubagentStart',
  'SubagentStop',
  'Stop',
  'SessionEnd',
] as const;

/** In the name of an MCP server or its tool, Codex writes `_` for `-`. */
const withDashes = (tool: string, names: readonly string[]): string =>
  tool.startsWith('mcp__')
    ? tool
        .split('__')
        .map((part) => names.find((name) => name.replaceAll('-', '_') === part) ?? part)
        .join('__')
    : tool;

function read(payload: JsonObject, names: readonly string[]): Reading | undefined {
  const event = textOf(payload.hook_event_name) ?? '';
  // A subagent's task is no prompt of the user's.
  if (event === 'UserPromptSubmit' && payload.agent_id) return undefined;
  if (!event.endsWith('ToolUse')) return { event };
  const name = withDashes(textOf(payload.tool_name) ?? '', names);
  const input = objectOr(payload.tool_input);
  const call =
    name === 'apply_patch'
      ? { calls: patchCalls(textOf(input.command) ?? '') }
      : renamedCall(name, input);
  // Codex doesn't give a command's exit code, so no command is known to have succeeded.
  return { event, ...call, response: payload.tool_response };
}

/** A key that Codex doesn't take on an event voids the whole output, also a deny. */
function write(
  { context, user, decision, reason, input, halt }: Answer,
  event: string,
): JsonObject {
  const isDenied = decision === 'deny';
  if (event !== 'PreToolUse')
    return defined({
      systemMessage: user,
      ...(isDenied && { decision: 'block', reason }),
      ...(halt && { continue: false, stopReason: halt }),
      hookSpecificOutput: specificOutput(event, { additionalContext: context }),
    });
  // It takes `allow` only with a new input, and still asks for approval as it would have.
  const ruling = isDenied
    ? { permissionDecision: 'deny', permissionDecisionReason: reason }
    : input && { permissionDecision: 'allow', updatedInput: input };
  const hookSpecificOutput = specificOutput(event, { additionalContext: context, ...ruling });
  return defined({ systemMessage: user, hookSpecificOutput });
}

export const host: Host = translatedHost({
  locator,
  title: 'Codex',
  agentName: 'Codex',
  can: {
    contextSize: 10_000,
    sizeOf: (text) => Buffer.byteLength(text),
    ask: false,
    batches: false,
    events: [...EVENTS, 'PostToolBatch'],
    tools: ['Bash', 'Edit', 'Write'],
  },
  // The server that sessions share has no terminal, and people use it.
  isHeadless: ({ args }) => args.some((arg) => ['exec', 'e', 'review', 'mcp-server'].includes(arg)),
  instructions: () => [{ path: 'AGENTS.md', loadsOn: [] }],
  permit,
  read,
  write,
});
