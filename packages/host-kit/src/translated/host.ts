import type { Host } from '@prebrief/runtime';
import { IN_EVERY_HOST, withoutHookMarks } from '../dialect/host.js';
import { samplePayloads } from '../dialect/sample.js';
import { hostFinder } from '../host-process.js';
import { settingsPlaces } from '../settings/places.js';
import type { Dialect } from './dialect.js';
import { trustsProject } from './locator.js';
import { answerOf, decodeTranslated } from './translate.js';
import { TranslatedTransport } from './transport.js';

/** Makes a host that reads Claude Code's settings, and whose payloads become Claude Code's. */
export function translatedHost(dialect: Dialect): Host {
  const { locator, title, agentName, can, instructions } = dialect;
  const findHost = hostFinder(locator.name);
  return {
    ...IN_EVERY_HOST,
    name: locator.name,
    title,
    agentName,
    processOf: (env) => ({ pid: findHost(env.PREBRIEF_HOOK_PARENT)?.pid }),
    settings(projectDir, env) {
      // Outside a hook, the user has asked for the project by running a command in it.
      const isUntrusted =
        locator.ownerOf(env) !== undefined && !trustsProject(locator, projectDir, env);
      // A Claude Code that started this host has no say in what it reads.
      const places = settingsPlaces(projectDir, { ...env, CLAUDE_PID: undefined });
      return places.map((place) => (place.scope === 'user' ? place : { ...place, isUntrusted }));
    },
    hookEnv: (env, projectDir) => ({ ...withoutHookMarks(env), CLAUDE_PROJECT_DIR: projectDir }),
    instructions,
    capabilities: () => can,
    decode: decodeTranslated,
    encode: answerOf,
    sample(event, sample) {
      if (!can.events.includes(event)) return [];
      // These hosts send no batch, since each call is its own.
      const sent = samplePayloads(event === 'PostToolBatch' ? 'PostToolUse' : event, sample);
      return sent.filter(({ tool_calls }) => !tool_calls);
    },
    permit: (request) => dialect.permit(request, findHost(request.hostPid)),
    // The wiring is the same whatever the entries are.
    missingWiring: () => [],
    transports: (conversation) => ({
      command: new TranslatedTransport(conversation, dialect, findHost),
    }),
  };
}
