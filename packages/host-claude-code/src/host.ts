import type { HostInstructions } from '@prebrief/core';
import {
  decode,
  hostPidOf,
  IN_EVERY_HOST,
  samplePayloads,
  settingsPlaces,
  withoutHookMarks,
} from '@prebrief/host-kit';
import type { Host } from '@prebrief/runtime';
import { encode } from './encode.js';
import { permit } from './permit.js';
import { Transports } from './transports.js';
import { hostVersionOf, isOlder } from './versions.js';
import { missingWiring } from './wiring/needs.js';

const OWN_FILES = ['CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const FIRST_WITH_AGENTS_MD = '2.1.277';
/** The first that is known to load on a write and on a shell command too. 2.1.287 doesn't. */
const FIRST_TO_LOAD_ON_ALL_CALLS = '2.1.358';

/** What Claude Code loads by itself. It takes AGENTS.md only in place of a file of its own. */
export const instructions: Host['instructions'] = (_, env) => {
  const version = hostVersionOf(env) ?? FIRST_TO_LOAD_ON_ALL_CALLS;
  const loadsOn: HostInstructions['loadsOn'] = isOlder(version, FIRST_TO_LOAD_ON_ALL_CALLS)
    ? ['read']
    : ['read', 'write', 'command'];
  const loaded: HostInstructions[] = [...OWN_FILES, '.claude/rules'].map((path) => ({
    path,
    loadsOn,
    followsImports: true,
  }));
  if (!isOlder(version, FIRST_WITH_AGENTS_MD))
    loaded.push({ path: 'AGENTS.md', loadsOn: ['read'], unless: OWN_FILES, followsImports: true });
  return loaded;
};

export const host: Host = {
  ...IN_EVERY_HOST,
  name: 'claude-code',
  title: 'Claude Code',
  agentName: 'Claude',
  processOf: (env) => ({
    pid: hostPidOf(env),
    version: hostVersionOf(env),
    sessionId: env.CLAUDE_CODE_SESSION_ID,
  }),
  settings: settingsPlaces,
  instructions,
  hookEnv: (env, projectDir) => ({ CLAUDE_PROJECT_DIR: projectDir, ...withoutHookMarks(env) }),
  // Context beyond these sizes is replaced by a preview and a path.
  capabilities: (transport) => ({
    contextSize: transport === 'mod' ? 60_000 : 10_000,
    ask: true,
    batches: true,
    dialogs: transport === 'mod',
  }),
  decode,
  encode,
  sample: samplePayloads,
  permit,
  missingWiring,
  transports: (conversation) => new Transports(conversation),
};
