import type { ModReply, ModRequest, ModResumption } from '../protocol.js';
import type { Host } from './host.js';

/** What the session's process last said of itself. */
export const link: { known: Pick<ModReply, 'socket' | 'hears' | 'watch'> & { session?: string } } = { known: {} };

let project: string | undefined;

export async function post(
  $: Host,
  path: string,
  body: string,
  timeoutMs = 20_000,
): Promise<ModReply | 'unreached' | 'interrupted'> {
  try {
    const init = { method: 'POST', body, socketPath: link.known.socket, timeoutMs };
    const response = await $.http.fetch(`http://prebrief/${path}`, init);
    return response.ok ? JSON.parse(response.text) : 'unreached';
  } catch (error) {
    return /ECONNRESET|EPIPE|aborted/.test(String(error)) ? 'interrupted' : 'unreached';
  }
}

/** The marketplace plugin has a Prebrief of its own. On PATH, every hook finds it, and it defers to a project's. */
async function offerPlugin($: Host): Promise<void> {
  try {
    const root = $.plugin.root;
    if (!(await $.fs.exists(`${root}/bin/prebrief`))) return;
    const separator = root.startsWith('/') ? ':' : ';';
    const folders = ((await $.env.get('PATH')) ?? '').split(separator);
    await $.env.set('PREBRIEF_PLUGIN', root);
    if (!folders.includes(`${root}/bin`)) await $.env.set('PATH', [...folders, `${root}/bin`].join(separator));
  } catch {
    // The plugin's command hooks then carry the events.
  }
}

export async function relay($: Host, request: ModRequest | ModResumption, interruptions: number): Promise<ModReply> {
  await offerPlugin($);
  project ??= await $.session.root();
  const init = { stdin: JSON.stringify(request), env: { CLAUDE_PROJECT_DIR: project }, timeoutMs: 60_000 };
  const dirs = project.split('/').map((_, up, parts) => parts.slice(0, parts.length - up).join('/'));
  const installs = dirs.map((dir) => [`${dir}/node_modules/.bin/prebrief`]);
  // The project's launcher comes last, for Yarn's Plug'n'Play, which has no node_modules.
  for (const cli of [['prebrief'], ...installs, ['/bin/sh', `${$.plugin.root}/../../prebrief/hook.sh`]]) {
    try {
      return JSON.parse((await $.process.run([...cli, 'relay', String(interruptions)], init)).stdout);
    } catch (error) {
      if (!/failed to start/.test(String(error))) break;
    }
  }
  return { handOff: true };
}

export async function followUp(
  $: Host,
  path: string,
  request: ModRequest | ModResumption,
): Promise<ModReply | undefined> {
  const posted = await post($, path, JSON.stringify(request));
  if (posted !== 'unreached') return posted === 'interrupted' ? undefined : posted;
  const relayed = await relay($, request, 0);
  return relayed.socket ? relayed : undefined;
}
