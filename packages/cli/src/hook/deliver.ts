import { join } from 'node:path';
import type { Disruption } from '@prebrief/runtime';
import { type Response, request } from './request.js';
import { sendEvent } from './send.js';
import type { Target } from './start.js';

/** The output for a payload: from the session's process, or from this one where there can be none. */
export async function deliver(target: Target, text: string, disruption?: Disruption): Promise<string> {
  const delivered = await sendEvent(target, 'hook', text, disruption, untilDone);
  if (delivered.socket !== undefined) return delivered.body;
  if (target.isSpare) return '{}';

  const { pathToFileURL } = await import('node:url');
  const alone: typeof import('../alone.entry.js') = await import(
    pathToFileURL(join(target.dist, 'alone.entry.js')).href
  );
  return alone.handleAlone(target, text, delivered.disruption);
}

async function untilDone(socket: string, response: Response): Promise<Response> {
  if (response.kind !== 'answered' || !response.body.startsWith('{"resume"')) return response;
  const next = await request(socket, 'resume', response.body);
  return next.kind === 'answered' && next.status === 200
    ? untilDone(socket, next)
    : { kind: 'interrupted', silent: next.kind === 'interrupted' && next.silent };
}
