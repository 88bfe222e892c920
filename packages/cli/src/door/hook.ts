import { join } from 'node:path';
import { envelopeOf, isClaimedByMod, isDisabled, messageOutput, salvage } from '@prebrief/claude-code/envelope';
import { deliver } from './deliver.js';
import { type Response, request } from './request.js';
import { readInput } from './stdin.js';
import { printAndExit } from './stdout.js';

const EXAMPLE = '{"session_id":"s1","cwd":".","hook_event_name":"SessionStart"}';

/** The command door: a hook payload on stdin, hook output on stdout, and always exit code 0. */
export async function hook(dist: string): Promise<void> {
  if (isDisabled(process.env)) return;
  const output = await answer(dist).catch((error) => messageOutput(`${error}. Run: prebrief doctor`));
  printAndExit(output.trim() === '{}' ? '' : `${output.trim()}\n`);
}

async function answer(dist: string): Promise<string> {
  const input = await readInput();
  if (input.kind === 'malformed') {
    return messageOutput(
      `the hook payload on stdin was ignored, because ${input.why}. Send one object, such as ${EXAMPLE}`,
    );
  }
  const payload = input.kind === 'object' ? input.value : salvage(input.head);
  const text = input.kind === 'object' ? input.text : JSON.stringify(payload);
  const target = { dist, ...envelopeOf(payload, process.env) };
  if (isClaimedByMod(target.sessionId, process.env)) return '{}';
  const delivered = await deliver(
    target,
    'hook',
    text,
    input.kind === 'oversized' ? 'oversized' : undefined,
    untilDone,
  );
  if (delivered.socket !== undefined) return delivered.body;

  const { pathToFileURL } = await import('node:url');
  const alone: typeof import('../alone.entry.js') = await import(pathToFileURL(join(dist, 'alone.entry.js')).href);
  return alone.handleAlone(target, text, delivered.setback);
}

async function untilDone(socket: string, response: Response): Promise<Response> {
  if (response.kind !== 'answered' || !response.body.startsWith('{"resume"')) return response;
  const next = await request(socket, 'resume', response.body);
  return next.kind === 'answered' && next.status === 200
    ? untilDone(socket, next)
    : { kind: 'interrupted', silent: next.kind === 'interrupted' && next.silent };
}
