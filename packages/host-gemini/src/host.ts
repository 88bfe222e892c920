import { existsSync } from 'node:fs';
import { isAbsolute, join, resolve } from 'node:path';
import type { HookEventName, Json, JsonObject } from '@prebrief/core';
import {
  type Answer,
  isPipedOrPrompted,
  type Reading,
  renamedCall,
  specificOutput,
  textOf,
  translatedHost,
  valueAt,
} from '@prebrief/host-kit';
import { defined, type Host, objectOr } from '@prebrief/runtime';
import { locator, userFile } from './locator.js';
import { permit } from './permit.js';

/** Gemini CLI loads GEMINI.md, and the files that its setting `context.fileName` names. */
export const instructions: Host['instructions'] = (projectDir, env) => {
  const namesIn = (file: string) => valueAt(file, 'context', 'fileName');
  const named = namesIn(join(projectDir, '.gemini/settings.json')) ?? namesIn(userFile(env)) ?? [];
  return ['GEMINI.md', named]
    .flat()
    .map((path) => ({ path: String(path), loadsOn: ['read', 'write'], followsImports: true }));
};

export const EVENTS: Readonly<Record<string, HookEventName>> = {
  SessionStart: 'SessionStart',
  BeforeAgent: 'UserPromptSubmit',
  BeforeTool: 'PreToolUse',
  AfterTool: 'PostToolUse',
  AfterAgent: 'Stop',
  PreCompress: 'PreCompact',
  SessionEnd: 'SessionEnd',
};

/** Claude Code's name for each tool, and for those of its arguments that differ. */
const TOOLS: Readonly<Record<string, [string, Record<string, string>?]>> = {
  run_shell_command: ['Bash', { is_background: 'run_in_background' }],
  read_file: ['Read'],
  replace: ['Edit', { allow_multiple: 'replace_all' }],
  write_file: ['Write'],
  grep_search: ['Grep', { dir_path: 'path', include_pattern: 'glob' }],
  glob: ['Glob', { dir_path: 'path' }],
  web_fetch: ['WebFetch'],
  google_web_search: ['WebSearch'],
  write_todos: ['TodoWrite'],
  ask_user: ['AskUserQuestion'],
  invoke_agent: ['Agent', { agent_name: 'subagent_type' }],
};

/** A headless run puts the start's context before the first prompt. */
const LEADING_CONTEXT = /^<hook_context>[^<]*<\/hook_context>\n\n/;

const UNTRUSTED_TAGS = /^<untrusted_context>\n|\n<\/untrusted_context>$/g;
const FAILED_EXIT = /\nExit Code: [1-9]\d*(\n(Signal|Background PIDs|Process Group PGID): .*)*$/;

/** Gemini CLI takes `@src/a.ts` for `src/a.ts`, unless there is a folder named `@src`. */
const withoutMention = (file: string, cwd: Json | undefined): string =>
  existsSync(resolve(String(cwd), file.split('/')[0] ?? '')) ? file : file.replace(/^@\/*/, '');

/**
 * Only a command that has ended gets these two labels. Anything unusual about its end is a line
 * between them.
 */
const hasEndedWell = (response: string): boolean =>
  response.startsWith('Output: ') &&
  /\nProcess Group PGID: \d+$/.test(response) &&
  !/\n(Error|Exit Code|Signal|Background PIDs): .*\n.*$/.test(response);

function readCall(event: string, payload: JsonObject): Reading {
  const own = textOf(payload.tool_name) ?? '';
  const mcp = objectOr(payload.mcp_context);
  const [name, names] = mcp.server_name
    ? [`mcp__${mcp.server_name}__${mcp.tool_name}`]
    : (TOOLS[own] ?? [own]);
  const input = { ...objectOr(payload.tool_input) };
  if (typeof input.file_path === 'string')
    input.file_path = withoutMention(input.file_path, payload.cwd);
  const call = renamedCall(name, input, names);
  const folder = name === 'Bash' && textOf(input.dir_path);
  const fields: JsonObject = folder ? { cwd: resolve(String(payload.cwd), folder) } : {};

  const { llmContent, error } = objectOr(payload.tool_response);
  const response = textOf(llmContent)?.replace(UNTRUSTED_TAGS, '') ?? llmContent;
  const text = String(response);
  const hasFailed = error || (name === 'Bash' && FAILED_EXIT.test(text));
  if (!hasFailed) return { event, ...call, fields, response, succeeded: hasEndedWell(text) };
  return {
    event: 'PostToolUseFailure',
    ...call,
    fields: { ...fields, error: objectOr(error).message ?? text },
    dropsContext: error !== undefined,
  };
}

function read(payload: JsonObject): Reading {
  const event = EVENTS[String(payload.hook_event_name)] ?? '';
  if (event.endsWith('ToolUse')) return readCall(event, payload);
  const prompt = textOf(payload.prompt)?.replace(LEADING_CONTEXT, '');
  const reason = payload.reason === 'exit' ? 'prompt_input_exit' : undefined;
  return {
    event,
    fields: defined({ prompt, reason, last_assistant_message: payload.prompt_response }),
  };
}

/**
 * Gemini CLI escapes every angle bracket in context, so our tags would look like any that a block's
 * text holds. They get square brackets, which the text then must not have before their name.
 */
const bracketed = (text: string): string =>
  text
    .replace(/\[(?=\s{0,20}(?:\/\s{0,20}prebrief|prebrief\s))/gi, '&#91;')
    .replace(/<(\/?prebrief[^>]*)>/g, '[$1]');

/**
 * Makes the path of an edit absolute if it leads to no file. Gemini CLI would otherwise search for
 * a file of that name, which no guard has seen.
 */
function pinnedPath({
  hook_event_name,
  tool_name,
  tool_input,
  cwd,
}: JsonObject): JsonObject | undefined {
  const file = textOf(objectOr(tool_input).file_path);
  if (hook_event_name !== 'BeforeTool' || tool_name !== 'replace' || !file || isAbsolute(file))
    return undefined;
  const file_path = resolve(String(cwd), withoutMention(file, cwd));
  return existsSync(file_path) ? undefined : { file_path };
}

function write(
  { context, user, decision, reason, input, halt }: Answer,
  _: string,
  payload: JsonObject,
): JsonObject {
  return defined({
    systemMessage: user,
    ...(decision === 'deny' && { decision, reason: bracketed(reason ?? '') }),
    ...(halt && { continue: false, stopReason: halt }),
    hookSpecificOutput: specificOutput(String(payload.hook_event_name), {
      additionalContext: context && bracketed(context),
      tool_input: input ?? pinnedPath(payload),
    }),
  });
}

export const host: Host = translatedHost({
  locator,
  title: 'Gemini CLI',
  agentName: 'Gemini',
  can: {
    contextSize: 10_000,
    sizeOf: (text) => bracketed(text).replace(/[<>]/g, '&lt;').length,
    // If it is told to ask and no person is there, it waits for ever.
    ask: false,
    batches: false,
    events: [...Object.values(EVENTS), 'PostToolUseFailure', 'PostToolBatch', 'SubagentStart'],
    tools: [...Object.values(TOOLS).map(([name]) => name), 'Task'],
    dropsContextOn: ['PreToolUse'],
  },
  compactsSilently: true,
  // It writes this reply after a summary. In a user's or the model's text, the quotes are escaped.
  compactionMark: '"text":"Got it. Thanks for the additional context!"',
  isHeadless: isPipedOrPrompted,
  instructions,
  permit,
  read,
  write,
});
