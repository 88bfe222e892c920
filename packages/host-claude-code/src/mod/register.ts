// This file becomes the generated mod. It runs inside the host, with no Node and no imports.
import type { ModReply, ModRequest, ModResumption } from './protocol.js';

type Fields = Record<string, unknown>;
type Next = ((event: Fields) => Promise<Fields>) & { signal: AbortSignal };
type Hook = ($: Host, event: Fields, next: Next) => Promise<Fields>;
type On = ((name: string, hook: Hook) => void) & ((name: string, matcher: Fields, hook: Hook) => void);

interface Host {
  env: { get(name: string): Promise<string | undefined>; set(name: string, value?: string): Promise<unknown> };
  fs: { stat(path: string): Promise<{ size: number; mtimeMs: number }>; exists(path: string): Promise<boolean> };
  http: { fetch(url: string, init: Fields): Promise<{ ok: boolean; text: string }> };
  process: { run(argv: string[], init: Fields): Promise<{ stdout: string }> };
  session: Record<'id' | 'cwd' | 'root', () => Promise<string>> & {
    surfaces(): Promise<string[]>;
    messages(form: { as: 'api' }): Promise<Fields[]>;
  };
  state: { get(ref: { plugin: string; key: string }): Promise<{ value?: unknown }> };
  ui: { log(text: string): void; ask(question: string, options: Fields): Promise<string> };
}

const ANSWER_LOST = 'Prebrief was restarted while its question was open, so the answer was lost. Try again.';

const agents = new Map<unknown, unknown>();
const agentTypes = new Map<unknown, unknown>();
let known: ModReply & { session?: string } = {};
let base: Fields = {};
let project: string | undefined;
let earlyReply: ModReply | undefined;
let settingsChanged = Promise.resolve(false);
let handingOff = 0;
let claimed: string | undefined;

async function post($: Host, path: string, body: string): Promise<ModReply | 'unreached' | 'interrupted'> {
  try {
    const init = { method: 'POST', body, socketPath: known.socket, timeoutMs: 20_000 };
    const response = await $.http.fetch(`http://prebrief/${path}`, init);
    return response.ok ? JSON.parse(response.text) : 'unreached';
  } catch (error) {
    return /ECONNRESET|EPIPE|aborted/.test(String(error)) ? 'interrupted' : 'unreached';
  }
}

async function relay($: Host, request: ModRequest | ModResumption, interruptions: number): Promise<ModReply> {
  project ??= await $.session.root();
  const init = { stdin: JSON.stringify(request), env: { CLAUDE_PROJECT_DIR: project }, timeoutMs: 60_000 };
  for (let cli = 'prebrief', dir = `${project}/`; ; cli = `${dir}/node_modules/.bin/prebrief`) {
    try {
      return JSON.parse((await $.process.run([cli, 'relay', String(interruptions)], init)).stdout);
    } catch (error) {
      if (!/failed to start/.test(String(error)) || !dir.includes('/')) return { handOff: true };
      dir = dir.slice(0, dir.lastIndexOf('/'));
    }
  }
}

async function followUp($: Host, path: string, request: ModRequest | ModResumption): Promise<ModReply | undefined> {
  const posted = await post($, path, JSON.stringify(request));
  if (posted !== 'unreached') return posted === 'interrupted' ? undefined : posted;
  const relayed = await relay($, request, 0);
  return relayed.socket ? relayed : undefined;
}

async function permissionMode($: Host): Promise<unknown> {
  try {
    return (await $.state.get({ plugin: 'engine', key: 'mode' })).value ?? base.permission_mode;
  } catch {
    return base.permission_mode;
  }
}

// The host gives a mod only the variables that it names, but a child process inherits them all.
async function environment($: Host): Promise<string | undefined> {
  try {
    return (await $.process.run(['/usr/bin/env', '-0'], { timeoutMs: 2000 })).stdout;
  } catch {
    return undefined;
  }
}

const textsOf = (part: Fields): string[] =>
  Array.isArray(part.content) ? part.content.flatMap(textsOf) : [String(part.text ?? part.content)];

async function heldBlocks($: Host): Promise<string[] | undefined> {
  try {
    const messages = await $.session.messages({ as: 'api' });
    // An older host answers in another form, which leaves hook context out.
    if (!messages.every(({ content }) => content)) return undefined;
    const texts = messages.filter(({ role }) => role !== 'assistant').flatMap(textsOf);
    return texts.flatMap((text) => text.match(/<context-block .*?<\/context-block>/gs) ?? []);
  } catch {
    return undefined;
  }
}

async function consult($: Host, kind: string, event: Fields, next: Next, extra: Fields = {}): Promise<ModReply> {
  if (!['', '0'].includes((await $.env.get('PREBRIEF_DISABLE')) ?? '')) return { handOff: true };
  const env = environment($);
  const session = event.hook_event_name === kind ? String(event.session_id) : await $.session.id();
  const attended = (await $.session.surfaces()).length > 0 || (await $.env.get('CLAUDE_CODE_ENTRYPOINT')) === 'cli';
  const current = { cwd: await $.session.cwd(), permission_mode: await permissionMode($) };
  // The context of a prompt that waits behind a running turn is not in the conversation yet.
  const held = kind === 'prompt.submit' && !event.turnId ? await heldBlocks($) : undefined;
  const request = { session, kind, event, attended, held, base: { ...base, ...current, ...extra }, env: await env };
  const body = JSON.stringify(request);
  let reply = known.session === session && known.socket && body.length < 4e6 ? await post($, 'mod', body) : 'unreached';
  for (let interruptions = 0; ; ) {
    if (next.signal.aborted) {
      if (known.socket) await followUp($, 'mod', { ...request, kind: 'undelivered', event: {} });
      return {};
    }
    if (typeof reply === 'string') {
      known = { session };
      reply = await relay($, request, reply === 'interrupted' ? ++interruptions : 0);
    }
    const { resume, ask, socket = known.socket, hears = known.hears, watch = known.watch } = reply;
    known = { session, socket, hears, watch };
    if (!resume) break;
    const answer =
      ask && (await $.ui.ask(ask.question, { options: ask.options, header: 'Prebrief' }).catch(() => undefined));
    const resumed = await followUp($, 'resume', { session, resume, answer });
    if (ask && !resumed)
      return { drop: ANSWER_LOST, result: kind === 'PreToolUse' ? { deny: ANSWER_LOST } : undefined };
    reply = resumed ?? 'interrupted';
  }
  for (const line of reply.log ?? []) $.ui.log(line);
  return reply;
}

async function consultOnTool($: Host, kind: string, event: Fields, next: Next, extra?: Fields): Promise<ModReply> {
  if (known.session && !known.socket) return { handOff: true };
  const wanted = known.hears ? (known.hears[kind] ?? []) : true;
  const calls: Fields[] = Array.isArray(event.tool_calls) && kind === 'PostToolBatch' ? event.tool_calls : [event];
  const nameOf = (call: Fields): string => String(kind === 'PreToolUse' ? call.tool : call.tool_name);
  const isWanted = wanted === true || calls.some((call) => wanted.includes(nameOf(call)));
  return isWanted || (await settingsChanged) ? consult($, kind, event, next, extra) : {};
}

async function haveSettingsChanged($: Host): Promise<boolean> {
  const differs = async ([file, stamp]: [string, string]): Promise<boolean> => {
    if (stamp === '') return $.fs.exists(file);
    const { size, mtimeMs } = await $.fs.stat(file);
    return `${size}:${Math.floor(mtimeMs)}` !== stamp;
  };
  return Promise.all(Object.entries(known.watch ?? {}).map(differs)).then(
    (all) => all.includes(true),
    () => true,
  );
}

async function passOn($: Host, event: Fields, next: Next, { handOff, result }: ModReply): Promise<Fields> {
  if (event.hook_event_name && event.transcript_path) {
    const { transcript_path, permission_mode, prompt_id } = event;
    base = { transcript_path, permission_mode, prompt_id };
  }
  if (handOff) handingOff++;
  try {
    const claim = handingOff > 0 ? undefined : known.session;
    if (claim !== claimed || handOff) await $.env.set('PREBRIEF_MOD', claim);
    claimed = claim;
    const beneath = await next(event);
    if (!result) return beneath;
    const { allow, ask, deny, ...both } = { ...beneath, ...result };
    const context = [beneath.additionalContext ?? [], result.additionalContext ?? []].flat();
    const verdict = deny !== undefined ? { deny } : ask !== undefined ? { ask } : allow ? { allow } : {};
    return { ...both, ...verdict, ...(context.length > 0 && { additionalContext: context }) };
  } finally {
    if (handOff) handingOff--;
  }
}

async function onEvent($: Host, event: Fields, next: Next): Promise<Fields> {
  return passOn($, event, next, await consult($, String(event.hook_event_name), event, next));
}

async function afterTool($: Host, event: Fields, next: Next): Promise<Fields> {
  return passOn($, event, next, await consultOnTool($, String(event.hook_event_name), event, next));
}

export function register(on: On): void {
  on('classic.SessionStart', onEvent);
  on('classic.Stop', onEvent);
  on('classic.SubagentStop', onEvent);
  on('classic.SessionEnd', onEvent);
  on('classic.PostToolUse', afterTool);
  on('classic.PostToolUseFailure', afterTool);
  on('classic.PostToolBatch', afterTool);

  on('prompt.submit', async ($, event, next) => {
    const reply = await consult($, 'prompt.submit', event, next);
    if (reply.drop !== undefined) return { drop: reply.drop };
    earlyReply = reply;
    const entered = await next({ ...event, text: reply.text ?? event.text });
    if (entered.drop !== undefined && reply.result) await consult($, 'undelivered', {}, next);
    return entered;
  });
  on('classic.UserPromptSubmit', async ($, event, next) => {
    const reply = earlyReply;
    earlyReply = undefined;
    return reply ? passOn($, event, next, reply) : onEvent($, event, next);
  });

  on('classic.SubagentStart', (_, event, next) => {
    agentTypes.set(event.agent_id, event.agent_type);
    return next(event);
  });
  on('tool.call', async ($, event, next) => {
    settingsChanged = haveSettingsChanged($);
    agents.set(event.tool_use_id, event.agentId);
    try {
      return await next(event);
    } finally {
      agents.delete(event.tool_use_id);
    }
  });
  on('classic.PreToolUse', async ($, event, next) => {
    const agent_id = agents.get(event.tool_use_id);
    const extra = { agent_id, agent_type: agentTypes.get(agent_id) };
    return passOn($, event, next, await consultOnTool($, 'PreToolUse', event, next, extra));
  });

  on('command.run', { command: 'context' }, async ($, event, next) => {
    if (String(event.args).trim() !== 'providers') return next(event);
    const { result } = await consult($, 'command', event, next);
    return result ?? { text: 'Prebrief is not running. Run: prebrief doctor', isTextDisplayOnly: true };
  });
}
