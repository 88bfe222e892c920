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

/** An answer that asks of the host only what it can do. */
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
   * A text that appears in its transcript after a compaction for which it sends no event. Default:
   * none.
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
   * Gives nothing for a payload that entries don't hear. `names` are the words of the entries'
   * matchers, which help where the host's spelling of an MCP tool's name is ambiguous.
   */
  read(payload: JsonObject, names: readonly string[]): Reading | undefined;
  /** `event` is Claude Code's name, and `payload` the host's own. */
  write(answer: Answer, event: string, payload: JsonObject): JsonObject;
}
