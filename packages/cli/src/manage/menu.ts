import type { Conversation, ShowDialog } from '@prebrief/claude-code';
import { eventKey } from '@prebrief/runtime';
import type { EventLog } from '../session/event-log.js';

export interface MenuSetting {
  conversation: Conversation;
  log: EventLog;
  /** Absent when nobody is there. */
  show?: ShowDialog;
}

/** Answers `/context providers`. */
export async function providersMenu({ conversation }: MenuSetting): Promise<string> {
  const { entries } = conversation.settings.read();
  return (
    entries.map(({ event, provider }) => `${eventKey(event)}: ${provider}`).join('\n') || 'No provider is declared.'
  );
}
