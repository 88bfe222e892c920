import { request } from 'node:http';
import { text } from 'node:stream/consumers';
import type { Sandbox } from '../rig/sandbox.js';
import { timeHook } from './project.js';

/** Starts a session, and gives a function that sends it an event as the mod does, with no process start in between. */
export function openSession(sandbox: Sandbox): (kind: string, fields: object) => Promise<string> {
  timeHook(sandbox, [sandbox.bin, 'hook'], { hook_event_name: 'SessionStart' });
  const [socketPath] = sandbox.sockets();
  return (kind, fields) =>
    new Promise((resolve, reject) => {
      const event = { session_id: 'bench', cwd: sandbox.dir, hook_event_name: kind, ...fields };
      request({ socketPath, path: '/mod', method: 'POST' }, (response) => resolve(text(response)))
        .on('error', reject)
        .end(JSON.stringify({ session: 'bench', kind, event, base: {} }));
    });
}
