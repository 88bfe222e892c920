import type { HostLocator } from '@prebrief/runtime';
import { locator, stringAt } from './locator.js';

/** Fields and names that Claude Code never sends, and that other agents do when they run its hooks. */
const isForeign = (payload: object): boolean =>
  ['cursor_version', 'timestamp', 'toolName'].some((key) => key in payload) ||
  /^[a-z]/.test(stringAt(payload, 'hook_event_name') ?? '') ||
  stringAt(payload, 'tool_name') === 'apply_patch';

/** Cursor, and any other agent that runs these hooks with payloads of its own. They are told that nothing is guarded. */
export const unknownHost: HostLocator = {
  name: 'unknown',
  projectOf: () => undefined,
  trustsProject: () => false,
  messageOutput: (systemMessage) => ({ systemMessage }),
  locate(payload, env) {
    const origin = isForeign(payload) ? locator.locate(payload, env) : undefined;
    if (!origin) return undefined;
    const isCursor = 'cursor_version' in payload;
    const advice = isCursor
      ? 'Use another agent where they matter.'
      : 'For the agents that it knows, run: prebrief init --help';
    const message = `Prebrief can't read ${isCursor ? "Cursor's" : "this agent's"} events, so its entries don't run here and its guardrails are off. ${advice}`;
    // Cursor shows a hook's message only with a refusal, so at the start the model is asked to pass it on.
    const isStart = stringAt(payload, 'hook_event_name') === 'sessionStart';
    const forCursor = { user_message: message, ...(isStart && { additional_context: `Tell the user: ${message}` }) };
    return {
      ...origin,
      isTaken: origin.isSpare === true,
      output: { systemMessage: message, ...(isCursor && forCursor) },
    };
  },
};
