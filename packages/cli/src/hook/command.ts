// `prebrief hook` and `prebrief relay`, which each bring one request to the project's process.
import { writeSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { stringAt } from '@prebrief/host-kit';
import { isDisabled } from '@prebrief/runtime/host';
import { LOCATORS } from '../hosts.js';
import { locate } from './locate.js';
import { printedForm } from './protocol.js';
import { sendEvent } from './send.js';
import { printAndExit, readInput } from './stdio.js';

const EXAMPLE = '{"session_id":"s1","cwd":".","hook_event_name":"SessionStart"}';

/** The exit code that refuses a tool call in every host. */
const REFUSAL = 2;

function tellUser(message: string): void {
  const locator = LOCATORS.find(({ projectOf }) => projectOf(process.env)) ?? LOCATORS.at(-1);
  printAndExit(printedForm(locator?.messageOutput(`Prebrief: ${message}`) ?? {}));
}

/** The command hook: a hook payload on stdin, and hook output on stdout. */
export async function hook(dist: string): Promise<void> {
  if (isDisabled(process.env)) return;
  const input = await readInput();
  if (input.kind === 'malformed')
    return tellUser(
      `the hook payload on stdin was ignored, because ${input.why}. Send one object, such as ${EXAMPLE}`,
    );
  const isToolCall = /^(PreToolUse|BeforeTool)$/.test(
    stringAt(input.value, 'hook_event_name') ?? '',
  );
  // The call is refused unless an answer resets this code, even if Node exits for lack of work.
  if (isToolCall) process.exitCode = REFUSAL;
  try {
    printAndExit(await answerTo(input.text, input.value, input.kind === 'oversized', dist));
  } catch (error) {
    const message = `${error}. Run: prebrief doctor`;
    if (!isToolCall) return tellUser(message);
    writeSync(2, `Prebrief failed, so no guard has seen this call. ${message}\n`);
    process.exit();
  }
}

async function answerTo(
  text: string,
  payload: object,
  isOversized: boolean,
  dist: string,
): Promise<string> {
  // hook.sh sets this when its own attempt has failed after the process may have begun.
  const interruption = process.env.PREBRIEF_DISRUPTION ? 'interrupted' : undefined;
  delete process.env.PREBRIEF_DISRUPTION;
  const target = locate(payload, process.env, 'command');
  if (target.isTaken || target.output) return printedForm(target.output ?? {});

  const { answer, disruption } = await sendEvent(text, dist, target.projectDir, {
    transport: 'command',
    disruption: isOversized ? 'oversized' : interruption,
  });
  if (answer !== undefined || target.isSpare) return answer ?? '';

  // The project can have no process, so the event runs in this one.
  const alone: typeof import('../alone.entry.js') = await import(
    pathToFileURL(join(dist, 'alone.entry.js')).href
  );
  return printedForm(await alone.handleAlone(target, text, disruption));
}

const HAND_OFF = '{"handOff":true}';

/**
 * Carries a request of the mod when the mod can't use its socket: the first request, a very large
 * one, one after a failure, or all where the host lets no mod make requests. `interruptions` counts
 * how often the project's process has died while it worked on this request.
 */
export async function relay(dist: string, interruptions: number): Promise<void> {
  const input = await readInput();
  if (input.kind !== 'object') return printAndExit(HAND_OFF);
  const { projectDir } = locate(input.value, process.env, 'mod');
  const disruption = interruptions > 1 ? 'abandoned' : interruptions ? 'interrupted' : undefined;
  const { answer } = await sendEvent(input.text, dist, projectDir, {
    transport: 'mod',
    disruption,
  });
  printAndExit(answer ?? HAND_OFF);
}
