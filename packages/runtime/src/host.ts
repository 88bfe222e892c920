// All that Prebrief knows of a coding agent. It comes in three parts, each for another process: the
// hook client, the project's process, and the commands.

import type { JsonObject } from '@prebrief/core';
import type { Arrival, Conversation } from './conversation/conversation.js';
import type { ShowDialog } from './conversation/dialog.js';
import type { Installation } from './discovery/places.js';
import type { HostAdapter, TransportName } from './host-adapter.js';
import type { Prepared } from './pipeline/prepare.js';
import type { Diagnosis } from './problems/problem.js';
import type { SettingsFile } from './settings/declarations.js';
import type { JsonPath } from './settings/json-edit.js';
import type { Entry, Scope } from './settings/schema.js';
import type { Environment, SettingsPlace } from './settings/store.js';

export const isDisabled = ({ PREBRIEF_DISABLE = '' }: Environment): boolean =>
  !['', '0'].includes(PREBRIEF_DISABLE);

/** The session that a payload belongs to. */
export interface Origin {
  sessionId: string;
  projectDir: string;
  endsSession: boolean;
  /** Another transport has this event, so the command hook leaves it. */
  isTaken: boolean;
  /** This hook only carries the output that doesn't fit another's. Default: `false`. */
  isSpare?: boolean;
  /** The hook's output, for a payload that no session could read. Default: the session answers. */
  output?: JsonObject;
}

/**
 * The hook client's part. The client starts for a single event, so this may import almost nothing.
 */
export interface HostLocator {
  name: string;
  /** Nothing for another host's payload. */
  locate(payload: object, env: Environment): Origin | undefined;
  /** The project that a hook's environment names. */
  projectOf(env: Environment): string | undefined;
  /** Whether the running host loads the project's settings, so that its code may run. */
  trustsProject(env: Environment): boolean;
  /** Hook output that tells the user something and changes nothing. */
  messageOutput(message: string): JsonObject;
  /** For `prebrief relay`, which the host's mod starts directly. */
  mod?: { envOf(hostPid: number): Environment; locate(request: object, env: Environment): Origin };
}

export interface TransportRequest
  extends Pick<Arrival, 'env' | 'disruption' | 'signal' | 'isAlone'> {
  /** The transport's dialogs, and the menu of providers, which answers with a text for the user. */
  ui?: { show: ShowDialog; manage(attended: boolean): Promise<string> };
}

export interface Transport {
  endsSession(body: JsonObject): boolean;
  /** The session's end may come several times, and is answered once. Default: `false`. */
  readonly repeatsEnd?: boolean;
  handle(body: JsonObject, request: TransportRequest): Promise<object>;
}

/** The part that the project's process loads. */
export interface Host extends HostAdapter {
  transports(conversation: Conversation): { command: Transport; mod?: Transport };
}

export interface DraftFile {
  path: string;
  /** The name that messages use. */
  label: string;
  /**
   * For a file that Prebrief writes whole: the label of its folder, and the path under which it
   * made folders.
   */
  generated?: { folder: string; under: string };
}

/**
 * A project's files as a command edits them. Nothing is written until the command saves the draft.
 */
export interface ProjectDraft {
  dir: string;
  /** How the user runs Prebrief here. */
  cli: string;
  installation: Installation;
  /** That of the host whose settings hold every host's entries. */
  wiring: HostWiring;
  draft: {
    read(file: DraftFile): string | undefined;
    /** `undefined` deletes the file. */
    write(file: DraftFile, text: string | undefined): void;
    changes: readonly DraftFile[];
  };
  place(scope: Scope): SettingsPlace;
  /** In the home folder the project's settings file is the user's. */
  realScope(scope: Scope): Scope;
  files(scopes?: readonly Scope[]): SettingsFile[];
  entries(scopes?: readonly Scope[]): Entry[];
  edit(scope: Scope, change: (text: string) => string): void;
  prepare(entries?: readonly Entry[]): Promise<Prepared[]>;
}

/** The scopes that `init` wires. */
export type Owner = Exclude<Scope, 'local'>;

/** What `doctor` has found out before it asks the host. */
export interface Examination {
  files: readonly SettingsFile[];
  prepared: readonly Prepared[];
  /** The project's live session, and the transport of its latest event. */
  session?: { hostVersion?: string; transport?: TransportName };
}

/** The commands' part: what `init` writes, `doctor` checks and `uninstall` removes. */
export interface HostWiring {
  host: Host;
  /** The project that a folder belongs to. */
  findProject(start: string, env: Environment): string;
  /** The file that holds a scope's entries. */
  settingsFile(scope: Scope, projectDir: string, env: Environment): SettingsPlace;
  /** What a team commits to share the wiring. */
  sharedPaths: readonly string[];
  /**
   * Files and folders, relative to a project, that show that its people use this host. Default:
   * none.
   */
  markers?: readonly string[];
  /** `files` are the settings of the scopes that are asked about. */
  isWired(project: ProjectDraft, files: readonly SettingsFile[]): boolean;
  /**
   * What the user must still do before the host runs the wiring, such as approving it. Default:
   * nothing.
   */
  nextSteps?(project: ProjectDraft, owner: Owner): string[];
  /** Whether the wiring will find a `prebrief` to run. */
  isReachable(project: ProjectDraft, owner: Owner): boolean;
  wire(project: ProjectDraft, owner: Owner): Promise<void>;
  /**
   * After entries were edited. A scope without wiring gets it only if an entry was `added` there.
   */
  rewire(project: ProjectDraft, added?: Scope): Promise<void>;
  unwire(project: ProjectDraft, owner: Owner): void;
  examine(
    project: ProjectDraft,
    examination: Examination,
  ): Promise<Record<'host' | 'wiring' | 'hooks', Diagnosis[]>>;
  /** Where the host's own hooks can be moved under Prebrief. */
  adoption?: {
    /** Declares them as entries of `provider`, and names each, with the reason if it is left. */
    adopt(project: ProjectDraft, provider: string): { hook: string; whyLeft?: string }[];
    /**
     * The settings without the adopted entry at `path`, and with its hook as it was. Unchanged for
     * any other entry.
     */
    restore(text: string, path: JsonPath): string;
  };
}
