import type { ChildProcess } from 'node:child_process';
import { Conversation } from '@prebrief/claude-code';
import { cliCommand, ProviderPool } from '@prebrief/runtime';
import { cliDir, startWorker } from '../installation.js';

interface Setup extends Pick<Conversation['setup'], 'projectDir' | 'sessionId' | 'observe'> {
  /** A provider process that is already starting. */
  spare?: ChildProcess;
}

/** A conversation whose providers run in child processes. */
export function openConversation({ spare, ...setup }: Setup): Conversation {
  const installation = { projectDir: setup.projectDir, cliDir };
  const providers = new ProviderPool(installation, (isShared) => startWorker(setup.projectDir, isShared), spare);
  return new Conversation({ ...setup, providers, env: process.env, cli: cliCommand(installation) });
}
