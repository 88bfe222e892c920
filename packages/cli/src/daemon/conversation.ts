import { Conversation, type ConversationSetup, cliCommand, ProviderPool } from '@prebrief/runtime';
import { HOSTS } from '../hosts.js';
import { cliDir, startWorker } from '../installation.js';

export interface Opening extends Pick<ConversationSetup, 'projectDir' | 'sessionId' | 'env' | 'observe'> {
  /** The host's name. */
  host: string;
}

/** A conversation whose providers run in child processes. */
export function openConversation(setup: Opening): Conversation {
  const host = HOSTS.find(({ name }) => name === setup.host);
  if (!host) throw new Error(`"${setup.host}" is no host of this Prebrief. Reinstall it.`);
  const installation = {
    projectDir: setup.projectDir,
    cliDir,
    isUntrusted: (): boolean => !conversation.settings.readsProject,
  };
  const providers = new ProviderPool(installation, (isShared) => startWorker(setup.projectDir, isShared));
  const conversation = new Conversation({
    ...setup,
    host,
    hosts: HOSTS.map(({ name }) => name),
    providers,
    cli: cliCommand(installation),
  });
  return conversation;
}
