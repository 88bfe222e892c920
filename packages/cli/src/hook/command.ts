import { isDisabled } from '@prebrief/runtime/host';
import { LOCATORS } from '../hosts.js';
import { deliver } from './deliver.js';
import type { Target } from './start.js';
import { readInput, salvage } from './stdin.js';
import { printAndExit } from './stdout.js';

const EXAMPLE = '{"session_id":"s1","cwd":".","hook_event_name":"SessionStart"}';

const messageOutput = (message: string): string =>
  JSON.stringify(
    (LOCATORS.find(({ projectOf }) => projectOf(process.env)) ?? LOCATORS.at(-1))?.messageOutput(
      `Prebrief: ${message}`,
    ),
  );

/** The command hook: a hook payload on stdin, hook output on stdout, and always exit code 0. */
export async function hook(dist: string): Promise<void> {
  if (isDisabled(process.env)) return;
  const output = await answer(dist).catch((error) => messageOutput(`${error}. Run: prebrief doctor`));
  if (output.startsWith('{"stdout":')) printAndExit(String(JSON.parse(output).stdout));
  else printAndExit(output.trim() === '{}' ? '' : `${output.trim()}\n`);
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
  const target = targetOf(payload, dist);
  if (!target || target.isTaken) return '{}';
  if (target.output) return JSON.stringify(target.output);
  Object.assign(process.env, target.env);
  return deliver(target, text, input.kind === 'oversized' ? 'oversized' : undefined);
}

function targetOf(payload: object, dist: string): Target | undefined {
  for (const { name, locate } of LOCATORS) {
    const origin = locate(payload, process.env);
    if (origin) return { ...origin, host: name, dist };
  }
  return undefined;
}
