import type { ModRequest } from '../protocol.js';
import { heldBlocks } from './held.js';
import type { Fields, Host } from './host.js';
import { variablesAt } from './variables.js';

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
