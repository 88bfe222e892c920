// Gathers what a request carries beside its event.

import type { ModRequest } from '../protocol.js';
import { heldBlocks } from './held.js';
import type { Fields, Host, Next } from './host.js';

let listing: Promise<{ stdout: string } | undefined> | undefined;
/** The host takes up changed settings some time after it has said that they changed. */
let areChanging = false;

/**
 * Gives the variables as `env -0` prints them, since the host gives a mod only those that it names.
 * That costs a process, so prompts and tool calls list them anew only after a mod or the settings
 * may have set one.
 */
async function variablesAt($: Host, kind: string): Promise<string | undefined> {
  if (areChanging || !/Tool|prompt|pane/i.test(kind)) listing = undefined;
  if (kind === 'Stop') areChanging = false;
  listing ??= $.process.run(['/usr/bin/env', '-0'], { timeoutMs: 2000 }).catch(() => undefined);
  return (await listing)?.stdout;
}

export function onConfigChange(_: Host, event: Fields, next: Next): Promise<Fields> {
  areChanging = true;
  return next(event);
}

export async function onVariableSet(_: Host, event: Fields, next: Next): Promise<Fields> {
  const answer = await next(event);
  if (event.name !== 'PREBRIEF_MOD') listing = undefined;
  return answer;
}

let base: Fields = {};

/** Keeps the payload fields that the mod's form of some events lacks. */
export function notePayload({
  hook_event_name,
  transcript_path,
  permission_mode,
  prompt_id,
}: Fields): void {
  if (hook_event_name && transcript_path) base = { transcript_path, permission_mode, prompt_id };
}

async function permissionMode($: Host): Promise<unknown> {
  try {
    return (await $.state.get({ plugin: 'engine', key: 'mode' })).value ?? base.permission_mode;
  } catch {
    return base.permission_mode;
  }
}

/** Gives nothing while Prebrief is turned off. */
export async function requestOf(
  $: Host,
  kind: string,
  event: Fields,
  extra?: Fields,
): Promise<ModRequest | undefined> {
  const disable = await $.env.get('PREBRIEF_DISABLE');
  if (disable && disable !== '0') return undefined;
  const [env, surfaces, session, cwd, permission_mode, blocks] = await Promise.all([
    variablesAt($, kind),
    $.session.surfaces(),
    // A hook's payload names its session, which matters when one ends and the next begins.
    event.hook_event_name === kind ? String(event.session_id) : $.session.id(),
    $.session.cwd(),
    permissionMode($),
    // The context of a prompt that waits behind a running turn is not in the conversation yet.
    kind === 'prompt.submit' && !event.turnId ? heldBlocks($) : undefined,
  ]);
  const attended = surfaces.length > 0;
  return {
    session,
    kind,
    event,
    env,
    attended,
    blocks,
    base: { ...base, cwd, permission_mode, ...extra },
  };
}
