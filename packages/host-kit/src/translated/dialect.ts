// What sets a host apart from Claude Code, whose payloads entries and scripts get in every host.
import type { HookEventName, Json, JsonObject, Permit } from '@prebrief/core';
import type { Capabilities, Host, PermitRequest } from '@prebrief/runtime';
import type { HostProcess } from '../host-process.js';
import type { TranslatedLocator } from './locator.js';

/** A tool call, by Claude Code's names. */
export interface Call {
  name: string;
  input: JsonObject;
}

/** A payload, in Claude Code's terms. */
export interface Reading {
  /** Any name that is not Claude Code's makes the payload undecodable. */
  event: string;
  /** They replace the payload's own. Default: none. */
  fields?: JsonObject;
  /** One for each file of a patch. Default: it is about no tool. */
  calls?: readonly Call[];
  /** What the tool returned. */
  response?: Json;
  /**
   * The host says for certain that the command ran to its end in `cwd`, and exited with 0. Default:
   * `false`.
   */
  succeeded?: boolean;
  /** Turns a rewritten input into the host's own. Default: the call can't be rewritten. */
  restore?(input: JsonObject): JsonObject;
  /** The host drops context on this payload, though not on all of its event. Default: `false`. */
  dropsContext?: boolean;
}

/** What is left to say once all that the host can't do is made up for. */
export type Answer = {
  /** For the model. */
  context?: string;
  /** For the user. */
  user?: string;
  /** On a tool call. At a prompt or a stop, only `deny`. */
  decision?: 'deny' | 'ask' | 'allow';
  reason?: string;
  /** The tool's new input. */
  input?: JsonObject;
  /** Why the agent is to stop altogether. */
  halt?: string;
};

export interface Dialect {
  locator: TranslatedLocator;
  title: string;
  agentName: string;
  can: Capabilities & { events: readonly HookEventName[] };
  instructions: Host['instructions'];
  /** It sends no start after it compacts the conversation, so one is made. Default: `false`. */
  compactsSilently?: boolean;
  /**
   * What its transcript gains from a compaction that no event tells of. Default: there is none
   * such.
   */
  compactionMark?: string;
  /** Whether this running host has no person to answer it. */
  isHeadless(host: HostProcess): boolean;
  /**
   * What its own rules and sandbox say of a command. `host` is absent where its process was not
   * found.
   */
  permit(request: PermitRequest, host: HostProcess | undefined): Promise<Permit>;
  /**
   * Nothing for a payload that entries don't hear. `names` are those in matchers, for a host that
   * blurs an MCP tool's.
   */
  read(payload: JsonObject, names: readonly string[]): Reading | undefined;
  /** `event` is Claude Code's name, and `payload` the host's own. */
  write(answer: Answer, event: string, payload: JsonObject): JsonObject;
}

type Names = Readonly<Record<string, string>>;

const renamed = (input: JsonObject, names: Names): JsonObject =>
  Object.fromEntries(Object.entries(input).map(([key, value]) => [names[key] ?? key, value]));

/**
 * A call whose arguments only have other names. `names` has Claude Code's for each of the host's.
 */
export const renamedCall = (
  name: string,
  input: JsonObject,
  names: Names = {},
): Pick<Reading, 'calls' | 'restore'> => ({
  calls: [{ name, input: renamed(input, names) }],
  restore: (rewritten) =>
    renamed(rewritten, Object.fromEntries(Object.entries(names).map(([own, its]) => [its, own]))),
});
