// Generated mods are committed to users' projects, so every later release must understand these requests.

export interface ModRequest {
  session: string;
  /** A hook event's name; `command` for `/context providers`; `undelivered` when an answer was thrown away. */
  kind: string;
  /** The event as the mod got it. */
  event: Record<string, unknown>;
  /** Payload fields that the mod's form of the event lacks, as last seen. */
  base: Record<string, unknown>;
  attended: boolean;
  /** Prebrief's blocks that the conversation holds, with a prompt that starts a turn. Absent from a 1.0 mod. */
  held?: string[];
  /** The host's environment now, as `env -0` prints it. Absent from a 1.0 mod, and where there is no such program. */
  env?: string;
}

/** Asks again for a reply that wasn't ready. */
export interface ModResumption {
  session: string;
  resume: string;
  /** What the user chose in the dialog. */
  answer?: string;
}

export interface ModAnswer {
  /** Lines for the user. */
  log?: string[];
  /** What the mod's hook returns. */
  result?: Record<string, unknown>;
  /** The prompt, rewritten. */
  text?: string;
  /** Why the prompt is refused. */
  drop?: string;
  /** Leave this event to the command hook. */
  handOff?: boolean;
  /** The tools that each tool event is wanted for, `true` for all; valid while the `watch`ed files keep their stamps. */
  hears?: Record<string, string[] | true>;
  watch?: Record<string, string>;
}

/** With `resume`, the answer isn't ready: show the dialog if there is one, then ask again. */
export interface ModReply extends ModAnswer {
  resume?: string;
  ask?: { question: string; options: string[] };
  socket?: string;
}
