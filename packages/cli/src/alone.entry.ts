import { Doors, type Setback } from '@prebrief/claude-code';
import type { JsonObject } from '@prebrief/core';
import { openConversation } from './session/conversation.js';

/** Runs one event in the door's own process, where no session process can be had. */
export async function handleAlone(
  target: { projectDir: string; sessionId: string; ends: boolean },
  text: string,
  earlier: Setback | undefined,
): Promise<string> {
  const payload: JsonObject = JSON.parse(text);
  const conversation = openConversation(target);
  // Nothing here remembers having said it, so it is said at the start only.
  const setback = earlier ?? (payload.hook_event_name === 'SessionStart' ? 'no-socket' : undefined);
  // Nor could a held prompt be resumed.
  const env =
    payload.hook_event_name === 'UserPromptSubmit'
      ? { ...process.env, CLAUDE_CODE_SESSION_ATTENDED: '0' }
      : process.env;
  try {
    return JSON.stringify(await new Doors(conversation).command(payload, { env, setback }));
  } finally {
    await (target.ends ? conversation.close() : conversation.session.close());
  }
}
