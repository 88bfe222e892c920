import { HOOK_EVENTS, type HookEventName, type JsonObject } from '@prebrief/core';
import type { Sample } from '@prebrief/runtime';

function callsOf({
  edits,
  command = '',
  tool,
}: Sample): { call: JsonObject; response: JsonObject }[] {
  const made = edits?.map(({ file, removed, added }) => ({
    name: removed === undefined ? 'Write' : 'Edit',
    input: {
      file_path: file,
      ...(removed === undefined ? { content: added } : { old_string: removed, new_string: added }),
    },
    response: { filePath: file },
  })) ?? [
    { name: 'Bash', input: { command }, response: { stdout: '', stderr: '', interrupted: false } },
  ];
  return made.map(({ name, input, response }, index) => ({
    call: { tool_name: tool ?? name, tool_input: input, tool_use_id: `preview-${index}` },
    response,
  }));
}

export function samplePayloads(event: HookEventName, sample: Sample): JsonObject[] {
  const { cwd, prompt = '' } = sample;
  const common = { session_id: 'preview', transcript_path: '', cwd, hook_event_name: event };
  const made = callsOf(sample);
  const calls = made.map(({ call }) => call);
  const done = made.map(({ call, response }) => ({ ...call, tool_response: response }));
  const task = {
    tool_name: 'Agent',
    tool_input: { description: 'Preview', prompt, subagent_type: 'general-purpose' },
  };
  const details: Partial<Record<HookEventName, JsonObject[]>> = {
    SessionStart: [{ source: 'startup' }],
    UserPromptSubmit: [{ prompt }],
    PreToolUse: calls,
    PostToolUse: [...done, { hook_event_name: 'PostToolBatch', tool_calls: done }],
    PostToolUseFailure: calls.map((call) => ({ ...call, error: 'Exit code 1' })),
    PostToolBatch: [{ tool_calls: done }],
    SubagentStart: [{ ...task, tool_use_id: 'preview', hook_event_name: 'PreToolUse' }],
    SubagentStop: [{ stop_hook_active: false, agent_id: 'preview', agent_type: 'general-purpose' }],
    Stop: [{ stop_hook_active: false }],
    SessionEnd: [{ reason: 'other' }],
  };
  const plain = HOOK_EVENTS[event].subject === 'tool_name' ? calls : [{}];
  return (details[event] ?? plain).map((detail) => ({ ...common, ...detail }));
}
