// Translates events and answers between the mod's form and a command hook's.
import { statSync } from 'node:fs';
import type { JsonObject } from '@prebrief/core';
import { textOf } from '@prebrief/host-kit';
import { defined, type Environment, objectOr, type SettingsStore } from '@prebrief/runtime';
import { piecesOf } from '../encode.js';
import type { ModAnswer } from './protocol.js';

/** Gives a file's size and time in the form that the mod compares, or an empty text. */
export function stampOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    return stats ? `${stats.size}:${Math.floor(stats.mtimeMs)}` : '';
  } catch {
    return '';
  }
}

/** Gives the variables that a command hook would have got. `started` are the session's first. */
export function environmentOf(
  { env: listed, session, attended }: JsonObject,
  started: Environment,
  settings: SettingsStore,
): Environment {
  const pairs = [...(textOf(listed) ?? '').matchAll(/(?<=^|\0)([^\0=]+)=([^\0]*)/g)];
  // Where the mod can't list them, only the settings' variables can have changed.
  if (pairs.length === 0) settings.read();
  const present =
    pairs.length === 0 ? settings.env : Object.fromEntries(pairs.map((pair) => pair.slice(1)));
  const env = { ...started, ...present };
  const isAttended = attended === true || env.CLAUDE_CODE_ENTRYPOINT === 'cli';
  return {
    ...env,
    CLAUDECODE: '1',
    CLAUDE_CODE_SESSION_ID: String(session),
    CLAUDE_CODE_SESSION_ATTENDED: isAttended ? '1' : '0',
  };
}

/** The `source` of a prompt in a person's words, by its origin. Any other origin is a machine. */
const SOURCES: Readonly<Record<string, string>> = {
  composer: 'user',
  bridge: 'user',
  'slack-ping': 'user',
  sdk: 'sdk',
  'scheduled-trigger': 'schedule_wakeup',
};

function sourceOf({ origin, isMeta }: JsonObject): string | undefined {
  const { kind = 'unclassified', asUser } = objectOr(origin);
  if (asUser) return 'user';
  return kind === 'unclassified' && !isMeta ? undefined : (SOURCES[String(kind)] ?? 'system');
}

/** Gives the payload that a command hook would have got. */
export function payloadOf(request: JsonObject): JsonObject {
  const event = objectOr(request.event);
  const common = { session_id: request.session, ...objectOr(request.base) };
  if (request.kind === 'PreToolUse') {
    // The host moves aside those of a tool's arguments whose names it uses itself.
    const { tool, tool_use_id, $shadowed, ...rest } = event;
    const tool_input = { ...rest, ...objectOr($shadowed) };
    return { ...common, hook_event_name: request.kind, tool_name: tool, tool_input, tool_use_id };
  }
  if (request.kind !== 'prompt.submit') return event;
  return {
    ...common,
    // The last id that the mod has seen is that of the prompt before.
    prompt_id: undefined,
    hook_event_name: 'UserPromptSubmit',
    prompt: event.text,
    source: sourceOf(event),
  };
}

const haltsToolCall = (event: string, output: JsonObject): boolean =>
  event === 'PreToolUse' &&
  (output.continue === false || objectOr(output.hookSpecificOutput).permissionDecision === 'defer');

/** Whether only a command hook can carry some field of this output, and the host still waits. */
export const needsCommandHook = (event: string, output: JsonObject): boolean =>
  event !== 'SessionEnd' &&
  (haltsToolCall(event, output) ||
    Boolean(objectOr(output.hookSpecificOutput).classifierContext ?? output.terminalSequence));

/** Stands in for such output where no command hook is wired. A call to be halted is denied. */
export function withoutCommandHook(
  event: string,
  output: JsonObject,
  { log = [], result, text }: ModAnswer,
  cli: string,
): ModAnswer {
  const advice = `Prebrief: part of a hook's output needs a ${event} hook that is not wired. Run: ${cli} init --yes`;
  const deny = String(output.stopReason ?? 'A hook stopped this call.');
  return {
    log: [...log, advice],
    result: haltsToolCall(event, output) ? { deny, ...result } : result,
    text,
  };
}

/** Gives hook output in the shape that a mod returns. */
export function answerOf(
  request: JsonObject,
  { output, prepend, parts }: { output: JsonObject; prepend?: string; parts?: string[] },
): ModAnswer {
  const log = textOf(output.systemMessage)?.match(/.*\S.*/g) ?? undefined;
  const isPrompt = request.kind === 'prompt.submit';
  const isBlocked = output.decision === 'block';
  if (isPrompt && isBlocked) return { log, drop: textOf(output.reason) };

  const {
    hookEventName: _name,
    additionalContext: _context,
    permissionDecision: decision,
    permissionDecisionReason: reason = '',
    ...specific
  } = objectOr(output.hookSpecificOutput);
  const { command, isMeta, text } = objectOr(request.event);
  // The host rewrites neither a slash command's line nor a hidden prompt.
  const rewrites = prepend && isPrompt && !command && !isMeta;
  const context = piecesOf(output, parts);
  if (prepend && !rewrites) context.unshift(prepend);
  const halts = output.continue === false && request.kind !== 'PreToolUse';
  const result = defined({
    // A mod's flags are either `true` or absent.
    ...Object.fromEntries(Object.entries(specific).filter(([, value]) => value !== false)),
    additionalContext: context.length > 0 ? context : undefined,
    block: isBlocked ? output.reason : undefined,
    preventContinuation: halts || undefined,
    stopReason: halts ? output.stopReason : undefined,
    deny: decision === 'deny' ? reason : undefined,
    ask: decision === 'ask' ? reason || 'A hook asks for your approval.' : undefined,
    allow: decision === 'allow' || undefined,
  });
  return { log, result, text: rewrites ? `${prepend}\n\n${text}` : undefined };
}
