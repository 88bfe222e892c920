import type { EventName, JsonObject } from '@prebrief/core';

export interface Sample {
  cwd: string;
  prompt?: string;
  /** An absolute path: the call is an edit of it. */
  file?: string;
  /** The call is this command. */
  command?: string;
  /** Another tool's name for the call. */
  tool?: string;
}

/** A change of one file, made up from a difference. */
export interface SampleEdit {
  file: string;
  /** Absent for a new file. */
  removed?: string;
  added: string;
}

/** The payloads of a reply that made these edits: one for each, and last the batch. */
export function editPayloads(cwd: string, edits: readonly SampleEdit[]): JsonObject[] {
  const common = { session_id: 'preview', transcript_path: '', cwd };
  const calls = edits.map(({ file, removed, added }, index) => ({
    tool_name: removed === undefined ? 'Write' : 'Edit',
    tool_input: {
      file_path: file,
      ...(removed === undefined ? { content: added } : { old_string: removed, new_string: added }),
    },
    tool_use_id: `preview-${index}`,
    tool_response: { filePath: file },
  }));
  return [
    ...calls.map((call) => ({ ...common, hook_event_name: 'PostToolUse', ...call })),
    { ...common, hook_event_name: 'PostToolBatch', tool_calls: calls },
  ];
}

/** The payloads that the host would send for a made-up event. */
export function samplePayloads(event: EventName, { cwd, prompt = '', file, command = '', tool }: Sample): JsonObject[] {
  const common = { session_id: 'preview', transcript_path: '', cwd, hook_event_name: event };
  const call = {
    tool_name: tool ?? (file ? 'Edit' : 'Bash'),
    tool_input: file ? { file_path: file, old_string: '', new_string: '' } : { command },
    tool_use_id: 'preview',
  };
  const done = { ...call, tool_response: file ? { filePath: file } : { stdout: '', stderr: '', interrupted: false } };
  const task = { tool_name: 'Agent', tool_input: { description: 'Preview', prompt, subagent_type: 'general-purpose' } };
  const details: Record<EventName, JsonObject[]> = {
    SessionStart: [{ source: 'startup' }],
    UserPromptSubmit: [{ prompt }],
    PreToolUse: [call],
    PostToolUse: [done, { hook_event_name: 'PostToolBatch', tool_calls: [done] }],
    PostToolUseFailure: [{ ...call, error: 'Exit code 1' }],
    SubagentStart: [{ ...call, ...task, hook_event_name: 'PreToolUse' }],
    SubagentStop: [{ stop_hook_active: false, agent_id: 'preview', agent_type: 'general-purpose' }],
    Stop: [{ stop_hook_active: false }],
    SessionEnd: [{ reason: 'other' }],
  };
  return details[event].map((detail) => ({ ...common, ...detail }));
}
