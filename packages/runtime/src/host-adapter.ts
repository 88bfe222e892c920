// What a conversation needs of a host: how to read its payloads and answer them, and what it can
// do.
import type {
  AnyEvent,
  ContextBlock,
  HookEventName,
  HostInstructions,
  JsonObject,
  Permit,
  ProviderEvent,
} from '@prebrief/core';
import type { Prepared } from './pipeline/prepare.js';
import type { Briefing, Image, OutputFormat } from './pipeline/types.js';
import type { KnownProblem } from './problems/problem.js';
import type { SettingsFile } from './settings/declarations.js';
import type { Entry } from './settings/schema.js';
import type { Environment, SettingsPlace } from './settings/store.js';

/** How an event reaches Prebrief: by the command hook, or by a module that runs inside the host. */
export type TransportName = 'command' | 'mod';

/** What a host can do. `Conversation` makes up for what it can't. */
export interface Capabilities {
  /** The most context that one event carries. */
  contextSize: number;
  /** A text's size as the host counts it. Default: its characters. */
  sizeOf?(text: string): number;
  /** It can be made to ask before a tool call. Without, such a call is denied, with the reason. */
  ask: boolean;
  /** It has an event for all the calls of one reply. Without, each call is its own batch. */
  batches: boolean;
  /**
   * It shows a question's choices in a dialog. Without, a prompt's are numbered, and the next
   * prompt answers. Default: `false`.
   */
  dialogs?: boolean;
  /** The events that entries hear in it. Default: all. */
  events?: readonly HookEventName[];
  /**
   * The tools that it has, by the names that matchers use, besides those of MCP servers. Default:
   * all.
   */
  tools?: readonly string[];
  /** The events on which it drops context, which then goes with the next one. Default: none. */
  dropsContextOn?: readonly HookEventName[];
}

export type SaveFile = (stem: string, extension: string, data: string | Buffer) => string;

export interface Decoded {
  /** Its `raw` is in the one dialect that scripts get, whatever the host. */
  event: AnyEvent;
  cwd: string;
  /** It is the event for all the calls of a reply. */
  isBatch?: boolean;
  /**
   * One event for each file of a patch, or for the one call, which entries hear unless they take
   * batches. Default: `event`.
   */
  calls?: readonly AnyEvent[];
  /**
   * The host's own event, where Prebrief also makes one of that name. Only adopted hooks hear it.
   */
  isNative?: boolean;
  /** The event as a plain call of the shell, for a command that the host runs in another way. */
  disguised?: AnyEvent;
  /** For a call that starts a subagent, given its input as rewritten. */
  subagent?(input?: JsonObject):
    | {
        event: ProviderEvent<'SubagentStart'>;
        room: number;
        inputWith(context: string): JsonObject;
      }
    | undefined;
  /**
   * Puts an image into the answer itself. Where it gives nothing, the model gets a file to read.
   */
  inlineImage?(
    image: Image,
    hostOutput: JsonObject,
    save: SaveFile,
  ): { text: string; blocks: ContextBlock[]; hostOutput: JsonObject } | undefined;
}

/** A change of one file. */
export interface SampleEdit {
  /** An absolute path. */
  file: string;
  /** Absent for a new file. */
  removed?: string;
  added: string;
}

/** What a made-up event is about. */
export interface Sample {
  cwd: string;
  prompt?: string;
  /** The calls of the reply. Default: one call, of `command`. */
  edits?: readonly SampleEdit[];
  command?: string;
  /** Another tool's name for the calls. */
  tool?: string;
}

/** A shell command that a provider would like to run in the agent's place. */
export interface PermitRequest {
  command: string;
  cwd: string;
  projectDir: string;
  /** The environment and the payload of the event that the provider last heard. */
  env: Environment;
  payload: JsonObject;
  /** The pid of the session's host, where that is known. */
  hostPid?: number;
  /** The settings files that the host's entries are read from. */
  files: readonly SettingsFile[];
}

export interface HostAdapter {
  /** As in its locator. */
  name: string;
  /** The product's name, for messages. */
  title: string;
  /** What its users call the model. */
  agentName: string;
  /** Other names under which a matcher finds a tool. */
  toolAliases: Readonly<Record<string, string>>;
  /** Where, inside a project, the model may read files without asking. */
  filesFolder: string;
  /** What the host tells the processes that it starts. */
  processOf(env: Environment): { pid?: number; version?: string; sessionId?: string };
  /** The files with entries that it reads, in the order in which they add up. */
  settings(projectDir: string, env: Environment): SettingsPlace[];
  /** The project's files of instructions that it gives the model by itself. */
  instructions(projectDir: string, env: Environment): HostInstructions[];
  /** `env` with what every hook can count on. */
  hookEnv(env: Environment, projectDir: string): Environment;
  capabilities(transport: TransportName): Capabilities;
  /** Nothing for a payload that providers don't hear. */
  decode(payload: JsonObject, env: Environment, projectDir: string): Decoded | undefined;
  outputFormat: OutputFormat;
  /** `{ stdout }` has the command hook print that text in place of JSON. */
  encode(payload: JsonObject, briefing: Briefing, env: Environment): JsonObject;
  /** The payloads that it would send for a made-up event. */
  sample(event: HookEventName, sample: Sample): JsonObject[];
  /** What the host's own rules and sandbox say of a command. Default: it has neither. */
  permit?(request: PermitRequest): Promise<Permit>;
  /** Slips in entries that would leave them silently off in this host. */
  lint(entries: readonly Entry[]): KnownProblem[];
  /** What the entries need of the command hook's wiring and don't have. */
  missingWiring(
    prepared: readonly Prepared[],
    files: readonly SettingsFile[],
    cli: string,
    transport: TransportName,
  ): KnownProblem[];
}
