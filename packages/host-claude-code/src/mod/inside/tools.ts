import type { ModReply } from '../protocol.js';
import { link } from './client.js';
import { consult, passOn } from './consult.js';
import type { Fields, Host, Next } from './host.js';
import { shown } from './news.js';

/** For each tool call under way, the id of the subagent that made it. */
const agents = new Map<unknown, unknown>();
const agentTypes = new Map<unknown, unknown>();
let settingsChanged = Promise.resolve(false);

async function haveSettingsChanged($: Host): Promise<boolean> {
  const differs = async ([file, stamp]: [string, string]): Promise<boolean> => {
    if (stamp === '') return $.fs.exists(file);
    const { size, mtimeMs } = await $.fs.stat(file);
    return `${size}:${Math.floor(mtimeMs)}` !== stamp;
  };
  return Promise.all(Object.entries(link.known.watch ?? {}).map(differs)).then(
    (all) => all.includes(true),
    () => true,
  );
}

/**
 * Sends a tool's event to the project's process only if an entry listens to it, if the settings
 * have changed, or if news is waiting to be delivered at the end of this batch of calls.
 */
async function consultOnTool(
  $: Host,
  kind: string,
  event: Fields,
  next: Next,
  extra?: Fields,
): Promise<ModReply> {
  const { session, socket, hears } = link.known;
  if (session && !socket) return { handOff: true };
  const wanted = hears ? (hears[kind] ?? []) : true;
  const isBatch = kind === 'PostToolBatch';
  const calls: Fields[] = Array.isArray(event.tool_calls) && isBatch ? event.tool_calls : [event];
  const nameOf = (call: Fields): string =>
    String(kind === 'PreToolUse' ? call.tool : call.tool_name);
  const isWanted =
    wanted === true ||
    calls.some((call) => wanted.includes(nameOf(call))) ||
    (isBatch && shown.view?.hasNews);
  return isWanted || (await settingsChanged) ? consult($, kind, event, next.signal, extra) : {};
}

export function onSubagentStart(_: Host, event: Fields, next: Next): Promise<Fields> {
  agentTypes.set(event.agent_id, event.agent_type);
  return next(event);
}

export async function aroundTool($: Host, event: Fields, next: Next): Promise<Fields> {
  settingsChanged = haveSettingsChanged($);
  agents.set(event.tool_use_id, event.agentId);
  try {
    return await next(event);
  } finally {
    agents.delete(event.tool_use_id);
  }
}

export async function beforeTool($: Host, event: Fields, next: Next): Promise<Fields> {
  const agent_id = agents.get(event.tool_use_id);
  const extra = { agent_id, agent_type: agentTypes.get(agent_id) };
  return passOn($, event, next, await consultOnTool($, 'PreToolUse', event, next, extra));
}

export async function afterTool($: Host, event: Fields, next: Next): Promise<Fields> {
  return passOn($, event, next, await consultOnTool($, String(event.hook_event_name), event, next));
}
