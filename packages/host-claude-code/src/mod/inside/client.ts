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

export async function relay($: Host, request: ModRequest | ModResumption, interruptions: number): Promise<ModReply> {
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
