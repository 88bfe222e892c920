// Translates another host's payloads into Claude Code's, and a briefing into what that host can say.
import { isAbsolute } from 'node:path';
import { HOOK_EVENTS, type Json, type JsonObject } from '@prebrief/core';
import { digest } from '@prebrief/kit/text';
import { type Briefing, defined, type Host, isEventName, joinLines } from '@prebrief/runtime';
import { decode } from '../dialect/decode.js';
import { TOOLS_BY_KIND } from '../dialect/tools.js';
import { objectsIn, textOf } from '../dialect/values.js';
import type { Answer, Call, Reading } from './dialect.js';

/** Whether a guard could tell what the call does. */
export function isReadable({ name, input }: Call): boolean {
  if (TOOLS_BY_KIND.command.includes(name)) return typeof input.command === 'string';
  return TOOLS_BY_KIND.write.includes(name) ? typeof input.file_path === 'string' : name !== '';
}

/** Leaves `..` in the path for guards to see, because after a link it leads somewhere else. */
const absolute = (file: string, cwd: string): string =>
  isAbsolute(file) ? file : `${cwd}/${file.replace(/^\.\//, '')}`;

function responseOf({ name, input }: Call, output: Json | undefined): Json | undefined {
  if (typeof output !== 'string') return output;
  if (name === 'Bash') return { stdout: output, stderr: '', interrupted: false };
  return TOOLS_BY_KIND.write.includes(name)
    ? defined({ filePath: input.file_path, output })
    : output;
}

/**
 * Gives the payload that Claude Code would send. One event can stand for several calls, so that of
 * a tool has such a payload for each call, in `tool_calls`.
 */
export function translate(
  own: JsonObject,
  { event, fields, calls, response, succeeded }: Reading,
): JsonObject {
  const {
    tool_name: _n,
    tool_input: _i,
    tool_response: _r,
    tool_result: _t,
    tool_use_id,
    ...rest
  } = own;
  const common: JsonObject = { transcript_path: '', ...rest, ...fields, hook_event_name: event };
  const exitCode = succeeded ? 0 : null;
  const payloads = calls?.map(({ name, input: given }, index) => {
    const file = textOf(given.file_path);
    const input =
      file === undefined
        ? given
        : { ...given, file_path: absolute(file, textOf(common.cwd) ?? '') };
    // Where the host gives a call no id, the events before and after it still get the same.
    const id = textOf(tool_use_id) ?? digest([name, input]);
    return defined({
      ...common,
      tool_name: name,
      tool_input: input,
      tool_use_id: index > 0 ? `${id}-${index}` : id,
      tool_response: event === 'PostToolUse' ? responseOf({ name, input }, response) : undefined,
      exit_code: event === 'PostToolUse' && name === 'Bash' ? exitCode : undefined,
    });
  });
  return defined({ ...common, tool_calls: payloads });
}

/** These hosts send no batch, so the event after a call, even a failed one, also counts as one. */
export const decodeTranslated: Host['decode'] = (payload, env, projectDir) => {
  const payloads = objectsIn(payload.tool_calls ?? [payload]);
  const calls = payloads.flatMap((each) => decode(each, env, projectDir) ?? []);
  const [first] = calls;
  if (!first) return undefined;
  const batch = first.event.name.startsWith('PostToolUse')
    ? decode(
        { ...payload, hook_event_name: 'PostToolBatch', tool_calls: payloads },
        env,
        projectDir,
      )
    : undefined;
  const { event, cwd, subagent } = batch ?? first;
  return {
    event,
    cwd,
    subagent,
    calls: 'tool' in event ? calls.map((call) => call.event) : undefined,
  };
};

/** Gives what a briefing comes to in the translated hosts. */
export function answerOf({ hook_event_name: event }: JsonObject, briefing: Briefing): Answer {
  const { decision, reason, model, user, updatedInput, hostOutput } = briefing;
  const { deny, permission } = isEventName(event) ? HOOK_EVENTS[event] : {};
  const isDenied = decision === 'deny';
  const halt =
    hostOutput.continue === false
      ? (textOf(hostOutput.stopReason) ?? 'A hook stopped this.')
      : undefined;
  const answer: Answer = { user: user || undefined, halt };

  if (deny === 'feedback') {
    const feedback = joinLines(isDenied ? reason : '', model) || undefined;
    // After a call, a deny would hide the tool's output. At a stop, they take no context.
    if (!String(event).endsWith('Stop')) return { ...answer, context: feedback };
    return feedback && !halt ? { ...answer, decision: 'deny', reason: feedback } : answer;
  }
  answer.context = model || undefined;
  // Not every host can halt, so what was about to happen is refused as well.
  if (deny && (isDenied || halt))
    return { ...answer, decision: 'deny', reason: isDenied ? reason : halt };
  answer.input = updatedInput;
  const isRuled = permission && (decision === 'ask' || decision === 'allow');
  return isRuled ? { ...answer, decision, reason } : answer;
}
