import { join } from 'node:path';
import { isDisabled } from '@prebrief/runtime/host';
import { LOCATORS } from '../hosts.js';
import { type Response, request } from './request.js';
import { sendEvent } from './send.js';
import type { Target } from './start.js';
import { type Input, readInput, salvage } from './stdin.js';
import { printAndExit } from './stdout.js';

const EXAMPLE = '{"session_id":"s1","cwd":".","hook_event_name":"SessionStart"}';

const messageOutput = (message: string): string =>
  JSON.stringify(LOCATORS.at(-1)?.messageOutput(`Prebrief: ${message}`));

/** The command hook: a hook payload on stdin, hook output on stdout, and always exit code 0. */
export async function hook(dist: string): Promise<void> {
  if (isDisabled(process.env)) return;
  const output = await readInput().then((input) => answer(input, dist)).catch((error) => messageOutput(`${error}. Run: prebrief doctor`));
  if (output.startsWith('{"stdout":')) printAndExit(String(JSON.parse(output).stdout));
  else printAndExit(output.trim() === '{}' ? '' : `${output.trim()}\n`);
}

/** The hook's output for what it was given. */
export async function answer(input: Input, dist: string): Promise<string> {
  if (input.kind === 'malformed') {
    return messageOutput(
      `the hook payload on stdin was ignored, because ${input.why}. Send one object, such as ${EXAMPLE}`,
    );
  }
  const payload = input.kind === 'object' ? input.value : salvage(input.head);
  const text = input.kind === 'object' ? input.text : JSON.stringify(payload);
  const target = targetOf(payload, dist);
  if (!target || target.isTaken) return '{}';
  const delivered = await sendEvent(
    target,
    'hook',
    text,
    input.kind === 'oversized' ? 'oversized' : undefined,
    untilDone,
  );
  if (delivered.socket !== undefined) return delivered.body;
  if (target.isSpare) return '{}';

  const { pathToFileURL } = await import('node:url');
  const alone: typeof import('../alone.entry.js') = await import(pathToFileURL(join(dist, 'alone.entry.js')).href);
  return alone.handleAlone(target, text, delivered.disruption);
}

function targetOf(payload: object, dist: string): Target | undefined {
  for (const { name, locate } of LOCATORS) {
    const origin = locate(payload, process.env);
    if (origin) return { ...origin, host: name, dist };
  }
  return undefined;
}

async function untilDone(socket: string, response: Response): Promise<Response> {
  if (response.kind !== 'answered' || !response.body.startsWith('{"resume"')) return response;
  const next = await request(socket, 'resume', response.body);
  return next.kind === 'answered' && next.status === 200
    ? untilDone(socket, next)
    : { kind: 'interrupted', silent: next.kind === 'interrupted' && next.silent };
}
