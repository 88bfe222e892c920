// Generated mods are committed to users' projects, so every later release must understand these
// requests.

export interface ModRequest {
  session: string;
  /**
   * A hook event's name, or `prompt.submit`, or `pane`. It is `command` for `/context providers`,
   * and `undelivered` when the last answer never reached the model.
   */
  kind: string;
  /** The event as the mod got it. */
  event: Record<string, unknown>;
  /** Payload fields that the mod's form of the event lacks, as last seen. */
  base: Record<string, unknown>;
  attended: boolean;
  /**
   * Prebrief's blocks that the conversation holds, with a prompt that starts a turn. Absent before
   * 1.2.
   */
  blocks?: string[];
  /**
   * The host's environment, as `env -0` prints it. Absent from a 1.0 mod, and where there is no
   * such program.
   */
  env?: string;
}

/** Asks again for a reply that wasn't ready. */
export interface ModResumption {
  session: string;
  resume: string;
  /** What the user chose in the dialog. */
  answer?: string;
}

/** The body of a request to `/news`. */
export type NewsRequest = {
  /** Wait until something has changed since the view with this `at`. Default: answer at once. */
  after?: number;
  /** The agent is idle, and the mod will submit the answer's `wake`. */
  wakes?: boolean;
};

/** The event of a `pane` request. Each string is an entry's id. */
export type PaneRequest = { opens?: boolean; pause?: string; resume?: string; toggleText?: string };

/** Text with the props of the host's `Text`. */
export interface Span {
  text: string;
  color?: string;
  bold?: boolean;
  dimColor?: boolean;
}

/** The project's process lays the pane out, so that it can change without a new mod. */
export interface PaneRow {
  spans: Span[];
  /** It is about the pane's keys, and so left out of a plain answer. Default: `false`. */
  isHint?: boolean;
  /** Default: `wrap`. */
  wrap?: 'wrap' | 'truncate';
  /** Props of the host's `Box`. */
  box?: { paddingLeft: number };
  /** Props of the host's `Button`, and the request that a press sends. */
  buttons?: {
    key: string;
    label: string;
    hotkey?: string;
    plain?: true;
    dimColor?: boolean;
    press: PaneRequest;
  }[];
}

export interface ModView {
  /** When it was taken. */
  at: number;
  /** The line above the prompt. Default: none. */
  band?: Span[];
  /** Whether there is news that the next event will deliver. */
  hasNews: boolean;
}

/** For each event, the tools that an entry listens to, or `true` for all. */
export type ToolsHeard = Record<string, string[] | true>;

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
  /** The tool calls to send. It is valid until one of the files in `watch` changes. */
  hears?: ToolsHeard;
  watch?: Record<string, string>;
  view?: ModView;
  pane?: PaneRow[];
  /** The prompt that starts a turn for the news. */
  wake?: string;
}

/** With `resume`, the answer isn't ready: show the dialog if there is one, then ask again. */
export interface ModReply extends ModAnswer {
  resume?: string;
  ask?: { question: string; options: string[] };
  socket?: string;
}
