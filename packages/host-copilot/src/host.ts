import type { JsonObject } from '@prebrief/core';
import {
  type Answer,
  isPipedOrPrompted,
  patchCalls,
  type Reading,
  renamedCall,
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
  'PostToolUseFailure',
  'SubagentStop',
  'Stop',
  'PreCompact',
  'SessionEnd',
] as const;

const FILE = {
  path: 'file_path',
  old_str: 'old_string',
  new_str: 'new_string',
  file_text: 'content',
};
const ARGUMENTS: Record<string, Record<string, string>> = {
  Read: FILE,
  Edit: FILE,
  Write: FILE,
  Agent: { agent_type: 'subagent_type' },
};
/** Some models have one tool for files, which arrives as `Edit` whatever it is told to do. */
const EDITOR_COMMANDS: Record<string, string> = { view: 'Read', create: 'Write' };

/** An MCP server's tool is named `server-tool`, and either part may have dashes of its own. */
function mcpName(own: string, names: readonly string[]): string {
  const splits = [...own.matchAll(/-/g)].map(({ index }) => [
    own.slice(0, index),
    own.slice(index + 1),
  ]);
  const known = (parts: string[]): number => parts.filter((part) => names.includes(part)).length;
  const best = splits.sort((a, b) => known(a) - known(b)).at(-1);
  return best ? `mcp__${best.join('__')}` : own;
}

function callOf(
  { tool_name, tool_input }: JsonObject,
  names: readonly string[],
): Pick<Reading, 'calls' | 'restore'> {
  const name = textOf(tool_name) ?? '';
  const input = objectOr(tool_input);
  if (name === 'Edit' && input.path === undefined)
    return { calls: patchCalls(textOf(tool_input) ?? Object.values(input).join('\n')) };
  if (name === 'Bash' && (input.mode === 'async' || input.detach))
    return renamedCall(name, { ...input, run_in_background: true });
  const tool = (name === 'Edit' && EDITOR_COMMANDS[String(input.command)]) || mcpName(name, names);
  return renamedCall(tool, input, ARGUMENTS[tool]);
}

function read(payload: JsonObject, names: readonly string[]): Reading | undefined {
  const event = textOf(payload.hook_event_name) ?? '';
  const parent = textOf(payload.parent_agent_id);
  // A subagent's start comes in another format, and is heard with the call that starts it.
  if ('agentName' in payload) return undefined;
  // A subagent also sends the events of a session of its own, which are not the user's.
  if (parent && /^(UserPromptSubmit|Stop|SessionStart|SessionEnd)$/.test(event)) return undefined;
  if (event === 'SessionStart')
    return { event, fields: { source: payload.source === 'resume' ? 'resume' : 'startup' } };
  if (event === 'SessionEnd')
    return {
      event,
      fields: { reason: payload.reason === 'user_exit' ? 'prompt_input_exit' : 'other' },
    };
  const fields = defined({ session_id: parent });
  if (!event.includes('ToolUse') && !('tool_name' in payload)) return { event, fields };
  const call = callOf(payload, names);
  const response = textOf(objectOr(payload.tool_result).text_result_for_llm);
  const exitCode = Number(/completed with exit code (\d+)>\s*$/.exec(response ?? '')?.[1]);
  if (payload.tool_name === 'Bash' && exitCode > 0)
    return { event: 'PostToolUseFailure', fields: { ...fields, error: response }, ...call };
  // A shell that is used again may be in any folder, and have any variables.
  const isNewShell = objectOr(payload.tool_input).shellId === undefined;
  return { event, fields, response, succeeded: isNewShell && exitCode === 0, ...call };
}

function rulingOf({ decision, reason, input }: Answer, event: string): JsonObject {
  if (event === 'PreToolUse')
    return { permissionDecision: decision, permissionDecisionReason: reason, modifiedArgs: input };
  if (event === 'PermissionRequest')
    return decision === 'ask' ? {} : { behavior: decision, message: reason };
  return decision === 'deny' ? { decision: 'block', reason } : {};
}

function write(answer: Answer, event: string): JsonObject {
  const { context, user } = answer;
  const output = defined({ additionalContext: context, ...rulingOf(answer, event) });
  if (!user) return output;
  // What the user is told is a line of its own, before the output.
  return { stdout: `${JSON.stringify(locator.messageOutput(user))}\n${JSON.stringify(output)}\n` };
}

/** Copilot CLI looks for instructions when it views a file, and not when it edits or prints one. */
const ON_READ = { loadsOn: ['read'] } as const;

export const host: Host = translatedHost({
  locator,
  title: 'Copilot CLI',
  agentName: 'Copilot',
  can: {
    contextSize: 10_000,
    ask: true,
    batches: false,
    events: [...EVENTS, 'PostToolBatch', 'SubagentStart'],
    tools: [
      'Bash',
      'Read',
      'Edit',
      'Write',
      'Grep',
      'Glob',
      'WebFetch',
      'WebSearch',
      'AskUserQuestion',
      'TodoWrite',
      'Agent',
      'Task',
    ],
  },
  compactsSilently: true,
  isHeadless: isPipedOrPrompted,
  instructions: () => [
    ...['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'].map((path) => ({
      ...ON_READ,
      path,
      followsImports: true,
    })),
    ...['.github/copilot-instructions.md', '.github/instructions', '.claude/rules'].map((path) => ({
      ...ON_READ,
      path,
    })),
  ],
  permit,
  read,
  write,
});
