import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Disruption } from '@prebrief/runtime';
import { type Address, addressesOf } from './address.js';
import { type Response, request } from './request.js';
import { start, type Target } from './start.js';

export const STATUS_OTHER_VERSION = 409;
/** The session had ended, and now goes on: that takes a new process. */
export const STATUS_ENDED = 410;

/** What a client sends ahead of the event, on a line of its own. */
export interface Header {
  env: NodeJS.ProcessEnv;
  version: string;
  disruption?: Disruption;
}

export const versionAt = (dist: string): string =>
  String(JSON.parse(readFileSync(join(dist, '../package.json'), 'utf8')).version);

export type Delivered = { socket: string; body: string } | { socket?: undefined; disruption?: Disruption };

/** Gets an event to the session's process, starting or replacing that as needed. Without `socket`, there is none. */
export async function sendEvent(
  target: Target,
  path: 'hook' | 'relay',
  event: string,
  initial: Disruption | undefined,
  /** Follows a reply through to its end. */
  finish: (socket: string, response: Response) => Promise<Response> = async (_, response) => response,
): Promise<Delivered> {
  const header: Header = { env: process.env, version: versionAt(target.dist), disruption: initial };
  const send = async ({ socket }: Address): Promise<Response> =>
    finish(socket, await request(socket, path, `${JSON.stringify(header)}\n${event}`));

  for (const address of addressesOf(target.sessionId, target.projectDir, process.env)) {
    for (let attempt = 0; attempt < 6; attempt++) {
      const response = await send(address);
      if (response.kind === 'answered') {
        if (response.status === STATUS_OTHER_VERSION) header.disruption ??= 'upgraded';
        else if (response.status !== STATUS_ENDED) return { ...address, body: response.body };
      }
      if (response.kind === 'interrupted') {
        if (header.disruption === 'abandoned') return header;
        if (header.disruption !== 'oversized')
          header.disruption = header.disruption === 'interrupted' ? 'abandoned' : 'interrupted';
        // A frozen process ends itself when it wakes and finds its socket gone.
        if (response.silent) rmSync(address.socket, { force: true });
      }
      const started = await start(address, target, () => {
        header.disruption ??= 'disk-full';
      });
      if (started === 'failed') break;
      if (started === 'replaced' && (header.disruption ?? 'disk-full') === 'disk-full') header.disruption = 'replaced';
    }
  }
  return header;
}

/** Goes on with work that the session's process has begun. A new process would know nothing of it, so none is started. */
export async function resume({ sessionId, projectDir }: Target, text: string): Promise<Delivered> {
  for (const { socket } of addressesOf(sessionId, projectDir, process.env)) {
    const response = await request(socket, 'resume', text);
    if (response.kind === 'answered' && response.status === 200) return { socket, body: response.body };
  }
  return {};
}
