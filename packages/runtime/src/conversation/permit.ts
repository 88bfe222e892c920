// Declaring a check is worth an allow rule for its command, and no more: guards and the host's
// rules win over it.
import { resolve } from 'node:path';
import type { Permit } from '@prebrief/core';
import type { HostAdapter, PermitRequest } from '../host-adapter.js';
import type { Services } from '../isolation/contract.js';
import { Pauses } from '../memory/pauses.js';
import { rulingOf } from '../pipeline/decide.js';
import { canDeny } from '../pipeline/guards.js';
import type { Prepared } from '../pipeline/prepare.js';
import { runEntry } from '../pipeline/run.js';
import { select } from '../pipeline/select.js';
import type { Session } from '../pipeline/session.js';
import type { Run } from '../pipeline/types.js';
import { messageOf } from '../problems/fault.js';
import type { Entry } from '../settings/schema.js';
import type { SettingsStore } from '../settings/store.js';

/** What `permit` needs of a conversation. */
interface Surroundings {
  session: Session;
  settings: SettingsStore;
  setup: { host: HostAdapter; projectDir: string; sessionId: string };
}

interface Asked extends Pick<PermitRequest, 'command' | 'cwd' | 'env' | 'payload' | 'hostPid'> {
  asker: Entry;
}

/** Answers a provider's `permit`. Where the answer can't be found out, the command is refused. */
export async function permit(conversation: Surroundings, asked: Asked): Promise<Permit> {
  const { command } = asked;
  try {
    const objector = (await runGuards(conversation, asked)).find(objects)?.entry;
    if (!objector) return await askHost(conversation, asked);
    const message = `your ${objector.name} entry stops "${command}"`;
    const fix = `Change ${objector.location} in ${objector.file}, or declare a command that it lets through.`;
    return { refusal: { message, fix } };
  } catch (error) {
    const message = `it is not known whether the agent may run "${command}" (${messageOf(error)})`;
    return { refusal: { message, fix: 'Mend that cause, or run the command yourself.' } };
  }
}

async function askHost({ setup, settings }: Surroundings, asked: Asked): Promise<Permit> {
  const { host, projectDir } = setup;
  settings.read();
  const request = {
    ...asked,
    cwd: resolve(projectDir, asked.cwd),
    projectDir,
    files: settings.files,
  };
  return (await host.permit?.(request)) ?? { wrapper: [] };
}

/** Nobody is there to answer a question, so one counts as a deny. */
function objects(run: Run): boolean {
  const asks = run.unjudged === true || run.result.userInteraction !== undefined;
  return asks || ['deny', 'ask'].includes(rulingOf(run).decision);
}

/** Shows the guards a made-up call of the command. The session keeps no trace of these runs. */
async function runGuards(conversation: Surroundings, asked: Asked): Promise<Run[]> {
  const { session, settings } = conversation;
  const { host, projectDir, sessionId } = conversation.setup;
  const { command, env, asker } = asked;
  const cwd = resolve(projectDir, asked.cwd);
  const isAsked = ({ entry, provider }: Prepared): boolean => {
    const traits = provider?.traits;
    // A made-up call would mislead an entry that acts on it or waits for its end. The asker's own
    // provider may be busy waiting for this answer.
    const isDisturbed =
      traits?.sideEffects || traits?.tracksEdits || entry.provider === asker.provider;
    const isGuard = entry.event === 'PreToolUse' && canDeny(entry, traits);
    return isGuard && !isDisturbed && session.pauses.pauseOf(entry) !== 'by user';
  };
  const guards = (await session.lastPrepared()).filter(isAsked);
  const [payload = {}] = host.sample('PreToolUse', { cwd, command });
  const call = host.decode({ ...payload, session_id: sessionId }, env, projectDir);
  if (!call) throw new Error(`${host.title} has no event for a command`);

  const services: Services = {
    readState: async () => structuredClone(session.state),
    increment: async (key, by) => Number(session.state[key] ?? 0) + by,
    holds: async () => false,
    // A guard that asks in its turn hears only the host, or two guards could ask each other for
    // ever.
    permit: (command, cwd) => askHost(conversation, { ...asked, command, cwd }),
    outlet: { key: 'permit', push: async () => {} },
  };
  const setting = session.settingFor({ cwd, env }, settings.read().budget);
  const selected = select(guards, {
    event: { ...call.event, attended: false },
    env,
    aliases: host.toolAliases,
  });
  return Promise.all(
    selected.map((guard) => runEntry(guard, { ...setting, services, pauses: new Pauses() })),
  );
}
