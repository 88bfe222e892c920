import { join } from 'node:path';
import { isDisabled } from '@prebrief/runtime/host';
import { LOCATORS } from '../hosts.js';
import { locate } from './locate.js';
import { sendEvent } from './send.js';
import { readInput, salvage } from './stdin.js';
import { printAndExit, printedForm } from './stdout.js';

const EXAMPLE = '{"session_id":"s1","cwd":".","hook_event_name":"SessionStart"}';

function messageOutput(message: string): object {
  const locator = LOCATORS.find(({ projectOf }) => projectOf(process.env)) ?? LOCATORS.at(-1);
  return locator?.messageOutput(`Prebrief: ${message}`) ?? {};
}

/** The command hook: a hook payload on stdin, hook output on stdout, and always exit code 0. */
export async function hook(dist: string): Promise<void> {
  if (isDisabled(process.env)) return;
  const output = await answer(dist).catch((error) => messageOutput(`${error}. Run: prebrief doctor`));
  printAndExit(printedForm(output));
}

async function answer(dist: string): Promise<object> {
  // hook.sh sets them when its own try has failed after the process may have begun.
  const { PREBRIEF_DISRUPTION: wasInterrupted, PREBRIEF_SILENT: silent } = process.env;
  delete process.env.PREBRIEF_DISRUPTION;
  delete process.env.PREBRIEF_SILENT;
  const input = await readInput();
  if (input.kind === 'malformed') {
    return messageOutput(
      `the hook payload on stdin was ignored, because ${input.why}. Send one object, such as ${EXAMPLE}`,
    );
  }
  const payload = input.kind === 'object' ? input.value : salvage(input.head);
  const text = input.kind === 'object' ? input.text : JSON.stringify(payload);
  const target = locate(payload, process.env);
  if (target.isTaken || target.output) return target.output ?? {};

  const disruption = input.kind === 'oversized' ? 'oversized' : wasInterrupted ? 'interrupted' : undefined;
  const delivered = await sendEvent(text, { dist, projectDir: target.projectDir, path: 'hook', disruption, silent });
  if (delivered.body !== undefined) return JSON.parse(delivered.body);
  if (target.isSpare) return {};

  // There can be no process, so the event runs in this one.
  const { pathToFileURL } = await import('node:url');
  const alone: typeof import('../alone.entry.js') = await import(pathToFileURL(join(dist, 'alone.entry.js')).href);
  return alone.handleAlone(target, text, delivered.disruption);
}
